//! Lifted points on their 256 leading principal components.

use faer::{Accum, MatMut, MatRef};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Result, expect};
use crate::pca::{Cloud, Effort, rows};
use crate::simd;

pub(super) const COMPONENTS: usize = 256;
pub(super) const EFFORT: Effort = Effort { slack: 64, passes: 4 };

/// The map z ↦ z W − offset. Vectors that are short already are only centred.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Projection {
    width: usize,
    /// W, `width` rows of 256, or empty.
    axes: Vec<f32>,
    offset: Vec<f32>,
}

impl Projection {
    /// How many points to fit to: enough for the components, within about 200 MB.
    pub(super) fn sample_size(width: usize) -> usize {
        (50_000_000 / width).clamp(2 * COMPONENTS, 12_000)
    }

    pub(super) fn fit(mut sample: Cloud, rng: &mut ChaCha8Rng) -> Result<Self> {
        let width = sample.width;
        let mean = sample.centre();
        if width <= COMPONENTS {
            return Ok(Self { width, axes: Vec::new(), offset: mean });
        }
        let leading = sample.leading::<f64>(COMPONENTS, EFFORT, rng)?;
        let axes = leading.row_iter().flat_map(|row| row.iter().copied()).collect();
        let uncentred = Self { width, axes, offset: vec![0.0; COMPONENTS] };
        Ok(Self { offset: uncentred.of_rows(&mean), ..uncentred })
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn reduced(&self) -> usize {
        self.offset.len()
    }

    /// Refuses a stored projection whose parts do not fit together.
    pub(super) fn check(&self) -> Result<()> {
        if self.axes.is_empty() {
            expect("values in the mean", self.width, self.reduced())
        } else {
            expect(
                "values in the projection",
                self.width.saturating_mul(self.reduced()),
                self.axes.len(),
            )
        }
    }

    pub(super) fn of_rows(&self, points: &[f32]) -> Vec<f32> {
        let count = points.len() / self.width;
        let mut out = vec![0.0; count * self.reduced()];
        self.apply(
            rows(points, self.width),
            MatMut::from_row_major_slice_mut(&mut out, count, self.reduced()),
        );
        out
    }

    pub(super) fn of_block(&self, points: &Block<f32>, out: &mut Block<f32>) {
        out.reshape(points.rows(), self.reduced());
        self.apply(points.as_faer(), out.as_faer_mut());
    }

    fn apply(&self, points: MatRef<'_, f32>, mut out: MatMut<'_, f32>) {
        if self.axes.is_empty() {
            out.copy_from(points);
        } else {
            let axes = rows(&self.axes, self.reduced());
            simd::multiply(
                out.as_mut().transpose_mut(),
                Accum::Replace,
                axes.transpose(),
                points.transpose(),
            );
        }
        for row in out.row_iter_mut() {
            row.iter_mut().zip(&self.offset).for_each(|(v, offset)| *v -= offset);
        }
    }
}
