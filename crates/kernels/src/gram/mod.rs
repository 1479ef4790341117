//! Gram matrices.

mod assembly;
mod batch;
mod brownian;
mod centring;
mod job;
mod queue;
mod spectrum;
mod tile;
mod timing;

use std::ops::Index;

use serde::{Deserialize, Serialize};

pub use assembly::Assembly;
pub(crate) use batch::{Batched, batched_matrices};
pub(crate) use job::Job;
pub use spectrum::{Definiteness, Repair, Repaired, Verdict};
pub use tile::{Pairs, Tile, TileStore};
pub use timing::seconds_per_pair;

use crate::error::{Error, Result, expect, within};

/// Asymmetry up to this fraction of the largest entry is taken for rounding, in `f32` too.
const ROUNDING: f64 = 1e-5;

/// How a Gram matrix is normalised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GramNorm {
    /// K(S, T) / √(K(S, S) K(T, T)). A set whose own value is 0 has 1 with another such set and 0
    /// with the rest.
    #[default]
    Cosine,
    /// K as it is.
    None,
    /// A correlation that, unlike the cosine, keeps the size of a set: see [`Gram::brownian`].
    Brownian,
    /// The cosine about the centroid of the fitted sets: see [`Gram::centred_on`].
    Centred,
    /// [`Cosine`](Self::Cosine) and then [`Centred`](Self::Centred), so that large sets do not
    /// decide where the centroid lies.
    CosineCentred,
}

pub(crate) fn cosine(value: f64, own: f64, other: f64) -> f64 {
    match (own > 0.0, other > 0.0) {
        (true, true) if value == own && own == other => 1.0,
        (true, true) => value / (own.sqrt() * other.sqrt()),
        (false, false) => 1.0,
        _ => 0.0,
    }
}

/// Kernel values between sets, row-major, with each set's value with itself.
///
/// A [`FittedKernel`](crate::FittedKernel) computes one, and [`from_square`](Self::from_square)
/// takes one from elsewhere.
///
/// ```
/// use setkern_kernels::{Gram, Repair};
///
/// let gram = Gram::from_square(2, vec![4.0, 3.0, 3.0, 9.0])?.normalized();
/// assert!((gram[(0, 1)] - 0.5).abs() < 1e-12);
///
/// // These values are no inner products: the eigenvalues are 3 and −1.
/// let indefinite = Gram::from_square(2, vec![1.0, 2.0, 2.0, 1.0])?;
/// assert_eq!(indefinite.definiteness()?.negative_eigenvalues, 1);
/// assert!((indefinite.repaired(Repair::Clip)?.gram()[(0, 1)] - 1.5).abs() < 1e-9);
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// # Errors
/// A matrix from elsewhere is refused if its length does not fit its shape, an entry is not
/// finite, or a square one is not symmetric. Sums and products refuse matrices of two shapes.
///
/// # Cost
/// An entry takes 8 bytes. Normalising, sums and products take time linear in the entries, and
/// whatever needs eigenvalues takes O(n³).
#[derive(Debug, Clone, PartialEq)]
pub struct Gram {
    values: Vec<f64>,
    own_rows: Vec<f64>,
    own_columns: Vec<f64>,
}

impl Gram {
    /// An n × n matrix from elsewhere. It must be finite and symmetric; rounding noise is averaged
    /// away.
    pub fn from_square(n: usize, mut values: Vec<f64>) -> Result<Self> {
        check_entries(&values, n, n)?;
        check_symmetry(&values, n)?;
        for (row, column) in below_diagonal(n) {
            values[row * n + column] = values[row * n + column].midpoint(values[column * n + row]);
        }
        Ok(Self::mirrored(n, values))
    }

    /// The symmetric n × n matrix with the lower triangle of `values`.
    pub fn from_lower(n: usize, values: Vec<f64>) -> Result<Self> {
        expect("entries", n.saturating_mul(n), values.len())?;
        let gram = Self::mirrored(n, values);
        check_entries(&gram.values, n, n)?;
        Ok(gram)
    }

    /// A rectangular matrix, with the own values of the sets of its rows and of its columns.
    pub fn from_rectangle(
        values: Vec<f64>,
        own_rows: Vec<f64>,
        own_columns: Vec<f64>,
    ) -> Result<Self> {
        check_entries(&values, own_rows.len(), own_columns.len())?;
        Ok(Self { values, own_rows, own_columns })
    }

    fn mirrored(n: usize, mut values: Vec<f64>) -> Self {
        below_diagonal(n)
            .for_each(|(row, column)| values[column * n + row] = values[row * n + column]);
        let own: Vec<f64> = (0..n).map(|i| values[i * n + i]).collect();
        Self { values, own_rows: own.clone(), own_columns: own }
    }

    /// Number of rows.
    pub fn rows(&self) -> usize {
        self.own_rows.len()
    }

    /// Number of columns.
    pub fn columns(&self) -> usize {
        self.own_columns.len()
    }

