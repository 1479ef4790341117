//! Choosing, joining and adding cells.

use super::arithmetic::{Matrix, added};
use crate::AdjacencyStack;
use crate::error::{Error, expect};
use crate::stack::Cell;

impl AdjacencyStack {
    /// The given cells, in that order. A cell may be given twice. A 0/1 stack stays one.
    ///
    /// # Errors
    /// If a cell does not exist.
    pub fn select_cells(&self, cells: &[usize]) -> Result<Self, Error> {
        let chosen = cells.iter().map(|&cell| self.cell(cell).cloned());
        Ok(self.with_cells(chosen.collect::<Result<Vec<_>, _>>()?))
    }

    /// A cell for each group, which is the sum of that group's cells. This makes a partition
    /// coarser. Groups may overlap, be empty, or leave cells out. The result has weights, which
    /// [`pattern`](Self::pattern) removes. Each cell that is added takes time linear in the nodes
    /// and in the edges of its group.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// // Four sectors become two: each is joined to the opposite one.
    /// let sectors = AdjacencyStack::from_edges(5, 4, (0..4).map(|cell| (cell, 4, cell)))?;
    /// let axes = sectors.join_cells(&[[0, 2], [1, 3]])?;
    /// assert_eq!([0, 1, 2, 3].map(|to| axes.weight(1, 4, to)), [0.0, 1.0, 0.0, 1.0]);
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell does not exist, or an entry overflows.
    pub fn join_cells(&self, groups: &[impl AsRef<[usize]>]) -> Result<Self, Error> {
        let mut cells = Vec::new();
        for group in groups {
            cells.extend(self.select_cells(group.as_ref())?.merged().cells);
        }
        self.with_cells(cells).finite()
    }

    /// The one-cell stack Σ_c P_c: the neighbourhood without its partition. It takes O(c (n + e))
    /// time at most. An entry that overflows becomes infinite, whereas [`Self::join_cells`] fails.
    pub fn merged(&self) -> Self {
        let total = self.matrices().fold(Matrix::zero((self.nodes, self.nodes)), added);
        self.with_cells([Cell::Weighted(total)])
    }

    /// Our cells, then those of `other`. It is a 0/1 stack unless a cell of either has weights.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let next = AdjacencyStack::from_edges(2, 1, [(0, 0, 1)])?;
    /// let both_ways = next.concatenated(&next.transposed())?;
    /// assert!(both_ways.entries().eq([(0, 0, 1, 1.0), (1, 1, 0, 1.0)]));
    /// assert_eq!(both_ways.select_cells(&[0])?, next);
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of nodes differ.
    pub fn concatenated(&self, other: &Self) -> Result<Self, Error> {
        expect("nodes", self.nodes(), other.nodes())?;
        let is_weighted = self.is_weighted() || other.is_weighted();
        let copy =
            |cell: &Cell| if is_weighted { Cell::Weighted(cell.weighted()) } else { cell.clone() };
        Ok(self.with_cells(self.cells.iter().chain(&other.cells).map(copy)))
    }

    fn cell(&self, cell: usize) -> Result<&Cell, Error> {
        self.cells.get(cell).ok_or(Error::NoSuchCell { cell, cells: self.cells() })
    }
}
