//! Blocks and faer's matrices.

use faer::{MatMut, MatRef};

use crate::{Block, Real};

/// With the feature `faer`.
impl<T: Real> Block<T> {
    /// The block as a faer view, without its padding. Nothing is copied.
    ///
    /// ```
    /// use setkern_sparse::Block;
    ///
    /// let features = Block::from_fn(2, 3, |i, j| (i + j) as f64);
    /// let gram = features.as_faer() * features.as_faer().transpose();
    /// assert_eq!(Block::from_faer(gram.as_ref()).row(1), [8.0, 14.0]);
    /// ```
    #[inline]
    pub fn as_faer(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(self.padded(), self.rows(), self.stride())
            .subcols(0, self.columns())
    }

    /// The block as a faer view that can be written to, so that faer can put a result straight
    /// into it.
    #[inline]
    pub fn as_faer_mut(&mut self) -> MatMut<'_, T> {
        let (rows, columns) = (self.rows(), self.columns());
        let stride = self.stride();
        MatMut::from_row_major_slice_mut(self.padded_mut(), rows, stride).subcols_mut(0, columns)
    }

    /// A copy of any faer view. It must be a copy, because a block aligns and pads its rows.
    pub fn from_faer(matrix: MatRef<'_, T>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
    }
}
