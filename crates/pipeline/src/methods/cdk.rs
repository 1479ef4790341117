//! `cdk`: the context-dependent kernel with each point's context at unit length.

use setkern_features::Features;
use setkern_geometry::{Angles, Frame};
use setkern_kernels::{Base, Cdk, ContextNorm, FittedCdk, Landmarks, Levels, Rank};

use super::points::{self, build};
use super::{Axis, Between, Cost, Learner, Method, Part, Traits, among, around, graphs};
use crate::error::Result;
use crate::items::{Kind, Points};
use crate::memory::{Needs, Shape};
use crate::{KernelKind, Options};

pub(super) const METHOD: Method = Method {
    reads: |part, name| {
        CONTEXT.contains(&name) || PARTITION.contains(&name) || (points::METHOD.reads)(part, name)
    },
    defaults,
    grid,
    learner: |part| Ok(Learner::of(kernel(part)?)),
    landmarks: |part, count| Ok(Landmarks::for_cdk(&kernel(part)?, count)?),
    rank: |part, directions| Ok(Rank::for_cdk(&kernel(part)?, directions)?),
    needs,
    learns: |part| part.tolerance.is_some() || part.context_norm == Some(ContextNorm::Mean),
    cost: |part| Cost { passes: 0.0, steps: part.iterations.unwrap_or(1).max(1) as f64 },
    ..points::METHOD
};

const CONTEXT: &[&str] = &["alpha", "beta", "iterations", "tolerance", "context_norm", "levels"];
pub(crate) const PARTITION: &[&str] =
    &["sectors", "bands", "radius", "radius_px", "neighbours", "angles", "frame"];

fn kernel(part: &Options) -> Result<Cdk> {
    Ok(
        build!(part, Cdk::builder().partition(part.partition()?); alpha iterations tolerance context_norm levels),
    )
}

fn defaults(part: &Options) -> Options {
    let (alpha, beta) = match part.features {
        _ if part.whitens() => (2.0, 0.67),
        Some(Features::ShapeContext) => (0.3, 0.2),
        Some(Features::SelfSimilarity) => (0.6, 0.1),
        Some(Features::Colour) => (0.3, 0.03),
        Some(Features::Nodes) => (1.5, 0.5),
        _ => (0.6, 0.2),
    };
    // Descriptors that turn with the contour need a partition that tells up from down.
    let frame =
        if part.features == Some(Features::ShapeContext) { Frame::Upright } else { Frame::Point };
    let on_graphs = part.kind() == Kind::Graphs;
    let iterations = if on_graphs { 3 } else { 1 };
    Options {
        base: Some(if on_graphs { Base::Gaussian } else { Base::Linear }),
        // Left unset otherwise, as fits and checkpoints without these options have them.
        context_norm: on_graphs.then_some(ContextNorm::Mean),
        levels: on_graphs.then_some(Levels::All),
        alpha: Some(alpha),
        beta: Some(beta),
        iterations: Some(if part.tolerance.is_some() { 50 } else { iterations }),
        sectors: Some(8),
        bands: Some(2),
        radius: part.radius_px.is_none().then_some(2.0),
        angles: Some(Angles::Signed),
        frame: Some(frame),
        ..points::defaults(part)
    }
}

/// Large sets with many neighbours go through dense products, which need only the distances and the
/// context. The sparse product adds the kernel's block and its own panels.
fn needs(part: &Options, set: Shape) -> Needs {
    let is_plain =
        part.base == Some(Base::Linear) && part.words().is_none() && part.iterations == Some(1);
    let is_dense =
        is_plain && 4 * set.edges > set.cells * set.points * set.dim.next_multiple_of(16);
    let prepared = points::needs(part, set).prepared + 16 * set.edges + 20 * set.cells * set.points;
    Needs { per_pair: if is_dense { 8 } else { 20 }, prepared }
}

fn grid(part: &Options, traits: Traits) -> Vec<Axis> {
    if part.kind() == Kind::Graphs {
        // Measurements are noisy and want a wide Gaussian; labels are exact, and may want a narrow one.
        let factors = if traits.attributes { [1.0, 2.0, 4.0] } else { [1.0, 0.3, 3.0] };
        let betas = around("beta", part.beta, &factors);
        let last = if traits.labels && traits.attributes {
            among("attribute_weight", &["1", "0", "0.3"])
        } else {
            among("hops", &["2", "1", "4"])
        };
        return vec![betas, last, graphs::norms()];
    }
    let mut axes = vec![
        around("beta", part.beta, &[1.0, 0.5, 1.5]),
        around("alpha", part.alpha, &[1.0, 1.0 / 3.0, 2.0]),
    ];
    // The points of a grid all face one way, so their two frames are the same.
    if part.features.is_none_or(|features| features.is_oriented()) {
        axes.push(among("frame", &["point", "upright"]));
    } else if part.radius_px.is_none() {
        axes.push(around("radius", part.radius, &[1.0, 0.5]));
    }
    axes
}

impl Part for FittedCdk {
    const TAG: &str = "cdk";
    type Set = Points;
    const BLOCK: Option<Between<Self>> = Some(Self::block);
}

impl Options {
    /// Whether resolved options that differ from these only in α and β share their contexts in a sweep.
    pub fn shares_contexts(&self) -> bool {
        let is_plain = self.kernel == Some(KernelKind::Cdk) && self.iterations == Some(1);
        is_plain
            && !self.is_approximate()
            && self.base.as_ref().is_some_and(|base| !base.uses_beta())
    }
}
