//! `cdk-paper`: the context-dependent kernel of the paper's Proposition 1.

use setkern_geometry::Angles;
use setkern_kernels::{Base, CdkPaper, DescriptorNorm};

use super::points::{self, build};
use super::{Cost, Learner, Method, cdk};
use crate::Options;
use crate::error::Result;
use crate::items::Kind;

pub(super) const METHOD: Method = Method {
    reads: |part, name| {
        !matches!(name, "context_norm" | "levels") && (cdk::METHOD.reads)(part, name)
    },
    // The paper's settings, whatever the descriptor.
    defaults: |part| Options {
        base: Some(if part.whitens() || part.kind() == Kind::Graphs {
            Base::Linear
        } else {
            Base::Hi
        }),
        alpha: Some(0.1),
        beta: Some(if part.whitens() { 0.5 } else { 0.1 }),
        descriptor_norm: Some(DescriptorNorm::L2),
        bands: Some(8),
        angles: Some(Angles::Unsigned),
        ..(cdk::METHOD.defaults)(&Options { features: part.kind().features(), ..part.clone() })
    },
    learner: |part| Ok(Learner::of(kernel(part)?)),
    landmarks: points::METHOD.landmarks,
    rank: points::METHOD.rank,
    learns: |_| true,
    in_passes: Some(kernel),
    // One step with 64 cells costs several with 16, and fitting takes a pass for each step.
    cost: |part| {
        let cdk = (cdk::METHOD.cost)(part);
        Cost { passes: 1.5 + 0.5 * cdk.steps, steps: 10.0 * cdk.steps }
    },
    ..cdk::METHOD
};

fn kernel(part: &Options) -> Result<CdkPaper> {
    Ok(build!(part, CdkPaper::builder().partition(part.partition()?); alpha iterations tolerance))
}
