//! How the SMO solver sees a kernel, and the stock view of a Gram matrix.

use rayon::prelude::*;

use crate::error::{Error, finite_matrix, positive};

/// A symmetric kernel over the items `0..items()`. It need not be positive semi-definite.
///
/// The solver asks only for indices below `items()`. It keeps rows only once few items are still
/// active, so a kernel that is costly to evaluate should have a cache of its own.
///
/// ```
/// use setkern_eval::{Kernel, Labels, Svm};
///
/// struct Laplacian(Vec<f64>);
///
/// impl Kernel for Laplacian {
///     fn items(&self) -> usize {
///         self.0.len()
///     }
///     fn value(&self, i: usize, j: usize) -> f64 {
///         (-(self.0[i] - self.0[j]).abs()).exp()
///     }
/// }
///
/// let kernel = Laplacian(vec![0.0, 1.0, 5.0, 6.0, 5.5]);
/// let model = Svm::default().train(&kernel, &Labels::from_ids(&[0, 0, 1, 1, 1]), &[0, 1, 2, 3])?;
/// let scores = model.score(&kernel, &[4])?;
/// assert!(scores[0] < 0.0 && 0.0 < scores[1]);
/// # Ok::<(), setkern_eval::Error>(())
/// ```
pub trait Kernel: Sync {
    /// Number of items.
    fn items(&self) -> usize;

    /// The kernel between items `i` and `j`.
    fn value(&self, i: usize, j: usize) -> f64;

    /// Sets `out[k]` to `value(i, columns[k])`. The two slices are equally long.
    fn row(&self, i: usize, columns: &[usize], out: &mut [f64]) {
        for (out, &j) in out.iter_mut().zip(columns) {
            *out = self.value(i, j);
        }
    }

    /// Sets `out[k]` to the sum of `weight` × `value(i, columns[k])` over the `(i, weight)` in `rows`.
    fn weighted_rows(&self, rows: &[(usize, f64)], columns: &[usize], out: &mut [f64]) {
        row_by_row(self, rows, columns, out);
    }

    /// The SVM is trained as if every value were multiplied by this. The model's coefficients
    /// absorb the factor, so prediction takes the values as they are.
    fn scale(&self) -> f64 {
        1.0
    }
}

fn row_by_row<K: Kernel + ?Sized>(
    kernel: &K,
    rows: &[(usize, f64)],
    columns: &[usize],
    out: &mut [f64],
) {
    let mut row = vec![0.0; columns.len()];
    out.fill(0.0);
    for &(i, weight) in rows {
        kernel.row(i, columns, &mut row);
        for (out, value) in out.iter_mut().zip(&row) {
            *out += weight * value;
        }
    }
}

/// A borrowed, checked, row-major Gram matrix. Folds index into it and copy nothing.
///
/// ```
/// use setkern_eval::{Kernel, Precomputed};
///
/// assert_eq!(Precomputed::new(&[1.0, 0.5, 0.5, 1.0], 2)?.value(0, 1), 0.5);
/// assert!(Precomputed::new(&[1.0, 0.5, 0.9, 1.0], 2).is_err());
/// # Ok::<(), setkern_eval::Error>(())
/// ```
///
/// [`new`](Self::new) says what it refuses. That check takes time linear in the entries.
#[derive(Debug, Clone, Copy)]
pub struct Precomputed<'a> {
    values: &'a [f64],
    items: usize,
    scale: f64,
}

/// Mirrored entries may differ by this share of their magnitude: the error of a long `f32` sum.
const ASYMMETRY: f64 = 1e-4;
/// Side of the squares in which the matrix is compared with its transpose.
const TILE: usize = 128;

