//! A user's precomputed Gram matrix.

use std::path::Path;

use setkern_kernels::Gram;
use setkern_pipeline::{Monitor, Run};

use crate::failure::{Failure, Result};
use crate::input::data::DataFlags;

/// A user's Gram matrix, and what the flags say about its rows.
pub struct Matrix<'a> {
    pub gram: Gram,
    pub groups: Option<Vec<usize>>,
    pub source: &'a DataFlags,
    pub seed: u64,
}

impl Matrix<'_> {
    /// Applies `--limit` by `sample`, which takes a size and a seed, and returns the rows kept.
    /// It warns if what is left is degenerate.
    pub fn limit(
        &mut self,
        sample: impl Fn(usize, u64) -> Vec<usize>,
        monitor: &dyn Monitor,
    ) -> Vec<usize> {
        let mut kept = Vec::from_iter(0..self.gram.rows());
        if let Some(limit) = self.source.limit {
            kept = sample(limit as usize, self.seed);
            self.gram = self.gram.select(&kept, &kept);
            self.groups =
                self.groups.as_ref().map(|all| kept.iter().map(|&row| all[row]).collect());
        }
        setkern_pipeline::warn_if_degenerate(&self.gram, Run::new(monitor));
        kept
    }
}

pub fn is_matrix(path: &Path) -> bool {
    !path.is_dir()
        && path.extension().is_some_and(|extension| {
            extension.eq_ignore_ascii_case("npy") || extension.eq_ignore_ascii_case("csv")
        })
}

pub fn read_gram(path: &Path) -> Result<Gram> {
    let matrix = setkern_io::read_matrix(path)?;
    let refuse = |cause: String| Failure::input(format!("{}: {cause}", path.display()));
    let (rows, columns) = (matrix.rows, matrix.columns);
    if rows != columns || rows == 0 {
        return Err(refuse(format!(
            "expected a square Gram matrix, n × n, but its shape is {rows} × {columns}"
        )));
    }
    Gram::from_square(rows, matrix.values).map_err(|cause| refuse(cause.to_string()))
}
