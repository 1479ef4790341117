//! The largest inputs that are taken.

/// The most pixels in an image.
pub(crate) const MAX_PIXELS: usize = 1 << 30;
/// The most cells along a side of a grid of histograms.
pub(crate) const MAX_SIDE: usize = 4096;