impl<'a> Precomputed<'a> {
    /// Checks that `values` is `items` × `items`, finite and symmetric.
    ///
    /// Kᵢⱼ and Kⱼᵢ may differ by 10⁻⁴ times the largest of |Kᵢⱼ|, |Kⱼᵢ| and √|Kᵢᵢ Kⱼⱼ|, which lets
    /// single-precision rounding pass.
    pub fn new(values: &'a [f64], items: usize) -> Result<Self, Error> {
        finite_matrix("the Gram matrix", values, items, items)?;
        let gram = Self { values, items, scale: 1.0 };
        let lengths: Vec<f64> = (0..items).map(|i| gram.value(i, i).abs().sqrt()).collect();
        let strips = (0..items).into_par_iter().step_by(TILE);
        strips.find_map_first(|top| gram.asymmetry(top, &lengths)).map_or(Ok(gram), Err)
    }

    /// Trains as if the matrix were multiplied by `scale`; see [`Kernel::scale`].
    pub fn with_scale(self, scale: f64) -> Result<Self, Error> {
        Ok(Self { scale: positive("the scale", scale)?, ..self })
    }

    /// Scales the mean absolute diagonal entry to 1 if it is below 0.01 or above 1,000.
    ///
    /// At the usual costs an SVM learns nothing from a tiny matrix, and converges slowly on a
    /// huge one. A diagonal of zeros is left alone.
    #[must_use]
    pub fn rescaled(self) -> Self {
        let mean: f64 = (0..self.items).map(|i| self.value(i, i).abs() / self.items as f64).sum();
        let ordinary = (1e-2..=1e3).contains(&mean) || !mean.is_normal();
        Self { scale: if ordinary { 1.0 } else { mean.recip() }, ..self }
    }

    /// An asymmetric pair in the strip of rows that starts at `top`.
    fn asymmetry(&self, top: usize, lengths: &[f64]) -> Option<Error> {
        let tile = |start: usize| start..self.items.min(start + TILE);
        for left in (top..self.items).step_by(TILE) {
            for row in tile(top) {
                for column in tile(left) {
                    let (upper, lower) = (self.value(row, column), self.value(column, row));
                    let size = || upper.abs().max(lower.abs()).max(lengths[row] * lengths[column]);
                    if upper != lower && (upper - lower).abs() > ASYMMETRY * size() {
                        return Some(Error::Asymmetric { row, column, upper, lower });
                    }
                }
            }
        }
        None
    }
}

/// Indices out of range give NaN.
impl Kernel for Precomputed<'_> {
    fn items(&self) -> usize {
        self.items
    }

    #[inline]
    fn value(&self, i: usize, j: usize) -> f64 {
        if i.max(j) < self.items { self.values[i * self.items + j] } else { f64::NAN }
    }

    fn row(&self, i: usize, columns: &[usize], out: &mut [f64]) {
        let row = self.values.chunks_exact(self.items.max(1)).nth(i).unwrap_or_default();
        for (out, &j) in out.iter_mut().zip(columns) {
            *out = row.get(j).copied().unwrap_or(f64::NAN);
        }
    }

    /// Sums whole rows, four at a time, and picks the columns once: memory then streams. The
    /// additions are those of the plain method, in its order.
    fn weighted_rows(&self, rows: &[(usize, f64)], columns: &[usize], out: &mut [f64]) {
        let n = self.items;
        if 8 * columns.len() < n || rows.iter().any(|&(i, _)| i >= n) {
            return row_by_row(self, rows, columns, out);
        }
        let mut sums = vec![0.0; n];
        let (fours, rest) = rows.as_chunks::<4>();
        for four in fours {
            let [(a, wa), (b, wb), (c, wc), (d, wd)] =
                four.map(|(i, weight)| (&self.values[i * n..][..n], weight));
            for ((((sum, a), b), c), d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum = *sum + wa * a + wb * b + wc * c + wd * d;
            }
        }
        for &(i, weight) in rest {
            for (sum, value) in sums.iter_mut().zip(&self.values[i * n..]) {
                *sum += weight * value;
            }
        }
        for (out, &j) in out.iter_mut().zip(columns) {
            *out = sums.get(j).copied().unwrap_or(f64::NAN);
        }
    }

    fn scale(&self) -> f64 {
        self.scale
    }
}
