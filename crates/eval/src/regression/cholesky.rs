//! Symmetric matrices and their Cholesky factors, in panels of columns.
//!
//! faer does the arithmetic of each step on one thread. The steps are cut by [`PANEL`] alone and
//! rayon runs them side by side, so the bits do not depend on the number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Col, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::error::{Result, proceed};
use crate::Observer;

pub(super) const PANEL: usize = 256;

/// A symmetric matrix. Each panel holds [`PANEL`] columns, from the first one's diagonal down.
pub(crate) struct Symmetric(Vec<Mat<f64>>);

impl Symmetric {
    pub fn zeros(size: usize) -> Self {
        let panel = |first| Mat::zeros(size - first, PANEL.min(size - first));
        Self((0..size).into_par_iter().step_by(PANEL).map(panel).collect())
    }

    /// Calls `change` with each column's index and its entries from the diagonal down.
    pub fn for_each_column(&mut self, change: impl Fn(usize, &mut [f64]) + Sync) {
        self.0.par_iter_mut().enumerate().for_each(|(p, panel)| {
            for j in 0..panel.ncols() {
                change(p * PANEL + j, &mut panel.col_as_slice_mut(j)[j..]);
            }
        });
    }

    /// Adds A A′.
    pub fn add_square(&mut self, a: MatRef<'_, f64>) {
        add_square(&mut self.0, a, 1.0);
    }

    /// The sum of the absolute values on the diagonal.
    pub fn absolute_trace(&self) -> f64 {
        self.0.iter().flat_map(|panel| (0..panel.ncols()).map(|j| panel[(j, j)].abs())).sum()
    }

    /// The factor of the matrix plus λI, or `None` if that is not positive definite.
    pub fn factor(&self, lambda: f64, observer: &dyn Observer) -> Result<Option<Cholesky>> {
        let mut panels: Vec<Mat<f64>> = self.0.par_iter().cloned().collect();
        let scratch = cholesky_in_place_scratch::<f64>(PANEL, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let mut rest = &mut panels[..];
        while let [panel, later @ ..] = rest {
            proceed(observer)?;
            let width = panel.ncols();
            let (mut corner, mut below) = panel.split_at_row_mut(width);
            (0..width).for_each(|j| corner[(j, j)] += lambda);
            let stack = MemStack::new(&mut scratch);
            let exact = Default::default();
            if cholesky_in_place(corner.rb_mut(), exact, Par::Seq, stack, Default::default())
                .is_err()
            {
                return Ok(None);
            }
            row_blocks(below.rb_mut()).into_par_iter().for_each(|block| {
                corner.rb().solve_lower_triangular_in_place(block.transpose_mut());
            });
            add_square(later, below.rb(), -1.0);
            rest = later;
        }
        Ok(Some(Cholesky(panels)))
    }
}

fn row_blocks(mut rest: MatMut<'_, f64>) -> Vec<MatMut<'_, f64>> {
    let mut blocks = Vec::new();
    while rest.nrows() > 0 {
        let height = PANEL.min(rest.nrows());
        let block;
        (block, rest) = rest.split_at_row_mut(height);
        blocks.push(block);
    }
    blocks
}

fn add_square(panels: &mut [Mat<f64>], a: MatRef<'_, f64>, sign: f64) {
    panels.par_iter_mut().with_max_len(1).enumerate().for_each(|(p, panel)| {
        let rows = a.subrows(p * PANEL, panel.nrows());
        let columns = rows.subrows(0, panel.ncols()).transpose();
        matmul(panel, Accum::Add, rows, columns, sign, Par::Seq);
    });
}

/// The lower triangular L of a matrix L L′.
pub(crate) struct Cholesky(Vec<Mat<f64>>);

impl Cholesky {
    /// Sets X to L⁻¹X. X may lack its first rows, if they are zero and fill whole panels.
    fn forward(&self, mut x: MatMut<'_, f64>) {
        let skipped = self.0.len() - x.nrows().div_ceil(PANEL);
        for panel in &self.0[skipped..] {
            let (corner, below) = panel.split_at_row(panel.ncols());
            let mut head;
            (head, x) = x.split_at_row_mut(panel.ncols());
            corner.solve_lower_triangular_in_place(head.rb_mut());
            matmul(x.rb_mut(), Accum::Add, below, head.rb(), -1.0, Par::Seq);
        }
    }

    /// (L L′)⁻¹ b.
    pub fn solve(&self, b: &Col<f64>) -> Col<f64> {
        let mut x = b.clone();
        self.solve_in_place(x.as_mat_mut());
        x
    }

    /// Sets X to (L L′)⁻¹ X.
    pub fn solve_in_place(&self, mut x: MatMut<'_, f64>) {
        self.forward(x.rb_mut());
        for (p, panel) in self.0.iter().enumerate().rev() {
            let (corner, below) = panel.split_at_row(panel.ncols());
            let rows = x.rb_mut().subrows_mut(p * PANEL, panel.nrows());
            let (mut head, tail) = rows.split_at_row_mut(panel.ncols());
            matmul(head.rb_mut(), Accum::Add, below.transpose(), tail.rb(), -1.0, Par::Seq);
            corner.transpose().solve_upper_triangular_in_place(head);
        }
    }

    /// x′ (L L′)⁻¹ x for each column x, which may lack first rows as in [`Self::forward`].
    pub fn quadratic_forms(&self, mut x: Mat<f64>) -> Vec<f64> {
        self.forward(x.as_mut());
        x.col_iter().map(|column| column.squared_norm_l2()).collect()
    }

    /// The diagonal of (L L′)⁻¹ over the last `panels` panels, at a cost that depends on them alone.
    pub fn inverse_diagonal(&self, panels: usize) -> Vec<f64> {
        let last = self.0[self.0.len().saturating_sub(panels)..].par_iter().with_max_len(1);
        last.flat_map_iter(|p| self.quadratic_forms(Mat::identity(p.nrows(), p.ncols()))).collect()
    }
}
