//! Borrowed feature vectors, and SIMD arithmetic on them less their mean.

use pulp::Simd;
use rayon::prelude::*;

use crate::error::{Error, finite_matrix, positive};

/// Borrowed, checked, row-major feature vectors.
#[derive(Debug, Clone, Copy)]
pub struct Vectors<'a> {
    values: &'a [f32],
    dim: usize,
}

impl<'a> Vectors<'a> {
    /// Checks that `values` holds whole vectors of `dim` finite numbers.
    pub fn new(values: &'a [f32], dim: usize) -> Result<Self, Error> {
        positive("the dimension", dim as f64)?;
        finite_matrix("the matrix of vectors", values, values.len().div_ceil(dim), dim)?;
        Ok(Self { values, dim })
    }

    /// Number of vectors.
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Length of one vector.
    pub fn dim(&self) -> usize {
        self.dim
    }

    #[inline]
    pub(super) fn row(&self, item: usize) -> &'a [f32] {
        &self.values[item * self.dim..][..self.dim]
    }
}

/// The training vectors less their mean, which is subtracted as they are read.
///
/// With an unpenalised bias, moving the origin changes no decision value. But a coordinate step
/// is inversely proportional to its vector's squared length, so what all vectors share would only
/// slow the descent.
pub(super) struct Centred<'a> {
    rows: Vec<&'a [f32]>,
    pub mean: Vec<f32>,
    pub squared_lengths: Vec<f64>,
}

impl<'a> Centred<'a> {
    pub fn new(vectors: Vectors<'a>, train: &[usize]) -> Self {
        let rows: Vec<&[f32]> = train.iter().map(|&item| vectors.row(item)).collect();
        let mut sums = vec![0.0; vectors.dim];
        for row in &rows {
            for (sum, &x) in sums.iter_mut().zip(*row) {
                *sum += f64::from(x);
            }
        }
        let mean: Vec<f32> = sums.iter().map(|sum| (sum / rows.len() as f64) as f32).collect();
        let squared_length = |centred: &mut Vec<f32>, row: &&[f32]| {
            centred.clear();
            centred.extend(row.iter().zip(&mean).map(|(x, mean)| x - mean));
            crate::solvers::margin::dot(centred, centred)
        };
        let squared_lengths = rows.par_iter().map_init(Vec::new, squared_length).collect();
        Self { rows, mean, squared_lengths }
    }

    /// ⟨w, xₜ − mean⟩.
    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, w: &[f32], t: usize) -> f64 {
        let (w, w_rest) = S::as_simd_f32s(w);
        let (x, x_rest) = S::as_simd_f32s(self.rows[t]);
        let (mean, mean_rest) = S::as_simd_f32s(&self.mean);
        let ((w, w_odd), (x, x_odd), (mean, mean_odd)) =
            (w.as_chunks::<4>(), x.as_chunks::<4>(), mean.as_chunks::<4>());
        let mut sums = [simd.splat_f32s(0.0); 4];
        for ((w, x), mean) in w.iter().zip(x).zip(mean) {
            for k in 0..4 {
                sums[k] = simd.mul_add_e_f32s(w[k], simd.sub_f32s(x[k], mean[k]), sums[k]);
            }
        }
        let mut sum =
            simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
        for ((&w, &x), &mean) in w_odd.iter().zip(x_odd).zip(mean_odd) {
            sum = simd.mul_add_e_f32s(w, simd.sub_f32s(x, mean), sum);
        }
        let mut sum = simd.reduce_sum_f32s(sum);
        for ((w, x), mean) in w_rest.iter().zip(x_rest).zip(mean_rest) {
            sum += w * (x - mean);
        }
        sum.into()
    }

    /// w ← w + `step` (xₜ − mean).
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, w: &mut [f32], t: usize, step: f32) {
        let (w, w_rest) = S::as_mut_simd_f32s(w);
        let (x, x_rest) = S::as_simd_f32s(self.rows[t]);
        let (mean, mean_rest) = S::as_simd_f32s(&self.mean);
        let steps = simd.splat_f32s(step);
        for ((w, &x), &mean) in w.iter_mut().zip(x).zip(mean) {
            *w = simd.mul_add_e_f32s(steps, simd.sub_f32s(x, mean), *w);
        }
        for ((w, x), mean) in w_rest.iter_mut().zip(x_rest).zip(mean_rest) {
            *w += step * (x - mean);
        }
    }
}
