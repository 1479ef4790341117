//! Keeping some edges and dropping the others.

use crate::stack::Cell;
use crate::{AdjacencyStack, Error};

impl AdjacencyStack {
    /// The edges whose `(cell, from, to, weight)` passes `keep`. A 0/1 stack stays one.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let stack = AdjacencyStack::from_edges(2, 1, [(0, 0, 0), (0, 0, 1)])?;
    /// let without_loops = stack.filtered(|_, from, to, _| from != to);
    /// assert!(without_loops.entries().eq([(0, 0, 1, 1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    pub fn filtered(&self, mut keep: impl FnMut(usize, usize, usize, f64) -> bool) -> Self {
        self.with_cells(self.cells.iter().enumerate().map(|(index, cell)| {
            let kept = cell.entries().filter(|&(from, to, weight)| keep(index, from, to, weight));
            Cell::from_entries(self.nodes(), self.is_weighted(), kept)
        }))
    }

    /// The edges at which `mask` is not zero. A mask of one cell serves for every cell.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let stack = AdjacencyStack::from_edges(3, 1, [(0, 0, 1), (0, 1, 0), (0, 1, 2)])?;
    /// let mutual = stack.masked(&stack.transposed())?;
    /// let one_way = stack.without(&stack.transposed())?;
    /// assert_eq!(mutual.edges(), 2);
    /// assert!(one_way.entries().eq([(0, 1, 2, 1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of nodes or cells do not fit.
    pub fn masked(&self, mask: &Self) -> Result<Self, Error> {
        let partner = self.partner_in(mask)?;
        Ok(self.filtered(|cell, from, to, _| mask.weight(partner(cell), from, to) != 0.0))
    }

    /// The edges at which `mask` is zero: those that [`masked`](Self::masked) drops.
    ///
    /// # Errors
    /// If the numbers of nodes or cells do not fit.
    pub fn without(&self, mask: &Self) -> Result<Self, Error> {
        let partner = self.partner_in(mask)?;
        Ok(self.filtered(|cell, from, to, _| mask.weight(partner(cell), from, to) == 0.0))
    }

    /// The 0/1 stack that has an edge wherever this one is not zero. Its sandwich is faster than
    /// that of a weighted stack.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let stack = AdjacencyStack::from_weighted_edges(2, 1, [(0, 0, 1, -3.0), (0, 1, 0, 0.0)])?;
    /// assert_eq!(stack.pattern(), AdjacencyStack::from_edges(2, 1, [(0, 0, 1)])?);
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    pub fn pattern(&self) -> Self {
        self.map(|cell| {
            let present = cell.entries().filter(|&(.., weight)| weight != 0.0);
            Cell::from_entries(self.nodes(), false, present)
        })
    }
}
