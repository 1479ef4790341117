//! Nyström's expansion of exp(−‖z − z′‖²): with k(z) the values against the landmarks and L L′
//! their own matrix plus a small ridge, the feature vector of z is L⁻¹ k(z).

use std::sync::{Arc, OnceLock};

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, Par};
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use super::SET_BATCH;
use crate::Distance;
use crate::error::{Error, Result};
use crate::point::Operand;
use crate::simd;

/// Bounds ‖L⁻¹‖ by 100, which `f32` can bear when landmarks nearly coincide.
const RIDGE: f64 = 1e-4;

/// Only the landmarks are stored: L is 16 times their size and takes a second to rebuild.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Nystrom {
    reduced: usize,
    landmarks: Vec<f32>,
    #[serde(skip)]
    expansion: OnceLock<Option<Arc<Expansion>>>,
}

#[derive(Debug)]
pub(super) struct Expansion {
    landmarks: Operand<f32>,
    factor: Mat<f32>,
}

impl Nystrom {
    pub(super) fn new(landmarks: Vec<f32>, reduced: usize) -> Self {
        Self { reduced, landmarks, expansion: OnceLock::new() }
    }

    pub(super) fn landmarks(&self) -> usize {
        self.landmarks.len().checked_div(self.reduced).unwrap_or(0)
    }

    pub(super) fn expansion(&self) -> Result<&Expansion> {
        let expansion = self.expansion.get_or_init(|| self.factorize().map(Arc::new));
        expansion.as_deref().ok_or(Error::Unsupported(
            "the landmarks' kernel matrix is not positive definite; raise beta",
        ))
    }

    fn factorize(&self) -> Option<Expansion> {
        let count = Some(self.landmarks()).filter(|&count| count > 0)?;
        let entry = |i: usize, k: usize| self.landmarks[i * self.reduced + k];
        let wide = Mat::from_fn(count, self.reduced, |i, k| f64::from(entry(i, k)));
        let mut matrix = &wide * wide.transpose();
        let squares: Vec<f64> = (0..count).map(|i| matrix[(i, i)]).collect();
        for j in 0..count {
            for (value, square) in matrix.col_as_slice_mut(j).iter_mut().zip(&squares).skip(j) {
                let exponent = (2.0 * *value - square - squares[j]).min(0.0);
                *value = if exponent > -30.0 { exponent.exp() } else { 0.0 };
            }
            matrix[(j, j)] = 1.0 + RIDGE;
        }
        let mut memory =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(count, Par::Seq, Default::default()));
        cholesky_in_place(
            matrix.as_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .ok()?;
        // Tiny entries would turn into subnormals in the solve, which are slow.
        let factor = Mat::from_fn(count, count, |i, j| {
            if i >= j && matrix[(i, j)].abs() > 1e-12 { matrix[(i, j)] as f32 } else { 0.0 }
        });
        Some(Expansion {
            landmarks: Operand::new(Block::from_fn(count, self.reduced, entry)),
            factor,
        })
    }
}

impl Expansion {
    pub(super) fn landmarks(&self) -> &Block<f32> {
        &self.landmarks.rows
    }

    pub(super) fn reduced(&self) -> usize {
        self.landmarks.rows.columns()
    }

    /// Sets each row of `out` to k(z) for that row of `points`.
    pub(super) fn against_landmarks(&self, points: &Block<f32>, out: &mut Block<f32>) {
        let points = Operand::new(points.clone());
        points.inner_products(&self.landmarks, out);
        // An infinite β: whether small distances get recomputed must not depend on the batch.
        points.distances_from_inner_products(
            &self.landmarks,
            Distance::Squared,
            f64::INFINITY,
            out,
        );
        simd::decay(out, 1.0);
    }

    /// Multiplies up to a batch of summed k(z) by L⁻¹.
    pub(super) fn whiten(&self, sums: &mut [f32]) {
        let count = self.factor.nrows();
        let mut batch = Mat::zeros(count, SET_BATCH);
        for (set, sum) in sums.chunks_exact(count).enumerate() {
            batch.col_as_slice_mut(set).copy_from_slice(sum);
        }
        solve_lower_triangular_in_place(self.factor.as_ref(), batch.as_mut(), Par::Seq);
        for (set, sum) in sums.chunks_exact_mut(count).enumerate() {
            sum.copy_from_slice(batch.col_as_slice(set));
        }
    }
}
