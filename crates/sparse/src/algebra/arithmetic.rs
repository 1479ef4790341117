//! Sums, products and powers, cell by cell.

use sprs::CsMatI;
use sprs::binop::{csmat_binop, mul_mat_same_storage};

use crate::AdjacencyStack;
use crate::error::{Error, expect};
use crate::stack::Cell;

pub(super) type Matrix = CsMatI<f64, u32>;

impl AdjacencyStack {
    /// The cell-by-cell sum P_c + Q_c.
    ///
    /// # Errors
    /// If the numbers of nodes or cells differ, or an entry overflows.
    pub fn sum(&self, other: &Self) -> Result<Self, Error> {
        expect("nodes", self.nodes, other.nodes)?;
        expect("cells", self.cells(), other.cells())?;
        let cells = self.matrices().zip(other.matrices()).map(|(p, q)| Cell::Weighted(added(p, q)));
        self.with_cells(cells).finite()
    }

    /// The cell-by-cell matrix product P_c Q_c: a step along `self`, then one along `other`.
    ///
    /// If `other` has only one cell, that serves for every c. The time is O(c n) plus the number
    /// of such walks of two steps, and the sorting of each row.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// // Nodes 0 and 1 both point to 2, so P P′ counts one common neighbour for them.
    /// let p = AdjacencyStack::from_edges(3, 1, [(0, 0, 2), (0, 1, 2)])?;
    /// assert_eq!(p.product(&p.transposed())?.weight(0, 0, 1), 1.0);
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of nodes or cells do not fit, or an entry overflows.
    pub fn product(&self, other: &Self) -> Result<Self, Error> {
        self.combined(other, |p, q| p * q)
    }

    /// The entrywise (Hadamard) product P_c ∘ Q_c. If `other` has only one cell, that serves for
    /// every c.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let p = AdjacencyStack::from_weighted_edges(2, 1, [(0, 0, 1, 3.0), (0, 1, 1, 4.0)])?;
    /// let q = AdjacencyStack::from_weighted_edges(2, 1, [(0, 0, 1, 0.5)])?;
    /// assert!(p.entrywise_product(&q)?.entries().eq([(0, 0, 1, 1.5)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of nodes or cells do not fit, or an entry overflows.
    pub fn entrywise_product(&self, other: &Self) -> Result<Self, Error> {
        self.combined(other, mul_mat_same_storage)
    }

    /// The stack of the powers P_cᵏ. It takes O(log k) products, and fails if an entry overflows.
    pub fn power(&self, k: usize) -> Result<Self, Error> {
        let raise = |mut square: Matrix| {
            let mut result = Matrix::eye(self.nodes);
            let mut left = k;
            while left > 0 && self.nodes > 0 {
                if left % 2 == 1 {
                    result = &result * &square;
                }
                left /= 2;
                if left > 0 {
                    square = &square * &square;
                }
            }
            result
        };
        let powers: Vec<_> = self.matrices().map(raise).collect();
        Self::from_matrices(self.nodes, powers.iter().map(CsMatI::view))
    }

    fn combined(
        &self,
        other: &Self,
        combine: impl Fn(&Matrix, &Matrix) -> Matrix,
    ) -> Result<Self, Error> {
        let partner = self.partner_in(other)?;
        let others = Vec::from_iter(other.matrices());
        let cells = self.matrices().enumerate().map(|(c, p)| combine(&p, &others[partner(c)]));
        self.with_cells(cells.map(Cell::Weighted)).finite()
    }
}

pub(super) fn added(p: Matrix, q: Matrix) -> Matrix {
    csmat_binop(p.view(), q.view(), |a, b| a + b)
}
