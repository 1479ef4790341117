//! One cell times a dense block: P_c X or P_c′ X.

use crate::error::{Error, expect};
use crate::lanes::{LANES, Lanes, Routine};
use crate::stack::Cell;
use crate::{AdjacencyStack, Block, Direction, Real};

impl AdjacencyStack {
    /// Sets `out` to P_c X ([`Direction::Out`]) or P_c′ X: each node's sum of its neighbours' rows.
    /// For X of d columns it takes O((n + e) d) time, where e counts that cell's edges.
    ///
    /// ```
    /// use setkern_sparse::{AdjacencyStack, Block, Direction};
    ///
    /// let fork = AdjacencyStack::from_edges(3, 1, [(0, 0, 1), (0, 0, 2)])?;
    /// let values = Block::from_fn(3, 1, |node, _| [1.0, 10.0, 100.0][node]);
    /// let mut sums = Block::default();
    /// fork.multiply(0, Direction::Out, &values, &mut sums)?;
    /// assert!(sums.entries().eq([110.0, 0.0, 0.0]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the cell does not exist, or X has not one row for each node.
    pub fn multiply<T: Real>(
        &self,
        cell: usize,
        direction: Direction,
        x: &Block<T>,
        out: &mut Block<T>,
    ) -> Result<(), Error> {
        expect("rows", self.nodes(), x.rows())?;
        let missing = Error::Mismatch {
            what: "cells",
            expected: cell.saturating_add(1),
            found: self.cells(),
        };
        let cell = self.cells.get(cell).ok_or(missing)?;
        out.reshape(x.rows(), x.columns());
        T::dispatch(Product { cell, direction, x, out });
        Ok(())
    }
}

struct Product<'a, T> {
    cell: &'a Cell,
    direction: Direction,
    x: &'a Block<T>,
    out: &'a mut Block<T>,
}

impl<T: Real> Product<'_, T> {
    /// Handles the `W` lines of every row from line `first` on.
    #[inline(always)]
    fn panel<const W: usize, L: Lanes<T>>(&mut self, lanes: L, first: usize) {
        let (nodes, width) = (self.x.rows(), self.x.stride() / LANES);
        let (x, out) = (self.x.lines(), self.out.lines_mut());
        for node in 0..nodes {
            let (neighbours, weights) = self.cell.row(node);
            let mut sums = [lanes.zero(); W];
            for (k, &other) in neighbours.iter().enumerate() {
                let (from, to) = match self.direction {
                    Direction::Out => (other as usize, node),
                    Direction::In => (node, other as usize),
                };
                let source = &x[from * width + first..][..W];
                let mut terms = [lanes.zero(); W];
                for w in 0..W {
                    terms[w] = lanes.load(&source[w]);
                }
                if let Some(&weight) = weights.get(k) {
                    for term in &mut terms {
                        *term = lanes.scale(*term, T::from_f64(weight));
                    }
                }
                if self.direction == Direction::Out {
                    for w in 0..W {
                        sums[w] = lanes.add(sums[w], terms[w]);
                    }
                } else {
                    for (line, term) in out[to * width + first..][..W].iter_mut().zip(terms) {
                        *line = lanes.store(lanes.add(lanes.load(line), term));
                    }
                }
            }
            if self.direction == Direction::Out {
                for (line, sum) in out[node * width + first..][..W].iter_mut().zip(sums) {
                    *line = lanes.store(sum);
                }
            }
        }
    }
}

impl<T: Real> Routine<T> for Product<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(mut self, lanes: L) {
        if self.direction == Direction::In {
            self.out.padded_mut().fill(T::default());
        }
        let width = self.x.stride() / LANES;
        let mut first = 0;
        while first + 4 <= width {
            self.panel::<4, L>(lanes, first);
            first += 4;
        }
        for first in first..width {
            self.panel::<1, L>(lanes, first);
        }
        for node in 0..self.x.rows() {
            self.out.padded_row_mut(node)[self.x.columns()..].fill(T::default());
        }
    }
}
