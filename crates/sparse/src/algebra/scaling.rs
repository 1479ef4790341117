//! Degrees, and the scaling of cells, rows and columns.

use crate::error::{Error, expect};
use crate::stack::Cell;
use crate::{AdjacencyStack, Direction};

impl AdjacencyStack {
    /// For each cell, every node's out- or in-degree: the row or column sums of |P_c|.
    pub fn degrees(&self, direction: Direction) -> Vec<Vec<f64>> {
        let of_cell = |cell: &Cell| {
            let mut degrees = vec![0.0; self.nodes];
            for from in 0..self.nodes {
                let (columns, weights) = cell.row(from);
                for (k, &to) in columns.iter().enumerate() {
                    let node = if direction == Direction::Out { from } else { to as usize };
                    degrees[node] += weights.get(k).map_or(1.0, |weight| weight.abs());
                }
            }
            degrees
        };
        self.cells.iter().map(of_cell).collect()
    }

    /// The stack w_c P_c, for a factor w_c for each cell.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// // The weighted sum 2 P₁ − P₂.
    /// let stack = AdjacencyStack::from_edges(2, 2, [(0, 0, 1), (1, 0, 1), (1, 1, 0)])?;
    /// let sum = stack.scale_cells(&[2.0, -1.0])?.merged();
    /// assert!(sum.entries().eq([(0, 0, 1, 1.0), (0, 1, 0, -1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is not one finite factor for each cell, or an entry overflows.
    pub fn scale_cells(&self, factors: &[f64]) -> Result<Self, Error> {
        check_factors("factors of cells", self.cells(), factors)?;
        self.reweighted(|cell, _, _, weight| factors[cell] * weight).finite()
    }

    /// The stack diag(`rows`) P_c diag(`columns`): each edge times a factor of the node that it
    /// leaves and a factor of the node that it reaches.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let edge = AdjacencyStack::from_edges(2, 1, [(0, 0, 1)])?;
    /// assert_eq!(edge.scale_nodes(&[2.0, 3.0], &[5.0, 7.0])?.weight(0, 0, 1), 14.0);
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either list has not one finite factor for each node, or an entry overflows.
    pub fn scale_nodes(&self, rows: &[f64], columns: &[f64]) -> Result<Self, Error> {
        check_factors("factors of rows", self.nodes(), rows)?;
        check_factors("factors of columns", self.nodes(), columns)?;
        self.reweighted(|_, from, to, weight| weight * (rows[from] * columns[to])).finite()
    }

    /// Each row of each cell divided by the sum of its absolute values, which makes non-negative
    /// cells the transition matrices of random walks. Zero rows stay zero.
    pub fn row_normalized(&self) -> Self {
        self.map(|cell| {
            let mut matrix = cell.weighted();
            for mut row in matrix.outer_iterator_mut() {
                let total: f64 = row.data().iter().map(|weight| weight.abs()).sum();
                if total > 0.0 {
                    row.map_inplace(|weight| weight / total);
                }
            }
            Cell::Weighted(matrix)
        })
    }

    /// Each entry (i, j) divided by √(out-degree of i × in-degree of j), with that cell's
    /// [`degrees`](Self::degrees). For a symmetric cell this is D^(−½) P D^(−½), and is exactly
    /// symmetric. No cell of the result has a singular value above 1. Zero rows stay zero.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// // A star: the centre has degree 4, and each leaf degree 1.
    /// let spokes = (1..5).flat_map(|leaf| [(0, 0, leaf), (0, leaf, 0)]);
    /// let star = AdjacencyStack::from_edges(5, 1, spokes)?;
    /// assert!(star.symmetric_normalized().entries().all(|(.., weight)| weight == 0.5));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    pub fn symmetric_normalized(&self) -> Self {
        let outgoing = self.degrees(Direction::Out);
        let incoming = self.degrees(Direction::In);
        self.reweighted(|cell, from, to, weight| {
            let divisor = outgoing[cell][from].sqrt() * incoming[cell][to].sqrt();
            if divisor > 0.0 { weight / divisor } else { 0.0 }
        })
    }

    /// The same edges, with what `change` makes of each `(cell, from, to, weight)`.
    fn reweighted(&self, change: impl Fn(usize, usize, usize, f64) -> f64) -> Self {
        self.with_cells(self.matrices().enumerate().map(|(cell, mut matrix)| {
            for (from, mut row) in matrix.outer_iterator_mut().enumerate() {
                row.iter_mut().for_each(|(to, weight)| *weight = change(cell, from, to, *weight));
            }
            Cell::Weighted(matrix)
        }))
    }
}

fn check_factors(what: &'static str, count: usize, factors: &[f64]) -> Result<(), Error> {
    expect(what, count, factors.len())?;
    let index = factors.iter().position(|factor| !factor.is_finite());
    index.map_or(Ok(()), |index| Err(Error::Factor { what, index }))
}
