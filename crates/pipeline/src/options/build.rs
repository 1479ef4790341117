//! The kernel and the extractor that resolved options ask for.

use setkern_features::Extractor;
use setkern_geometry::Partition;
use setkern_kernels::{
    Base, Cdk, CdkPaper, Grid, Landmarks, Match, Nested, NestedWords, Pyramid, Sum,
};

use super::{KernelKind, Options};
use crate::error::{Error, Result};
use crate::sets::Description;

pub(crate) enum Unfitted {
    Cdk(Cdk),
    CdkPaper(CdkPaper),
    Sum(Sum),
    Match(Match),
    Pyramid(Pyramid),
    Nested(Nested),
    NestedWords(NestedWords),
    Landmarks(Landmarks),
}

/// Passes each option that is set to the builder's method of the same name.
macro_rules! forward {
    ($options:ident, $builder:expr; $($name:ident)*) => {{
        let mut builder = $builder;
        if let Some(words) = $options.words() {
            builder = builder.codebook(words);
        }
        forward!(@each $options, builder; base beta distance descriptor_norm seed $($name)*);
        builder.build()?
    }};
    (@each $options:ident, $builder:ident; $($name:ident)*) => {$(
        if let Some(value) = $options.$name.clone() {
            $builder = $builder.$name(value);
        }
    )*};
}

impl Options {
    /// The context partition that these options describe, with `cdk`'s defaults for the rest.
    pub fn partition(&self) -> Result<Partition> {
        let default = Partition::default();
        let build = || {
            let mut partition = Partition::new(
                self.sectors.unwrap_or(default.sectors()),
                self.bands.unwrap_or(default.bands()),
            )?;
            partition =
                self.radius.map_or(Ok(partition), |radius| partition.with_radius(radius))?;
            partition =
                self.radius_px.map_or(Ok(partition), |radius| partition.with_radius_px(radius))?;
            self.neighbours
                .filter(|&k| k > 0)
                .map_or(Ok(partition), |k| partition.with_neighbours(k))
        };
        let partition = build().map_err(Error::options)?;
        Ok(partition
            .with_angles(self.angles.unwrap_or_default())
            .with_frame(self.frame.unwrap_or_default()))
    }

    pub(crate) fn description(&self) -> Result<Description> {
        if self.counts_colours() {
            return Ok(Description::Colours { side: self.grid().map_err(Error::options)?.side() });
        }
        let limit = self.max_points.filter(|&limit| limit > 0);
        let extractor = |features| {
            Extractor::new(features)
                .with_max_points(limit)
                .with_upright(self.upright.unwrap_or_default())
        };
        Ok(Description::Points { extractor: self.features.map(extractor), limit })
    }

    fn grid(&self) -> std::result::Result<Grid, setkern_kernels::Error> {
        Grid::new(self.branching.unwrap_or_default(), self.depth.unwrap_or_default())
    }

    pub(crate) fn unfitted(&self) -> Result<Unfitted> {
        let kernel = self.kernel.unwrap_or_default();
        let refusal = match kernel {
            _ if self.is_embedded() && !matches!(kernel, KernelKind::Cdk | KernelKind::Sum) => {
                Some(
                    "landmarks approximate only cdk and the gaussian sum: the other kernels are not sums of one Gaussian over pairs of points",
                )
            }
            _ if self.is_embedded() && self.repair.is_some() => {
                Some("a kernel on landmarks is positive semidefinite and needs no repair")
            }
            KernelKind::Pyramid if self.words().is_some() => Some(
                "pyramid builds its own vocabulary tree and takes no codebook; set its depth and branching",
            ),
            KernelKind::Nested if self.counts_colours() && self.words().is_some() => {
                Some("nested on colour counts 512 fixed colours and takes no codebook")
            }
            KernelKind::Nested if !self.counts_colours() && self.words().is_none() => {
                Some("nested on descriptors counts visual words, so it needs a codebook")
            }
            _ if matches!(self.base, Some(Base::Custom(_))) => {
                Some("options cannot hold a custom base kernel; use the kernels crate directly")
            }
            _ => None,
        };
        if let Some(why) = refusal {
            return Err(Error::options(why));
        }
        let partition = self.partition()?;
        self.build(kernel, partition).map_err(Error::options)
    }

    fn build(
        &self,
        kernel: KernelKind,
        partition: Partition,
    ) -> std::result::Result<Unfitted, setkern_kernels::Error> {
        let (norm, seed) =
            (self.descriptor_norm.unwrap_or_default(), self.seed.unwrap_or_default());
        let landmarks = self.landmarks.filter(|&count| count > 0);
        Ok(match kernel {
            KernelKind::Cdk => {
                let cdk =
                    forward!(self, Cdk::builder().partition(partition); alpha iterations tolerance);
                match landmarks {
                    Some(count) => Unfitted::Landmarks(Landmarks::for_cdk(&cdk, count)?),
                    None => Unfitted::Cdk(cdk),
                }
            }
            KernelKind::Sum => {
                let sum = forward!(self, Sum::builder(););
                match landmarks {
                    Some(count) => Unfitted::Landmarks(Landmarks::for_sum(&sum, count)?),
                    None => Unfitted::Sum(sum),
                }
            }
            KernelKind::CdkPaper => Unfitted::CdkPaper(
                forward!(self, CdkPaper::builder().partition(partition); alpha iterations tolerance),
            ),
            KernelKind::Match => Unfitted::Match(forward!(self, Match::builder();)),
            KernelKind::Pyramid => {
                let pyramid = Pyramid::new(
                    self.branching.unwrap_or_default(),
                    self.depth.unwrap_or_default(),
                )?;
                Unfitted::Pyramid(pyramid.with_descriptor_norm(norm).with_seed(seed))
            }
            KernelKind::Nested => {
                let (epsilon, psi, lambda) = (
                    self.epsilon.unwrap_or_default(),
                    self.psi.unwrap_or_default(),
                    self.lambda.unwrap_or_default(),
                );
                match self.words() {
                    None => {
                        Unfitted::Nested(Nested::new(self.grid()?.tree(epsilon)?, psi, lambda)?)
                    }
                    Some(words) => {
                        let nested = NestedWords::new(self.grid()?, epsilon, psi, lambda, words)?;
                        Unfitted::NestedWords(nested.with_descriptor_norm(norm).with_seed(seed))
                    }
                }
            }
        })
    }
}
