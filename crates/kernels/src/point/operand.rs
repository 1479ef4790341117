//! A matrix of descriptors as either factor of a product, and the distances between two of them.

use std::sync::OnceLock;

use setkern_sparse::Block;

use super::Distance;
use crate::simd::{self, Float};

/// Below this fraction of ‖f‖² + ‖g‖², a squared distance from a product has lost too many digits.
const CANCELLED: f64 = 1e-2;
/// Up to this (‖f‖² + ‖g‖²)/β, that loss moves exp(−D/β) by less than 2 · 10⁻⁵.
const HARMLESS: f64 = 100.0;
/// Beyond this one it nears 10⁻⁴ of exp(−D/β) however large D is, and so matters until that
/// underflows, at D/β = `UNDERFLOW`.
const HARMFUL: f64 = 250.0;
const UNDERFLOW: f64 = 80.0;

#[derive(Debug)]
pub(crate) struct Operand<T> {
    pub(crate) rows: Block<T>,
    /// Squared norms, padded with infinity.
    pub(crate) squares: Vec<T>,
    largest: f64,
    columns: OnceLock<Block<T>>,
}

impl<T: Float> Operand<T> {
    pub(crate) fn new(rows: Block<T>) -> Self {
        let origin = vec![T::default(); rows.columns()];
        let squares =
            (0..rows.rows()).map(|i| simd::squared_distance(rows.row(i), &origin)).collect();
        Self::with_squares(rows, squares)
    }

    pub(crate) fn with_squares(rows: Block<T>, mut squares: Vec<f64>) -> Self {
        let largest = squares.iter().copied().fold(0.0, f64::max);
        squares.resize(rows.rows().next_multiple_of(16), f64::INFINITY);
        Self {
            rows,
            squares: squares.into_iter().map(T::from_f64).collect(),
            largest,
            columns: OnceLock::new(),
        }
    }

    pub(crate) fn columns(&self) -> &Block<T> {
        self.columns.get_or_init(|| self.rows.transposed())
    }

    pub(crate) fn inner_products(&self, other: &Self, out: &mut Block<T>) {
        if self.rows.rows() == 0 || other.rows.rows() == 0 {
            out.reshape(self.rows.rows(), other.rows.rows());
        } else {
            simd::product(&self.rows, other.columns(), out);
        }
    }

    /// Small distances are recomputed from the descriptors where their error would show: under a
    /// square root, or divided by a small β.
    pub(crate) fn distances_from_inner_products(
        &self,
        other: &Self,
        distance: Distance,
        beta: f64,
        block: &mut Block<T>,
    ) {
        simd::squared_distances(block, &self.squares, &other.squares);
        let steepness = (self.largest + other.largest) / beta;
        if distance == Distance::Euclidean || steepness > HARMLESS {
            let harmful = distance == Distance::Squared && steepness > HARMFUL;
            let least = if harmful { UNDERFLOW * beta } else { 0.0 };
            for i in 0..block.rows() {
                let cancelled = CANCELLED * (self.squares[i].into() + other.largest);
                let limit = T::from_f64(cancelled.max(least));
                let row = block.row_mut(i);
                // Not `any`: without an early exit the scan is vectorised.
                if row.iter().fold(false, |found, &d| found | (d < limit)) {
                    for (j, d) in row.iter_mut().enumerate().filter(|(_, d)| **d < limit) {
                        *d = T::from_f64(simd::squared_distance(
                            self.rows.row(i),
                            other.rows.row(j),
                        ));
                    }
                }
            }
        }
        if distance == Distance::Euclidean {
            simd::square_roots(block);
        }
    }
}
