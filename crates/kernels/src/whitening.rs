//! Descriptors with their principal directions evened out.
//!
//! With f the normalised descriptor, μ its mean, and u₁ … u₃₂ its leading principal directions of
//! standard deviations σ₁ … σ₃₂, the whitened descriptor is the unit vector along
//! (⟨f − μ, uₖ⟩ / √σₖ)ₖ. Dividing by σₖ itself would make the noise of the last directions as loud
//! as the first.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::pca::{Axes, Cloud, Effort, rows};
use crate::point_set::shared_dim;
use crate::sampling::{Sample, seeded};
use crate::{DescriptorNorm, Descriptors, PointSet};

const DIRECTIONS: usize = 32;
const EFFORT: Effort = Effort { slack: 96, passes: 4 };
/// The most points, and the most values, in the sample.
const POINTS: usize = 20_000;
const VALUES: usize = 12_000_000;
/// A deviation below this fraction of the largest, or of the mean's length, is rounding noise.
const NOISE: [f64; 2] = [1e-3, 1e-6];

/// A map of descriptors to at most 32 values of more even variance, fitted without labels.
///
/// The results have length 1 and either sign, so a kernel should read them with
/// [`DescriptorNorm::L2`] or [`DescriptorNorm::None`]. A descriptor takes O(32 · dim) time, and
/// fitting looks at no more than 20,000.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{DescriptorNorm, Descriptors, Whitening};
///
/// // The descriptors vary 16 times as much along one axis as along the other.
/// let values = vec![16.0, 0.0, -16.0, 0.0, 0.0, 1.0, 0.0, -1.0];
/// let set = Constellation::new(vec![Keypoint::new(0.0, 0.0); 4], values, 2)?;
/// let whitening = Whitening::fit(&[set], DescriptorNorm::None, 0)?;
///
/// let white = whitening.apply(Descriptors::new(&[16.0, 1.0], 2))?;
/// assert!(((white[0] / white[1]).abs() - 4.0).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`fit`](Self::fit) and [`apply`](Self::apply) list its errors.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Whitening {
    norm: DescriptorNorm,
    mean: Vec<f32>,
    /// The uₖ/√σₖ.
    axes: Axes,
}

impl Whitening {
    /// Fits to a sample, drawn by `seed`, of the descriptors of `sets` under `norm`.
    ///
    /// # Errors
    /// If there are no points, the descriptors differ in length, or `norm` refuses one.
    pub fn fit(sets: &[impl PointSet], norm: DescriptorNorm, seed: u64) -> Result<Self> {
        let dim = shared_dim(sets)?;
        let rng = &mut seeded(seed);
        let points = (VALUES / dim).clamp(4 * DIRECTIONS, POINTS);
        let runs = vec![Sample::draw(sets, points, norm, rng)?.normalized];
        let mut cloud = Cloud { runs, width: dim };
        let mean = cloud.centre();
        let leading = cloud.leading::<f64>(DIRECTIONS.min(dim), EFFORT, rng)?;

        let along = rows(&cloud.runs[0], dim) * &leading;
        let deviation = |k| f64::from(along.col(k).norm_l2()) / (cloud.len() as f64).sqrt();
        let deviations = Vec::from_iter((0..leading.ncols()).map(deviation));
        let largest = deviations.iter().copied().fold(0.0, f64::max);
        let noise = (NOISE[0] * largest).max(NOISE[1] * f64::from(rows(&mean, dim).norm_l2()));
        let kept = Vec::from_iter((0..leading.ncols()).rev().filter(|&k| deviations[k] > noise));
        let axes = Mat::from_fn(dim, kept.len().max(1), |i, j| {
            kept.get(j).map_or(0.0, |&k| leading[(i, k)] / deviations[k].sqrt() as f32)
        });
        Ok(Self { norm, mean, axes: Axes::new(axes.as_ref()) })
    }

    /// The length of a whitened descriptor: 32, or fewer if the sample varied in fewer directions.
    /// If it did not vary at all, every descriptor becomes the single value 0.
    pub fn dim(&self) -> usize {
        self.axes.count()
    }

    /// The whitened descriptors, row after row. Each depends on no other.
    ///
    /// # Errors
    /// If the descriptors have not the fitted length, or the norm refuses one.
    pub fn apply(&self, descriptors: Descriptors<'_>) -> Result<Vec<f32>> {
        descriptors.expect_dim(self.mean.len())?;
        let axes = self.axes.rows(self.mean.len())?;
        let mut f = vec![0.0_f32; self.mean.len()];
        let mut projected = vec![0.0; self.dim()];
        let mut white = vec![0.0; descriptors.len() * self.dim()];
        for (point, (raw, out)) in descriptors.rows().zip(white.chunks_mut(self.dim())).enumerate()
        {
            self.norm.apply(point, raw, &mut f)?;
            projected.fill(0.0);
            for ((f, mean), row) in f.iter().zip(&self.mean).zip(axes.clone()) {
                projected.iter_mut().zip(row).for_each(|(sum, axis)| *sum += (f - mean) * axis);
            }
            DescriptorNorm::L2.apply(point, &projected, out)?;
        }
        Ok(white)
    }
}
