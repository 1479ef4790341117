//! Descriptor norms and distances.

use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::Descriptors;
use crate::error::{Error, Result};
use crate::simd::Float;

/// Beyond this length the fourth power, which the polynomial base takes, nears the end of `f32`.
const LARGEST_VALUE: f64 = 1e8;

/// How a raw descriptor v is normalised. A zero vector stays zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DescriptorNorm {
    /// sign(v) · √(|v| / ‖v‖₁), as in RootSIFT.
    #[default]
    Root,
    /// v / ‖v‖₂.
    L2,
    /// v / ‖v‖₁.
    L1,
    /// v as it is.
    None,
}

/// The distance D between two normalised descriptors. The paper can be read either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Distance {
    /// ‖f − g‖².
    #[default]
    Squared,
    /// ‖f − g‖.
    Euclidean,
}

/// Σ term(v), in eight interleaved sums so that it is vectorised.
fn sum_of(values: &[f32], term: impl Fn(f64) -> f64) -> f64 {
    let (runs, rest) = values.as_chunks::<8>();
    let sums = runs
        .iter()
        .fold([0.0; 8], |sums, run| std::array::from_fn(|k| sums[k] + term(run[k].into())));
    sums.iter().sum::<f64>() + rest.iter().map(|&v| term(v.into())).sum::<f64>()
}

impl DescriptorNorm {
    /// Writes the normalised descriptor of point `point` to `out`.
    pub(crate) fn apply<T: Float>(self, point: usize, raw: &[f32], out: &mut [T]) -> Result<()> {
        let length = match self {
            Self::Root | Self::L1 => sum_of(raw, f64::abs),
            Self::L2 | Self::None => sum_of(raw, |v| v * v).sqrt(),
        };
        if !length.is_finite() {
            return Err(Error::Descriptor { point, cause: "is NaN or infinite" });
        }
        if self == Self::None && length > LARGEST_VALUE {
            return Err(Error::Descriptor {
                point,
                cause: "is longer than 1e8; choose a descriptor norm",
            });
        }
        let factor = if self == Self::None || length == 0.0 { 1.0 } else { 1.0 / length };
        let scaled = raw.iter().map(|&v| f64::from(v) * factor).zip(out);
        if self == Self::Root {
            scaled.for_each(|(v, out)| *out = T::from_f64(v.abs().sqrt().copysign(v)));
        } else {
            scaled.for_each(|(v, out)| *out = T::from_f64(v));
        }
        Ok(())
    }

    pub(crate) fn block<T: Float>(self, set: Descriptors<'_>) -> Result<Block<T>> {
        let mut block = Block::zeros(set.len(), set.dim());
        for (point, raw) in set.rows().enumerate() {
            self.apply(point, raw, block.row_mut(point))?;
        }
        Ok(block)
    }
}
