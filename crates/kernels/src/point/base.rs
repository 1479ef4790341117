//! The base kernels K⁰.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use super::{DescriptorNorm, Operand};
use crate::Descriptors;
use crate::error::{Error, Result};
use crate::simd::Float;

/// A user's own kernel between two normalised descriptors. Closures implement it.
///
/// It must be symmetric, and the set kernels are positive semidefinite only if it is.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Base, DescriptorNorm, FittedKernel, SetKernel, Sum};
///
/// let smaller = Base::custom(|f: &[f64], g: &[f64]| f[0].min(g[0]));
/// let kernel = Sum::builder().base(smaller).descriptor_norm(DescriptorNorm::None).build()?;
/// let sets = [Constellation::new(vec![Keypoint::new(0.0, 0.0); 2], vec![1.0, 5.0], 1)?];
/// assert_eq!(kernel.fit(&sets)?.own_values(&sets)?, [1.0 + 1.0 + 1.0 + 5.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It is called for each pair of points, one at a time, so it is slower than the stock kernels.
pub trait BaseKernel: Send + Sync {
    /// The value for descriptors `f` and `g`, of equal length.
    fn value(&self, f: &[f64], g: &[f64]) -> f64;
}

impl<F: Fn(&[f64], &[f64]) -> f64 + Send + Sync> BaseKernel for F {
    fn value(&self, f: &[f64], g: &[f64]) -> f64 {
        self(f, g)
    }
}

impl fmt::Debug for dyn BaseKernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("BaseKernel")
    }
}

/// The kernel K⁰ between two descriptors f and g.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Base {
    /// ⟨f, g⟩.
    Linear,
    /// (⟨f, g⟩ + 1)².
    Poly,
    /// exp(−D/β).
    Gaussian,
    /// exp(−(1 − correlation)/β). A constant descriptor has correlation 0 with any other.
    Ncc,
    /// Histogram intersection Σ min(a, b), of the L1-normalised raw descriptors.
    Hi,
    /// Σ 2ab/(a + b), of the L1-normalised raw descriptors. That is the paper's 1 − ½χ² on unit
    /// histograms, and stays positive semidefinite when a descriptor is zero.
    Chi2,
    /// A user's own; see [`Base::custom`]. A kernel that holds one cannot be serialised.
    #[serde(skip)]
    Custom(Arc<dyn BaseKernel>),
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Custom(a), Self::Custom(b)) => Arc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Base {
    /// Wraps a user's own base kernel.
    pub fn custom(kernel: impl BaseKernel + 'static) -> Self {
        Self::Custom(Arc::new(kernel))
    }

    /// Whether K⁰ depends on β.
    pub fn uses_beta(&self) -> bool {
        matches!(self, Self::Gaussian | Self::Ncc)
    }

    pub(super) fn follows_from_inner_product(&self) -> bool {
        matches!(self, Self::Linear | Self::Poly | Self::Gaussian)
    }

    /// Refuses descriptors that this kernel is not defined on.
    pub(crate) fn check(&self, set: Descriptors<'_>) -> Result<()> {
        if matches!(self, Self::Hi | Self::Chi2)
            && let Some(point) = set.rows().position(|row| row.iter().any(|&v| v < 0.0))
        {
            let cause = "has a negative value, but the hi and chi2 bases compare histograms; choose another base";
            return Err(Error::Descriptor { point, cause });
        }
        Ok(())
    }

    /// The descriptors as this kernel reads them, if not simply normalised.
    pub(super) fn operand<T: Float>(
        &self,
        set: Descriptors<'_>,
        norm: DescriptorNorm,
    ) -> Result<Option<Operand<T>>> {
        match self {
            Self::Hi | Self::Chi2 => {
                self.check(set)?;
                let mut rows = DescriptorNorm::L1.block::<T>(set)?;
                if *self == Self::Chi2 {
                    for i in 0..set.len() {
                        rows.row_mut(i)
                            .iter_mut()
                            .for_each(|v| *v = T::from_f64(1.0 / (*v).into().abs()));
                    }
                }
                Ok(Some(Operand::with_squares(rows, Vec::new())))
            }
            // Centred and of length √½, so that ½ + ½ − 2⟨f, g⟩ is 1 − correlation.
            Self::Ncc => {
                let normalized = norm.block::<f64>(set)?;
                let mut rows = Block::zeros(set.len(), set.dim());
                for i in 0..set.len() {
                    let row = normalized.row(i);
                    if row.iter().any(|&v| v != row[0]) {
                        let mean = row.iter().sum::<f64>() / row.len() as f64;
                        let length =
                            (2.0 * row.iter().map(|v| (v - mean).powi(2)).sum::<f64>()).sqrt();
                        rows.row_mut(i)
                            .iter_mut()
                            .zip(row)
                            .for_each(|(out, v)| *out = T::from_f64((v - mean) / length));
                    }
                }
                Ok(Some(Operand::with_squares(rows, vec![0.5; set.len()])))
            }
            _ => Ok(None),
        }
    }
}

pub(super) fn custom_block<T: Float>(
    kernel: &dyn BaseKernel,
    f: &Block<T>,
    g: &Block<T>,
    out: &mut Block<T>,
) -> Result<()> {
    let widen = |block: &Block<T>| {
        Block::<f64>::from_fn(block.rows(), block.columns(), |i, k| block[(i, k)].into())
    };
    let (f, g) = (widen(f), widen(g));
    *out = Block::from_fn(f.rows(), g.rows(), |i, j| T::from_f64(kernel.value(f.row(i), g.row(j))));
    if out.entries().all(|value| value.into().is_finite()) {
        Ok(())
    } else {
        Err(Error::Unsupported("the custom base kernel returned a value that is not finite"))
    }
}
