//! The crate's error.

use crate::limits::{MAX_PIXELS, MAX_SIDE};

/// Why an image, a keypoint or a grid was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The image would have no pixels, or more than [`Image::MAX_PIXELS`](crate::Image::MAX_PIXELS).
    #[error("an image must have 1 to {} pixels, not {width} × {height}", MAX_PIXELS)]
    ImageSize {
        /// Width in pixels.
        width: usize,
        /// Height in pixels.
        height: usize,
    },
    /// The buffer does not hold exactly the image's pixels.
    #[error("{width} × {height} pixels of {channels} byte(s) each do not make {bytes} bytes")]
    BufferLength {
        /// Width in pixels.
        width: usize,
        /// Height in pixels.
        height: usize,
        /// Bytes per pixel.
        channels: usize,
        /// Length of the buffer.
        bytes: usize,
    },
    /// A grid of histograms has too few or too many cells.
    #[error("a grid must have 1 to {} cells a side, not {side}", MAX_SIDE)]
    GridSide {
        /// Cells a side asked for.
        side: usize,
    },
    /// SIFT was asked to describe a point whose scale is zero or negative.
    #[error("point {point} has scale {scale:?}, but SIFT needs a positive one")]
    Scale {
        /// Index of the point.
        point: usize,
        /// Its scale.
        scale: f64,
    },
    /// A keypoint is not finite.
    #[error(transparent)]
    Geometry(#[from] setkern_geometry::Error),
}
