//! Matrix products, by faer, and the distance between two rows. All are sequential: the callers are
//! parallel over blocks.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use setkern_sparse::Block;

use super::Float;

/// Sets `out` to A B, or adds A B to it.
pub(crate) fn multiply<T: Float>(
    out: MatMut<'_, T>,
    accum: Accum,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
) {
    matmul(out, accum, a, b, T::from_f64(1.0), Par::Seq);
}

/// Sets `out` to A B. The padding of B takes part, so that the product works on whole registers.
pub(crate) fn product<T: Float>(a: &Block<T>, b: &Block<T>, out: &mut Block<T>) {
    out.reshape(a.rows(), b.columns());
    let target = MatMut::from_column_major_slice_mut(out.padded_mut(), b.stride(), a.rows());
    let padded = MatRef::from_column_major_slice(b.padded(), b.stride(), b.rows());
    multiply(target, Accum::Replace, padded, a.as_faer().transpose());
}

/// Adds A A′ to the lower triangle of `out`, diagonal included.
pub(crate) fn add_lower_products(a: &Block<f32>, out: &mut Block<f32>) {
    triangular::matmul(
        out.as_faer_mut().transpose_mut(),
        BlockStructure::TriangularUpper,
        Accum::Add,
        a.as_faer(),
        BlockStructure::Rectangular,
        a.as_faer().transpose(),
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
}

/// ‖a − b‖², from the differences themselves.
#[inline]
pub(crate) fn squared_distance<T: Float>(a: &[T], b: &[T]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let square = |x: T, y: T| (x - y) * (x - y);
    let mut sums = [T::default(); 16];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|k| sums[k] + square(a[k], b[k]));
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&x, &y)| square(x, y));
    sums.into_iter().chain(rest).map(Into::<f64>::into).sum()
}
