//! Definiteness of a Gram matrix, and repairs for an indefinite one.
//!
//! Both go by eigenvalues. Cholesky's factorisation, pivoted or not, cannot tell a semidefinite
//! matrix from an indefinite one.

use std::fmt;

use faer::{Mat, MatRef, Side};
use serde::{Deserialize, Serialize};

use super::{Gram, check_entries, check_symmetry};
use crate::error::{Error, Result, expect, within};

const NO_CONVERGENCE: Error = Error::Unsupported("the eigenvalue iteration did not converge");

/// The sign of a matrix's smallest eigenvalue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Positive.
    PositiveDefinite,
    /// Zero, within the tolerance.
    PositiveSemidefinite,
    /// Negative.
    Indefinite,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::PositiveDefinite => "positive-definite",
            Self::PositiveSemidefinite => "positive-semidefinite",
            Self::Indefinite => "indefinite",
        })
    }
}

/// What the eigenvalues of a Gram matrix say.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Definiteness {
    /// The sign of the smallest.
    pub verdict: Verdict,
    /// The smallest.
    pub min_eigenvalue: f64,
    /// The largest.
    pub max_eigenvalue: f64,
    /// How many are not zero.
    pub rank: usize,
    /// How many are negative.
    pub negative_eigenvalues: usize,
    /// The magnitude up to which an eigenvalue counted as zero.
    pub tolerance: f64,
}

impl Definiteness {
    /// Whether all eigenvalues are positive.
    pub fn is_positive_definite(&self) -> bool {
        self.verdict == Verdict::PositiveDefinite
    }

    /// Whether none is negative.
    pub fn is_positive_semidefinite(&self) -> bool {
        self.verdict != Verdict::Indefinite
    }
}

/// How to make an indefinite training matrix positive semidefinite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Repair {
    /// Set the negative eigenvalues to zero, and project new rows the same way.
    Clip,
    /// Add the smallest eigenvalue's magnitude to the diagonal. New rows stay as they are.
    Shift,
}

/// A repaired training matrix, and the map that makes other sets' rows agree with it.
#[derive(Debug, Clone)]
pub struct Repaired {
    gram: Gram,
    /// The eigenvectors that were clipped.
    removed: Mat<f64>,
}

impl Repaired {
    /// The positive semidefinite matrix.
    pub fn gram(&self) -> &Gram {
        &self.gram
    }

    /// Adapts a row of kernel values against the training sets. The map is linear and symmetric,
    /// so it may be applied to an SVM's coefficients instead.
    pub fn adapt(&self, row: &mut [f64]) -> Result<()> {
        expect("columns", self.gram.rows(), row.len())?;
        for vector in (0..self.removed.ncols()).map(|k| self.removed.col_as_slice(k)) {
            let along: f64 = row.iter().zip(vector).map(|(a, b)| a * b).sum();
            row.iter_mut().zip(vector).for_each(|(a, b)| *a -= along * b);
        }
        Ok(())
    }
}

impl Gram {
    /// The verdict, with eigenvalues up to 10⁻⁶ of the largest counted as zero. O(n³) time.
    ///
    /// A matrix that is not square, finite and symmetric is refused, as it is by
    /// [`eigenvalues`](Self::eigenvalues) and [`repaired`](Self::repaired).
    pub fn definiteness(&self) -> Result<Definiteness> {
        self.definiteness_within(1e-6)
    }

    /// The verdict, with eigenvalues up to `relative` times the largest magnitude counted as zero.
    pub fn definiteness_within(&self, relative: f64) -> Result<Definiteness> {
        within("tolerance", relative, 0.0, 1.0)?;
        let eigenvalues = self.eigenvalues()?;
        let (min_eigenvalue, max_eigenvalue) = (eigenvalues[0], eigenvalues[eigenvalues.len() - 1]);
        let tolerance = relative * max_eigenvalue.max(-min_eigenvalue);
        let verdict = match min_eigenvalue {
            least if least > tolerance => Verdict::PositiveDefinite,
            least if least >= -tolerance => Verdict::PositiveSemidefinite,
            _ => Verdict::Indefinite,
        };
        let rank = eigenvalues.iter().filter(|value| value.abs() > tolerance).count();
        let negative_eigenvalues = eigenvalues.iter().filter(|&&value| value < -tolerance).count();
        Ok(Definiteness {
            verdict,
            min_eigenvalue,
            max_eigenvalue,
            rank,
            negative_eigenvalues,
            tolerance,
        })
    }

    /// The eigenvalues of a symmetric matrix, in increasing order.
    pub fn eigenvalues(&self) -> Result<Vec<f64>> {
        let (matrix, scale) = self.at_unit_scale()?;
        let eigenvalues =
            matrix.self_adjoint_eigenvalues(Side::Lower).map_err(|_| NO_CONVERGENCE)?;
        Ok(eigenvalues.into_iter().map(|value| value * scale).collect())
    }

    /// Repairs a symmetric training matrix. To keep an evaluation honest, repair the training part
    /// alone and [`adapt`](Repaired::adapt) the test rows.
    pub fn repaired(&self, repair: Repair) -> Result<Repaired> {
        let n = self.rows();
        let mut values = self.values.clone();
        let removed = match repair {
            Repair::Shift => {
                let shift = -self.eigenvalues()?[0].min(0.0);
                values.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal += shift);
                Mat::zeros(n, 0)
            }
            Repair::Clip => {
                let (matrix, scale) = self.at_unit_scale()?;
                let eigen = matrix.self_adjoint_eigen(Side::Lower).map_err(|_| NO_CONVERGENCE)?;
                let negative = (0..n).take_while(|&k| eigen.S()[k] < 0.0).count();
                let vectors = eigen.U().subcols(0, negative);
                let lifted =
                    Mat::from_fn(n, negative, |i, k| -vectors[(i, k)] * eigen.S()[k] * scale);
                let target = faer::MatMut::from_row_major_slice_mut(&mut values, n, n);
                crate::simd::multiply(
                    target,
                    faer::Accum::Add,
                    lifted.as_ref(),
                    vectors.transpose(),
                );
                vectors.to_owned()
            }
        };
        Ok(Repaired { gram: Self::mirrored(n, values), removed })
    }

    /// The matrix over its largest entry, and that entry: squares then neither over- nor underflow.
    fn at_unit_scale(&self) -> Result<(Mat<f64>, f64)> {
        let n = self.rows();
        expect("columns in a square matrix", n, self.columns())?;
        if n == 0 {
            return Err(Error::Unsupported("an empty matrix has no eigenvalues"));
        }
        check_entries(&self.values, n, n)?;
        check_symmetry(&self.values, n)?;
        let matrix = MatRef::from_column_major_slice(&self.values, n, n);
        let scale = matrix.norm_max().max(f64::MIN_POSITIVE);
        Ok((Mat::from_fn(n, n, |i, j| matrix[(i, j)] / scale), scale))
    }
}
