//! Putting rows of Gram matrices together from tiles.

use std::ops::Range;

use super::{Gram, Tile, TileStore};
use crate::error::{Error, Result};

/// Some rows of a matrix, in a layer for each kernel of a sweep. NaN marks what is still to come.
#[derive(Debug)]
pub struct Assembly {
    rows: Range<usize>,
    width: usize,
    /// Rows of a square matrix end with the last row's diagonal, and have only the lower triangle.
    pub layers: Vec<Vec<f64>>,
    /// Of a rectangle: the own values of the rows and of the columns, each set's side by side.
    pub own: Option<[Vec<f64>; 2]>,
}

impl Assembly {
    /// Without `columns`, the rows of a lower triangle.
    pub fn new(rows: Range<usize>, columns: Option<usize>, layers: usize) -> Self {
        let width = columns.unwrap_or(rows.end);
        let layers = vec![vec![f64::NAN; rows.len() * width]; layers];
        Self { rows, width, layers, own: columns.map(|_| Default::default()) }
    }

    /// Copies a rectangle of values into one layer; `None` if they do not fit there.
    pub fn place(
        &mut self,
        layer: usize,
        rows: Range<usize>,
        columns: Range<usize>,
        mut values: impl ExactSizeIterator<Item = f64>,
    ) -> Option<()> {
        let inside = self.rows.start <= rows.start && rows.end <= self.rows.end;
        let inside = inside && columns.start <= columns.end && columns.end <= self.width;
        (inside && values.len() == rows.len() * columns.len()).then(|| {
            for i in rows {
                let row = &mut self.layers[layer][(i - self.rows.start) * self.width..];
                row[columns.clone()]
                    .iter_mut()
                    .zip(&mut values)
                    .for_each(|(at, value)| *at = value);
            }
        })
    }

    /// Each layer's matrix, once all rows and own values are in.
    pub fn into_grams(self) -> Result<Vec<Gram>> {
        let depth = self.layers.len();
        let gram = |(layer, values)| {
            let pick = |own: &[f64]| own.iter().skip(layer).step_by(depth).copied().collect();
            match &self.own {
                Some([rows, columns]) => Gram::from_rectangle(values, pick(rows), pick(columns)),
                None => Gram::from_lower(self.width, values),
            }
        };
        self.layers.into_iter().enumerate().map(gram).collect()
    }
}

impl TileStore for Assembly {
    fn wants(&self, mut rows: Range<usize>, columns: Range<usize>) -> bool {
        rows.any(|i| {
            let end = if self.own.is_none() { columns.end.min(i + 1) } else { columns.end };
            let start = (i - self.rows.start) * self.width;
            (columns.start..end).any(|j| self.layers.iter().any(|layer| layer[start + j].is_nan()))
        })
    }

    fn store(&mut self, Tile { rows, columns, values }: Tile<'_>) -> Result<()> {
        let depth = self.layers.len();
        (0..depth).try_for_each(|layer| {
            let values = values.iter().copied().skip(layer).step_by(depth);
            let placed = self.place(layer, rows.clone(), columns.clone(), values);
            placed.ok_or(Error::Unsupported("a tile lies outside the matrix"))
        })
    }
}
