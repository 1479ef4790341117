//! Points as explicit vectors.
//!
//! With a linear K⁰, the squared distance and one iteration, the context-dependent kernel is
//! exactly exp(−‖z − z′‖²) for z = [f/√β, √(α/2β) ψ]. Here ψ is the unit vector of the sums of the
//! neighbours' f in each cell, under P and under P′, with one more coordinate that is 1 when those
//! sums are all zero. The Gaussian kernel has z = f/√β.

use serde::{Deserialize, Serialize};
use setkern_geometry::Partition;
use setkern_sparse::{Block, Direction};

use crate::builder::Settings;
use crate::error::{Error, Result};
use crate::{Base, DescriptorNorm, Distance, PointSet, simd};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Lift {
    norm: DescriptorNorm,
    beta: f64,
    /// α and the partition.
    context: Option<(f64, Partition)>,
}

impl Lift {
    pub(super) fn of_cdk(settings: &Settings) -> Result<Self> {
        if settings.base != Base::Linear || settings.iterations() != 1 {
            return Err(Error::Unsupported(
                "landmarks approximate cdk only with the linear base and one iteration",
            ));
        }
        Self::new(settings, Some((settings.alpha, settings.partition)))
    }

    pub(super) fn of_sum(settings: &Settings) -> Result<Self> {
        if settings.base != Base::Gaussian {
            return Err(Error::Unsupported(
                "landmarks approximate sum only with the gaussian base",
            ));
        }
        Self::new(settings, None)
    }

    fn new(settings: &Settings, context: Option<(f64, Partition)>) -> Result<Self> {
        if settings.distance != Distance::Squared {
            return Err(Error::Unsupported("landmarks need the squared distance"));
        }
        if settings.codebook.is_some() {
            return Err(Error::Unsupported(
                "landmarks and a codebook are two approximations; choose one",
            ));
        }
        Ok(Self { norm: settings.norm, beta: settings.beta, context })
    }

    /// Sets the rows of `out` to the z of the points of `set`.
    pub(super) fn apply(&self, set: &impl PointSet, out: &mut Block<f32>) -> Result<()> {
        let f = self.norm.block::<f32>(set.descriptors())?;
        let (n, dim) = (f.rows(), f.columns());
        out.reshape(n, dim);
        if let Some((alpha, partition)) = &self.context {
            let (stack, mut sums) = (set.adjacency(partition)?, Block::default());
            let last = (1 + 2 * stack.cells()) * dim;
            out.reshape(n, last + 1);
            for term in 0..2 * stack.cells() {
                stack.multiply(
                    term / 2,
                    [Direction::Out, Direction::In][term % 2],
                    &f,
                    &mut sums,
                )?;
                (0..n).for_each(|x| {
                    out.row_mut(x)[(1 + term) * dim..][..dim].copy_from_slice(sums.row(x))
                });
            }
            let (weight, origin) = ((alpha / (2.0 * self.beta)).sqrt(), vec![0.0; last - dim]);
            for x in 0..n {
                let row = out.row_mut(x);
                let length = simd::squared_distance(&row[dim..last], &origin).sqrt();
                let (scale, flag) = if length > 1e-15 {
                    ((weight / length) as f32, 0.0)
                } else {
                    (0.0, weight as f32)
                };
                row[dim..last].iter_mut().for_each(|v| *v *= scale);
                row[last] = flag;
            }
        }
        let scale = self.beta.sqrt().recip() as f32;
        for x in 0..n {
            out.row_mut(x).iter_mut().zip(f.row(x)).for_each(|(z, f)| *z = f * scale);
        }
        Ok(())
    }
}
