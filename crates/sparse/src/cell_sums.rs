//! One node's row of P_c F for all cells c at once, where F is sparse and the cells form a grid.

use crate::error::{Error, expect};

/// A node's sums over its neighbours, for a grid of cells with signed weights, in `f64`.
///
/// Cell (a, b) gives the edge to neighbour j the weight uⱼ(a) vⱼ(b), and j has a sparse row fⱼ of
/// *channels*. For each channel k that some neighbour has, this holds the matrix Σⱼ fⱼ(k) uⱼ vⱼ′.
/// No edge is stored, so memory grows only with the channels that occur.
///
/// ```
/// use setkern_sparse::CellSums;
///
/// let mut sums = CellSums::new(1, 2);
/// sums.add(&[1.0], &[1.0, -1.0], &[(8, 1.0)])?;
/// sums.add(&[0.5], &[2.0, 2.0], &[(3, 2.0), (8, 1.0)])?;
/// let found: Vec<_> = sums.channels().collect();
/// assert_eq!(found, [(3, &[2.0, 2.0][..]), (8, &[2.0, 0.0][..])]);
/// # Ok::<(), setkern_sparse::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CellSums {
    rows: usize,
    columns: usize,
    /// In increasing order, each with the start of its matrix in `values`.
    channels: Vec<(u32, usize)>,
    values: Vec<f64>,
}

impl CellSums {
    /// Sums over no neighbours, for a grid of `rows` × `columns` cells.
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, channels: Vec::new(), values: Vec::new() }
    }

    /// Forgets all neighbours, and keeps the memory.
    pub fn clear(&mut self) {
        self.channels.clear();
        self.values.clear();
    }

    /// Adds a neighbour, in O(cells) time for each of its `(channel, value)` pairs. It refuses a
    /// `u` that has not one weight for each row of the grid, or a `v` one for each column.
    pub fn add(&mut self, u: &[f64], v: &[f64], channels: &[(u32, f64)]) -> Result<(), Error> {
        expect("weights of rows", self.rows, u.len())?;
        expect("weights of columns", self.columns, v.len())?;
        for &(channel, value) in channels {
            let place = self.channels.binary_search_by_key(&channel, |&(channel, _)| channel);
            let place = place.unwrap_or_else(|place| {
                self.channels.insert(place, (channel, self.values.len()));
                self.values.resize(self.values.len() + u.len() * v.len(), 0.0);
                place
            });
            let rows = self.values[self.channels[place].1..].chunks_exact_mut(v.len().max(1));
            for (row, u) in rows.zip(u) {
                let weight = value * u;
                row.iter_mut().zip(v).for_each(|(sum, v)| *sum += weight * v);
            }
        }
        Ok(())
    }

    /// The channels that occur, in increasing order, each with its matrix row after row.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = (u32, &[f64])> + Clone {
        let cells = self.rows * self.columns;
        self.channels.iter().map(move |&(channel, start)| (channel, &self.values[start..][..cells]))
    }
}
