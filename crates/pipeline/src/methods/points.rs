//! What the kernels on described points have in common.

use setkern_features::Features;
use setkern_geometry::Partition;
use setkern_kernels::{Base, DescriptorNorm, Distance};

use super::{Cost, Method, among, around, graphs};
use crate::Options;
use crate::error::{Error, Result};
use crate::items::{Description, Kind};
use crate::memory::{Needs, Shape};

/// Whether every kernel on descriptors reads the option.
pub(super) fn reads(part: &Options, name: &str) -> bool {
    match part.kind() {
        Kind::Graphs => graphs::OPTIONS.contains(&name),
        _ => match name {
            "max_points" | "upright" => !part.is_whole(),
            "network" | "network_digest" => part.features == Some(Features::Network),
            _ => matches!(name, "descriptor_norm" | "whiten"),
        },
    }
}

/// A sum or maximum of a base kernel over pairs of points. Kernels start from it, and say what
/// they do otherwise.
pub(super) const METHOD: Method = Method {
    compares: &[Kind::Points, Kind::Graphs],
    reads: |part, name| {
        reads(part, name)
            || matches!(name, "base" | "distance" | "codebook")
            || name == "beta" && part.base.as_ref().is_none_or(Base::uses_beta)
    },
    defaults,
    grid: |part, _| {
        let factors = [1.0, 0.15, 0.25, 0.35, 0.5, 0.7, 1.5, 2.5, 5.0];
        let mut axes = vec![around("beta", part.beta, &factors)];
        if part.kind() == Kind::Graphs {
            axes.extend((!part.is_embedded()).then(graphs::norms));
        } else if !part.is_approximate() {
            axes.push(among("distance", &["squared", "euclidean"]));
        }
        axes
    },
    description: |part| Ok(Description::points(part)),
    learner: |_| Err(Error::options("this kernel has no exact form")),
    landmarks: |_, _| Err(no_gaussian("landmarks approximate")),
    rank: |_, _| Err(no_gaussian("rank approximates")),
    learns: |_| false,
    in_passes: None,
    doubt: |_, _| None,
    needs: |_, set| Needs { per_pair: 0, prepared: 8 * set.points * set.dim },
    cost: |_| Cost { passes: 0.0, steps: 1.0 },
};

fn no_gaussian(subject: &str) -> Error {
    Error::Options(format!(
        "{subject} only cdk and the gaussian sum: the other kernels are not sums of one Gaussian over pairs of points"
    ))
}

/// One block of the base kernel, and the descriptors both ways round.
pub(super) fn needs(part: &Options, set: Shape) -> Needs {
    let copies =
        if matches!(part.base, Some(Base::Linear | Base::Poly | Base::Gaussian)) { 2 } else { 4 };
    Needs { per_pair: 4, prepared: 4 * copies * set.points * set.dim.next_multiple_of(16) }
}

/// The defaults without context. Each that depends on the descriptor lowered the EER on several
/// data sets.
pub(super) fn defaults(part: &Options) -> Options {
    if part.kind() == Kind::Graphs {
        return graphs::defaults();
    }
    let is_sharp = matches!(part.features, Some(Features::ShapeContext | Features::SelfSimilarity));
    let norm = match part.features {
        // Normalising three channels would discard their brightness.
        Some(Features::Colour) => DescriptorNorm::None,
        _ if part.is_whole() => DescriptorNorm::L2,
        _ => DescriptorNorm::Root,
    };
    Options {
        base: Some(Base::Gaussian),
        beta: Some(if part.whitens() {
            0.5
        } else if part.is_whole() {
            4.0
        } else if is_sharp {
            0.1
        } else {
            0.2
        }),
        distance: Some(Distance::Squared),
        descriptor_norm: Some(norm),
        ..Options::default()
    }
}

/// Passes each option that is set to the builder's method of the same name, and builds.
macro_rules! build {
    ($part:ident, $builder:expr; $($name:ident)*) => {{
        let mut builder = $builder;
        if let Some(words) = $part.words() {
            builder = builder.codebook(words);
        }
        build!(@each $part, builder; base beta distance descriptor_norm seed $($name)*);
        builder.build()?
    }};
    (@each $part:ident, $builder:ident; $($name:ident)*) => {$(
        if let Some(value) = $part.$name.clone() {
            $builder = $builder.$name(value);
        }
    )*};
}
pub(super) use build;

impl Options {
    /// The context partition that these options describe, with `cdk`'s defaults for the rest.
    pub fn partition(&self) -> Result<Partition> {
        let default = Partition::default();
        let sectors = self.sectors.unwrap_or(default.sectors());
        let neighbours = self.neighbours.filter(|&k| k > 0);
        let partition = Partition::new(sectors, self.bands.unwrap_or(default.bands()))
            .and_then(|so_far| self.radius.map_or(Ok(so_far), |r| so_far.with_radius(r)))
            .and_then(|so_far| self.radius_px.map_or(Ok(so_far), |r| so_far.with_radius_px(r)))
            .and_then(|so_far| neighbours.map_or(Ok(so_far), |k| so_far.with_neighbours(k)))
            .map_err(Error::options)?;
        Ok(partition
            .with_angles(self.angles.unwrap_or_default())
            .with_frame(self.frame.unwrap_or_default()))
    }

    pub(crate) fn words(&self) -> Option<usize> {
        self.codebook.filter(|&words| words > 0)
    }
}
