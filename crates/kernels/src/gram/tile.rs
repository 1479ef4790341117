//! Which pairs of sets a job covers, and the tiles in which their values arrive.

use std::ops::Range;
use std::time::Duration;

use crate::error::Result;

/// The pairs of sets to compare.
#[derive(Debug)]
pub struct Pairs<'a, S> {
    pub(crate) rows: &'a [S],
    pub(crate) columns: Option<&'a [S]>,
    pub(crate) range: Range<usize>,
}

impl<'a, S> Pairs<'a, S> {
    /// The lower triangle and the diagonal of the square matrix of `sets`.
    pub fn within(sets: &'a [S]) -> Self {
        Self { rows: sets, columns: None, range: 0..sets.len() }
    }

    /// Every set of `rows` with every set of `columns`.
    pub fn between(rows: &'a [S], columns: &'a [S]) -> Self {
        Self { columns: Some(columns), ..Self::within(rows) }
    }

    /// Only the pairs in these rows, for [`tiles`](crate::FittedKernel::tiles) split among workers.
    #[must_use]
    pub fn only_rows(self, rows: Range<usize>) -> Self {
        let end = rows.end.min(self.rows.len());
        Self { range: rows.start.min(end)..end, ..self }
    }

    /// How many pairs there are.
    pub fn count(&self) -> u64 {
        self.range.clone().map(|row| self.row_end(row) as u64).sum()
    }

    /// The column after the last that `row` is compared with.
    pub(crate) fn row_end(&self, row: usize) -> usize {
        self.columns.map_or(row + 1, <[S]>::len)
    }
}

/// A finished rectangle of a Gram matrix, unnormalised.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tile<'a> {
    /// Its rows.
    pub rows: Range<usize>,
    /// Its columns.
    pub columns: Range<usize>,
    /// Its entries, row after row. Those above the diagonal of a square matrix are NaN.
    pub values: &'a [f64],
}

/// Receives a Gram matrix tile by tile, and can skip what it has from an earlier run.
///
/// How the matrix is cut into tiles may change from run to run; the values do not.
pub trait TileStore {
    /// Whether this rectangle is still to be computed.
    fn wants(&self, _rows: Range<usize>, _columns: Range<usize>) -> bool {
        true
    }

    /// How long finished values may wait for the rest of their tile; by default, as long as that
    /// takes. A store that must survive a kill gives a short time. A slow tile then reaches it as
    /// runs of single rows, in no fixed order, and pairs that it does not want are left out.
    fn patience(&self) -> Option<Duration> {
        None
    }

    /// Takes a finished tile. An error ends the job.
    fn store(&mut self, tile: Tile<'_>) -> Result<()>;
}

impl<F: FnMut(Tile<'_>) -> Result<()>> TileStore for F {
    fn store(&mut self, tile: Tile<'_>) -> Result<()> {
        self(tile)
    }
}
