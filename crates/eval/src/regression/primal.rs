//! The equations with an unknown for each value of a vector.
//!
//! With the n centred vectors as the rows of X, the weights solve (X′X + λI) w = X′Cy. An item's
//! leave-one-out residual is its residual over 1 − 1/n − x′ (X′X + λI)⁻¹ x.

use faer::{Col, Mat};
use rayon::prelude::*;

use super::cholesky::{Cholesky, PANEL, Symmetric};
use super::error::{Result, proceed};
use super::inputs::Centred;
use super::lambda::{Grid, SCORED, System};
use crate::Observer;

pub(super) struct Primal<'a> {
    vectors: &'a Centred<'a>,
    targets: &'a [f64],
    matrix: Symmetric,
    right_side: Col<f64>,
}

/// Up to a panel of vectors from `first` on, as columns.
fn block(vectors: &Centred<'_>, first: usize) -> Mat<f64> {
    let count = PANEL.min(vectors.rows.len() - first);
    Mat::from_fn(vectors.mean.len(), count, |k, t| vectors.at(first + t, k))
}

impl<'a> Primal<'a> {
    /// The system of `vectors`, with their centred `targets`.
    pub fn new(
        vectors: &'a Centred<'a>,
        targets: &'a [f64],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut matrix = Symmetric::zeros(vectors.mean.len());
        for first in (0..targets.len()).step_by(PANEL) {
            proceed(observer)?;
            matrix.add_square(block(vectors, first).as_ref());
        }
        let right_side = vectors.combination(targets).into_iter().collect();
        Ok(Self { vectors, targets, matrix, right_side })
    }
}

impl System for Primal<'_> {
    fn equations(&self) -> (&Symmetric, &Col<f64>) {
        (&self.matrix, &self.right_side)
    }

    fn grid(&self) -> Grid {
        let diagonal = self.matrix.absolute_trace() / self.targets.len() as f64;
        Grid::new(self.targets.len(), diagonal, diagonal)
    }

    fn left_out(&self, factor: &Cholesky, _: f64, solution: &Col<f64>) -> Vec<f64> {
        let n = self.targets.len();
        let residuals = |first: usize| {
            let block = block(self.vectors, first);
            let fitted = block.transpose() * solution;
            let leverages = factor.quadratic_forms(block).into_iter().enumerate();
            leverages.map(move |(t, leverage)| {
                (self.targets[first + t] - fitted[t]) / (1.0 - 1.0 / n as f64 - leverage)
            })
        };
        let scored = (n.saturating_sub(SCORED)..n).into_par_iter();
        scored.step_by(PANEL).flat_map_iter(residuals).collect()
    }
}
