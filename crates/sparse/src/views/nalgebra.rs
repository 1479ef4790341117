//! Blocks and nalgebra's matrices.
//!
//! nalgebra can describe a view whose columns are not contiguous, but the products of version 0.35
//! run past the end of one. So the views here are of the transpose, whose columns are our rows.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dim, Dyn, Matrix, RawStorage, U1};

use crate::{Block, Real};

/// With the feature `nalgebra`.
impl<T: Real> Block<T> {
    /// The *transpose* of the block as a nalgebra view. Nothing is copied: a block is stored by
    /// rows, and nalgebra's matrices by columns.
    ///
    /// ```
    /// use setkern_sparse::Block;
    ///
    /// let block = Block::from_fn(2, 3, |i, j| (10 * i + j) as f64);
    /// assert_eq!(block.as_nalgebra_transposed()[(2, 1)], 12.0);
    /// assert_eq!(block.to_nalgebra()[(1, 2)], 12.0);
    /// assert_eq!(Block::from_nalgebra(&block.to_nalgebra()), block);
    /// ```
    pub fn as_nalgebra_transposed(&self) -> DMatrixView<'_, T> {
        let (rows, columns) = (Dyn(self.rows()), Dyn(self.columns()));
        DMatrixView::from_slice_with_strides_generic(
            self.padded(),
            columns,
            rows,
            U1,
            Dyn(self.stride()),
        )
    }

    /// The *transpose* of the block as a nalgebra view that can be written to.
    pub fn as_nalgebra_transposed_mut(&mut self) -> DMatrixViewMut<'_, T> {
        let (rows, columns) = (Dyn(self.rows()), Dyn(self.columns()));
        let stride = Dyn(self.stride());
        DMatrixViewMut::from_slice_with_strides_generic(
            self.padded_mut(),
            columns,
            rows,
            U1,
            stride,
        )
    }

    /// A copy of the block as a nalgebra matrix of the same shape.
    pub fn to_nalgebra(&self) -> DMatrix<T> {
        DMatrix::from_fn(self.rows(), self.columns(), |i, j| self[(i, j)])
    }

    /// A copy of any nalgebra matrix or view. It must be a copy, because a block aligns and pads
    /// its rows.
    pub fn from_nalgebra<R: Dim, C: Dim>(
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    ) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
    }
}
