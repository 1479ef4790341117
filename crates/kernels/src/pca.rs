//! The leading principal directions of a sample, by randomised subspace iteration.

use std::slice::ChunksExact;

use faer::{Accum, Mat, MatRef, Side};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Error, Result, expect};
use crate::simd::{self, Float};

/// The scatter is summed in this many parts whatever the number of threads, for equal bits.
const PARTS: usize = 8;

/// Runs of rows, each row `width` long. There is at least one row.
pub(crate) struct Cloud {
    pub(crate) runs: Vec<Vec<f32>>,
    pub(crate) width: usize,
}

/// Extra directions, and passes, that let the leading ones settle.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) slack: usize,
    pub(crate) passes: usize,
}

impl Cloud {
    pub(crate) fn len(&self) -> usize {
        self.runs.iter().map(Vec::len).sum::<usize>() / self.width
    }

    /// The bytes of `points` rows, and of finding their `count` leading directions.
    pub(crate) fn memory<T>(points: usize, width: usize, count: usize, effort: Effort) -> f64 {
        let directions = width.min(count + effort.slack);
        let parts = points.div_ceil(256).clamp(1, PARTS);
        let per_direction = 4 * (parts + 2) + 4 * size_of::<T>();
        width as f64 * (4.0 * points as f64 + (directions * per_direction) as f64)
    }

    /// Subtracts the mean from every row, and returns it.
    pub(crate) fn centre(&mut self) -> Vec<f32> {
        let mut total = vec![0.0; self.width];
        for row in self.runs.iter().flat_map(|run| run.chunks_exact(self.width)) {
            total.iter_mut().zip(row).for_each(|(sum, &v)| *sum += f64::from(v));
        }
        let count = self.len() as f64;
        let mean: Vec<f32> = total.iter().map(|sum| (sum / count) as f32).collect();
        for row in self.runs.iter_mut().flat_map(|run| run.chunks_exact_mut(self.width)) {
            row.iter_mut().zip(&mean).for_each(|(v, mean)| *v -= mean);
        }
        mean
    }

    /// The `count` directions, at most `width`, along which the rows have the largest squares.
    /// They are orthonormal columns in rising order, found in the precision `T`.
    pub(crate) fn leading<T: Float>(
        &self,
        count: usize,
        effort: Effort,
        rng: &mut ChaCha8Rng,
    ) -> Result<Mat<f32>> {
        let directions = self.width.min(count + effort.slack);
        let random = |_, _| T::from_f64(rng.random::<f64>() - 0.5);
        let mut basis = Mat::from_fn(self.width, directions, random);
        for _ in 0..effort.passes {
            // A trace of the old basis keeps the rank full when the sample's is not.
            basis = (self.scatter(&basis) + &basis * 1e-6).qr().compute_thin_Q();
        }
        let eigen = (basis.transpose() * self.scatter(&basis))
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::Unsupported("the PCA did not converge"))?;
        Ok(single((&basis * eigen.U().subcols(directions - count, count)).as_ref()))
    }

    /// X′X times `basis`, scaled to a largest entry of 1.
    fn scatter<T: Float>(&self, basis: &Mat<T>) -> Mat<T> {
        let basis = single(basis.as_ref());
        let zeros = || Mat::<f32>::zeros(basis.nrows(), basis.ncols());
        let part = |runs: &[Vec<f32>]| {
            let mut image = zeros();
            for run in runs.iter().map(|run| rows(run, self.width)) {
                let along = run * &basis;
                simd::multiply(image.as_mut(), Accum::Add, run.transpose(), along.as_ref());
            }
            image
        };
        let parts: Vec<Mat<f32>> =
            self.runs.par_chunks(self.runs.len().div_ceil(PARTS)).map(part).collect();
        let mut sum = zeros();
        parts.into_iter().for_each(|part| sum += part);
        let scale = sum.norm_max().max(f32::MIN_POSITIVE);
        Mat::from_fn(sum.nrows(), sum.ncols(), |i, j| T::from_f64((sum[(i, j)] / scale).into()))
    }
}

/// `values` as a matrix with rows of `dim`.
pub(crate) fn rows(values: &[f32], dim: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / dim, dim)
}

fn single<T: Float>(matrix: MatRef<'_, T>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].into() as f32)
}

/// A stored matrix W, for the map z ↦ z W.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Axes {
    count: usize,
    /// Row after row.
    values: Vec<f32>,
}

impl Axes {
    pub(crate) fn new(matrix: MatRef<'_, f32>) -> Self {
        let values = matrix.row_iter().flat_map(|row| row.iter().copied()).collect();
        Self { count: matrix.ncols(), values }
    }

    /// The length of z W.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// The rows of W, if it suits a z of `width` values.
    pub(crate) fn rows(&self, width: usize) -> Result<ChunksExact<'_, f32>> {
        if self.values.is_empty() {
            return Err(Error::Unsupported("a stored projection is empty"));
        }
        expect("values in a projection", width.saturating_mul(self.count), self.values.len())?;
        Ok(self.values.chunks_exact(self.count))
    }

    /// z W for each row z of `points`.
    pub(crate) fn project(&self, points: MatRef<'_, f32>) -> Result<Block<f32>> {
        let axes = MatRef::from_row_major_slice(
            &self.values,
            self.rows(points.ncols())?.len(),
            self.count,
        );
        let mut out = Block::zeros(points.nrows(), self.count);
        let target = out.as_faer_mut().transpose_mut();
        simd::multiply(target, Accum::Replace, axes.transpose(), points.transpose());
        Ok(out)
    }
}
