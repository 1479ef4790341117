//! An object as the nested kernel sees it.

use crate::error::{Result, within};

/// One sparse histogram for each label, such as a cell of an image or a stretch of a sequence.
///
/// ```
/// use setkern_kernels::Histograms;
///
/// // Label 0 has only bin 3, and label 1 only bin 7.
/// let counts = Histograms::new([(0, 3, 1.0), (0, 4, 0.0), (1, 7, 2.5)])?;
/// assert!(counts.entries().eq([(0, 3, 1.0), (1, 7, 2.5)]));
/// assert!(Histograms::new([(0, 0, -1.0)]).is_err());
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// Building one takes linear time. It refuses a weight outside 0 to 10³⁰, and a bin that is not
/// below [`MAX_BINS`](Self::MAX_BINS).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Histograms {
    entries: Vec<(u32, u32, f32)>,
}

impl Histograms {
    /// Bins are numbered below this.
    pub const MAX_BINS: usize = 1 << 24;

    /// From `(label, bin, weight)` triples in any order; repeated ones add up. Weights are kept in
    /// `f32` and must not be negative.
    pub fn new(entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let mut kept = Vec::new();
        for (label, bin, weight) in entries {
            within("a label", label as f64, 0.0, u32::MAX.into())?;
            within("a bin", bin as f64, 0.0, (Self::MAX_BINS - 1) as f64)?;
            within("a histogram weight", weight, 0.0, 1e30)?;
            kept.extend((weight as f32 > 0.0).then_some((label as u32, bin as u32, weight as f32)));
        }
        Ok(Self { entries: kept })
    }

    /// The triples with a positive weight.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, usize, f64)> + '_ {
        self.entries
            .iter()
            .map(|&(label, bin, weight)| (label as usize, bin as usize, weight.into()))
    }
}
