//! The equations with an unknown for each item.
//!
//! CKC maps the constant vector to 0, which a tiny λ would hardly mend. So the matrix that is
//! factored is A = CKC + s 11′ + λI, with s its grid's scale. That leaves α as it is, and for n items
//! G = A⁻¹ − 11′ / (n (n s + λ)).

use faer::{Col, Mat};
use rayon::prelude::*;

use super::cholesky::{Cholesky, PANEL, Symmetric};
use super::error::{Result, proceed};
use super::inputs::{Centred, centred};
use super::lambda::{Grid, SCORED, System};
use crate::{Kernel, Observer, Precomputed};

pub(super) struct Dual {
    matrix: Symmetric,
    grid: Grid,
    targets: Col<f64>,
}

impl Dual {
    /// The system of `items`, with their centred `targets`, and the mean of each one's row of K.
    pub fn of_gram(gram: &Precomputed<'_>, items: &[usize], targets: &[f64]) -> (Self, Vec<f64>) {
        let n = items.len();
        let row_mean = |row: &mut Vec<f64>, &item: &usize| {
            gram.row(item, items, row);
            row.iter().sum::<f64>() / n as f64
        };
        let means: Vec<f64> = items.par_iter().map_init(|| vec![0.0; n], row_mean).collect();
        let (_, offsets) = centred(means.iter().copied());
        let mut matrix = Symmetric::zeros(n);
        matrix.for_each_column(|j, column| {
            gram.row(items[j], &items[j..], column);
            column.iter_mut().zip(&offsets[j..]).for_each(|(k, o)| *k = *k - means[j] - o);
        });
        let diagonal = items.iter().map(|&i| gram.value(i, i).abs() / n as f64).sum::<f64>();
        (Self::new(matrix, Some(diagonal), targets), means)
    }

    /// The system of the dot products of `vectors`, with their centred `targets`.
    pub fn of_vectors(
        vectors: &Centred<'_>,
        targets: &[f64],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let dim = vectors.mean.len();
        let mut matrix = Symmetric::zeros(targets.len());
        for first in (0..dim).step_by(PANEL) {
            proceed(observer)?;
            let width = PANEL.min(dim - first);
            let block = Mat::from_fn(width, targets.len(), |k, t| vectors.at(t, first + k));
            matrix.add_square(block.transpose());
        }
        Ok(Self::new(matrix, None, targets))
    }

    /// `diagonal` is the mean diagonal entry that `matrix` had, if it was centred afterwards.
    fn new(mut matrix: Symmetric, diagonal: Option<f64>, targets: &[f64]) -> Self {
        let centred = matrix.absolute_trace() / targets.len() as f64;
        let grid = Grid::new(targets.len(), diagonal.unwrap_or(centred), centred);
        matrix.for_each_column(|_, column| column.iter_mut().for_each(|k| *k += grid.scale));
        Self { matrix, grid, targets: targets.iter().copied().collect() }
    }
}

impl System for Dual {
    fn equations(&self) -> (&Symmetric, &Col<f64>) {
        (&self.matrix, &self.targets)
    }

    fn grid(&self) -> Grid {
        self.grid
    }

    fn left_out(&self, factor: &Cholesky, lambda: f64, solution: &Col<f64>) -> Vec<f64> {
        let n = solution.nrows() as f64;
        let constant = 1.0 / (n * (n * self.grid.scale + lambda));
        let diagonal = factor.inverse_diagonal(SCORED / PANEL);
        let last = solution.iter().rev().zip(diagonal.iter().rev());
        last.map(|(alpha, inverse)| alpha / (inverse - constant)).collect()
    }
}
