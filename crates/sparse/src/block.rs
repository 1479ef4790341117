//! Dense matrices laid out for SIMD.

use std::ops::{Index, IndexMut};

use crate::Real;
use crate::lanes::{LANES, Line};

/// A dense row-major matrix whose rows start on a cache line and are padded to 16 values.
///
/// The padding is zero in a new block. Products ignore it in their input and zero it in their
/// output.
///
/// ```
/// use setkern_sparse::Block;
///
/// let mut block = Block::from_fn(2, 3, |i, j| (10 * i + j) as f32);
/// block[(1, 0)] = -1.0;
/// assert_eq!(block.row(1), [-1.0, 11.0, 12.0]);
/// assert_eq!(block.transposed().row(2), [2.0, 12.0]);
/// assert_eq!(block.stride(), 16);
/// ```
///
/// # Panics
/// Like a slice, it panics on an index that is out of range.
///
/// # Cost
/// It holds `rows` × [`stride`](Self::stride) values, so a narrow block takes as much memory as
/// one of 16 columns.
#[derive(Debug, Default)]
pub struct Block<T> {
    storage: Vec<T>,
    start: usize,
    rows: usize,
    columns: usize,
}

impl<T: Real> Block<T> {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut block = Self::default();
        block.reshape(rows, columns);
        block
    }

    /// The matrix whose entry (i, j) is `entry(i, j)`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut block = Self::zeros(rows, columns);
        for i in 0..rows {
            for (j, value) in block.row_mut(i).iter_mut().enumerate() {
                *value = entry(i, j);
            }
        }
        block
    }

    /// Changes the shape, reusing the allocation where it can. The entries and the padding are
    /// left with arbitrary values.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        let needed = rows * self.stride() + LANES;
        if self.storage.len() < needed {
            // Freed first, so that two large buffers never coexist.
            self.storage = Vec::new();
            self.storage = vec![T::default(); needed];
            self.start = self.storage.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>();
        }
    }

    /// Number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Length of a row with its padding.
    #[inline]
    pub fn stride(&self) -> usize {
        self.columns.next_multiple_of(LANES)
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, i: usize) -> &[T] {
        &self.padded_row(i)[..self.columns]
    }

    /// One row, to change. Panics if there is no such row.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [T] {
        let columns = self.columns;
        &mut self.padded_row_mut(i)[..columns]
    }

    /// One row with its padding. Panics if there is no such row.
    #[inline]
    pub fn padded_row(&self, i: usize) -> &[T] {
        &self.padded()[i * self.stride()..][..self.stride()]
    }

    /// One row with its padding, to change. Panics if there is no such row.
    #[inline]
    pub fn padded_row_mut(&mut self, i: usize) -> &mut [T] {
        let stride = self.stride();
        &mut self.padded_mut()[i * stride..][..stride]
    }

    /// All rows with their padding.
    #[inline]
    pub fn padded(&self) -> &[T] {
        &self.storage[self.start..][..self.rows * self.stride()]
    }

    /// All rows with their padding, to change.
    #[inline]
    pub fn padded_mut(&mut self) -> &mut [T] {
        let len = self.rows * self.stride();
        &mut self.storage[self.start..][..len]
    }

    /// The entries, row after row.
    pub fn entries(&self) -> impl Iterator<Item = T> + '_ {
        (0..self.rows).flat_map(|i| self.row(i).iter().copied())
    }

    /// The transposed matrix.
    pub fn transposed(&self) -> Self {
        let mut out = Self::zeros(self.columns, self.rows);
        let (stride, target) = (out.stride(), out.padded_mut());
        for i in 0..self.rows {
            for (row, &value) in target.chunks_exact_mut(stride).zip(self.row(i)) {
                row[i] = value;
            }
        }
        out
    }

    #[inline]
    pub(crate) fn lines(&self) -> &[Line<T>] {
        self.padded().as_chunks().0
    }

    #[inline]
    pub(crate) fn lines_mut(&mut self) -> &mut [Line<T>] {
        self.padded_mut().as_chunks_mut().0
    }
}

impl<T: Real> Clone for Block<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.reshape(source.rows, source.columns);
        self.padded_mut().copy_from_slice(source.padded());
    }
}

impl<T: Real> PartialEq for Block<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
            && self.entries().eq(other.entries())
    }
}

impl<T: Real> Index<(usize, usize)> for Block<T> {
    type Output = T;

    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.row(i)[j]
    }
}

impl<T: Real> IndexMut<(usize, usize)> for Block<T> {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.row_mut(i)[j]
    }
}
