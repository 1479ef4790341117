//! The leading principal components, by randomised subspace iteration.

use faer::{Accum, Mat, MatMut, MatRef, Side};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Error, Result, expect};
use crate::kmeans::rows;
use crate::simd;

const COMPONENTS: usize = 256;
/// Extra directions, and passes, that let the leading ones settle.
const SLACK: usize = 64;
const PASSES: usize = 4;
/// The covariance is summed in this many parts whatever the number of threads, for equal bits.
const PARTS: usize = 8;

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

    /// `sample` holds runs of rows, each `width` long, and at least one row.
    pub(super) fn fit(
        mut sample: Vec<Vec<f32>>,
        width: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self> {
        let count = sample.iter().map(Vec::len).sum::<usize>() / width;
        let mut total = vec![0.0; width];
        for row in sample.iter().flat_map(|run| run.chunks_exact(width)) {
            total.iter_mut().zip(row).for_each(|(sum, &v)| *sum += f64::from(v));
        }
        let mean: Vec<f32> = total.iter().map(|sum| (sum / count as f64) as f32).collect();
        if width <= COMPONENTS {
            return Ok(Self { width, axes: Vec::new(), offset: mean });
        }
        for row in sample.iter_mut().flat_map(|run| run.chunks_exact_mut(width)) {
            row.iter_mut().zip(&mean).for_each(|(v, mean)| *v -= mean);
        }

        let directions = width.min(COMPONENTS + SLACK);
        let scatter = |basis: &Mat<f32>| {
            let part = |runs: &[Vec<f32>]| {
                let mut image = Mat::zeros(width, directions);
                for run in runs.iter().map(|run| rows(run, width)) {
                    simd::multiply(
                        image.as_mut(),
                        Accum::Add,
                        run.transpose(),
                        (run * basis).as_ref(),
                    );
                }
                image
            };
            let parts: Vec<Mat<f32>> =
                sample.par_chunks(sample.len().div_ceil(PARTS)).map(part).collect();
            let sum = parts.into_iter().fold(Mat::zeros(width, directions), |sum, part| sum + part);
            let scale = sum.norm_max().max(f32::MIN_POSITIVE);
            Mat::from_fn(width, directions, |i, j| f64::from(sum[(i, j)] / scale))
        };
        let narrow = |matrix: MatRef<'_, f64>| {
            Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
        };
        let mut basis = Mat::from_fn(width, directions, |_, _| rng.random::<f64>() - 0.5);
        for _ in 0..PASSES {
            // A trace of the old basis keeps the rank full when the sample's is not.
            basis = (scatter(&narrow(basis.as_ref())) + &basis * 1e-6).qr().compute_thin_Q();
        }
        let small = basis.transpose() * scatter(&narrow(basis.as_ref()));
        let eigen = small
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::Unsupported("the PCA did not converge"))?;
        let leading = &basis * eigen.U().subcols(directions - COMPONENTS, COMPONENTS);

        let axes = (0..width * COMPONENTS)
            .map(|at| leading[(at / COMPONENTS, at % COMPONENTS)] as f32)
            .collect();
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
        self.apply(simd::view(points), simd::view_mut(out));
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