    /// One row. Panics if there is no such row.
    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[i * self.columns()..][..self.columns()]
    }

    /// All entries, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The value of each row's set with itself: the diagonal, if the matrix is square.
    pub fn own_values(&self) -> &[f64] {
        &self.own_rows
    }

    /// From a sample of the rows of a square matrix: the share of sets whose cosine with every
    /// other is below 0.01, and the least cosine. `None` with fewer than three non-empty sets.
    #[doc(hidden)]
    pub fn contrast(&self) -> Option<(f64, f64)> {
        let n = Some(self.rows()).filter(|&n| n == self.columns())?;
        let lengths = Vec::from_iter(self.own_rows.iter().map(|own| own.sqrt()));
        let (mut lonely, mut count) = (0, 0);
        let mut least = f64::INFINITY;
        for i in (0..n).step_by(n / 256 + 1).filter(|&i| lengths[i] > 0.0) {
            let others = (0..n).filter(|&j| j != i && lengths[j] > 0.0);
            let cosines = others.map(|j| self[(i, j)].abs() / lengths[i] / lengths[j]);
            lonely += u32::from(cosines.clone().all(|cosine| cosine < 0.01));
            least = cosines.fold(least, f64::min);
            count += 1;
        }
        (count > 2).then(|| (f64::from(lonely) / f64::from(count), least))
    }

    /// The matrix under [`GramNorm::Cosine`].
    #[must_use]
    pub fn normalized(mut self) -> Self {
        for (row, &own) in self.values.chunks_mut(self.own_columns.len().max(1)).zip(&self.own_rows)
        {
            row.iter_mut()
                .zip(&self.own_columns)
                .for_each(|(value, &other)| *value = cosine(*value, own, other));
        }
        self.own_rows.fill(1.0);
        self.own_columns.fill(1.0);
        self
    }

    /// The matrix under `norm`. See [`centred`](Self::centred) for what centring does to a rectangle.
    #[must_use]
    pub fn with_norm(self, norm: GramNorm) -> Self {
        match norm {
            GramNorm::Cosine => self.normalized(),
            GramNorm::None => self,
            GramNorm::Brownian => self.brownian(),
            GramNorm::Centred => self.centred(),
            GramNorm::CosineCentred => self.normalized().centred(),
        }
    }

    /// The entries at the given rows and columns. Panics on an index out of range.
    #[must_use]
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self {
            values: rows.iter().flat_map(|&i| columns.iter().map(move |&j| self[(i, j)])).collect(),
            own_rows: rows.iter().map(|&i| self.own_rows[i]).collect(),
            own_columns: columns.iter().map(|&j| self.own_columns[j]).collect(),
        }
    }

    /// The kernel times a non-negative weight.
    pub fn scaled(mut self, weight: f64) -> Result<Self> {
        within("weight", weight, 0.0, f64::MAX)?;
        self.all_mut().for_each(|value| *value *= weight);
        Ok(self)
    }

    /// Every entry to a whole power, which keeps a kernel positive semidefinite.
    #[must_use]
    pub fn powered(mut self, power: u8) -> Self {
        self.all_mut().for_each(|value| *value = value.powi(power.into()));
        self
    }

    /// The sum of two kernels on the same sets, which may have been described differently.
    pub fn plus(self, other: &Self) -> Result<Self> {
        self.zip_with(other, |a, b| a + b)
    }

    /// The entry-by-entry product of two kernels on the same sets.
    pub fn times(self, other: &Self) -> Result<Self> {
        self.zip_with(other, |a, b| a * b)
    }

    fn zip_with(mut self, other: &Self, join: impl Fn(f64, f64) -> f64) -> Result<Self> {
        expect("rows", self.rows(), other.rows())?;
        expect("columns", self.columns(), other.columns())?;
        let others = other.values.iter().chain(&other.own_rows).chain(&other.own_columns);
        self.all_mut().zip(others).for_each(|(a, &b)| *a = join(*a, b));
        Ok(self)
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.values.iter_mut().chain(&mut self.own_rows).chain(&mut self.own_columns)
    }
}

fn check_entries(values: &[f64], rows: usize, columns: usize) -> Result<()> {
    expect("entries", rows.saturating_mul(columns), values.len())?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => {
            Err(Error::NotFinite { row: at / columns, column: at % columns, value: values[at] })
        }
        None => Ok(()),
    }
}

fn check_symmetry(values: &[f64], n: usize) -> Result<()> {
    let tolerance = ROUNDING * values.iter().fold(0.0, |largest, v| v.abs().max(largest));
    below_diagonal(n).try_for_each(|(row, column)| {
        let (value, mirror) = (values[row * n + column], values[column * n + row]);
        if (value - mirror).abs() > tolerance {
            return Err(Error::Asymmetric { row, column, value, mirror });
        }
        Ok(())
    })
}

/// The positions below the diagonal, in narrow bands so that their mirror images stay in cache.
fn below_diagonal(n: usize) -> impl Iterator<Item = (usize, usize)> {
    const BAND: usize = 32;
    let band = move |first: usize| {
        (first..n)
            .flat_map(move |row| (first..row.min(first + BAND)).map(move |column| (row, column)))
    };
    (0..n).step_by(BAND).flat_map(band)
}

impl Index<(usize, usize)> for Gram {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.row(i)[j]
    }
}

impl AsRef<[f64]> for Gram {
    fn as_ref(&self) -> &[f64] {
        &self.values
    }
}
