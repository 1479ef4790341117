//! `pyramid`: the pyramid match on a fitted vocabulary tree.

use setkern_kernels::{FittedPyramid, Pyramid};

use super::{Learner, Method, Part, among, points};
use crate::Options;
use crate::error::{Error, Result};
use crate::items::Points;

pub(super) const METHOD: Method = Method {
    reads: |part, name| points::reads(part, name) || matches!(name, "depth" | "branching"),
    defaults: |part| Options { depth: Some(4), branching: Some(8), ..points::defaults(part) },
    grid: |part, _| {
        let norm = part.get("descriptor_norm").unwrap_or_default();
        let norms = among("descriptor_norm", &[&norm, "l2"]);
        vec![among("depth", &["4", "3", "5"]), among("branching", &["8", "4", "6"]), norms]
    },
    learner,
    learns: |_| true,
    ..points::METHOD
};

fn learner(part: &Options) -> Result<Learner> {
    if part.words().is_some() {
        return Err(Error::options(
            "pyramid builds its own vocabulary tree and takes no codebook; set its depth and branching",
        ));
    }
    let branching = part.branching.unwrap_or_default();
    let pyramid = Pyramid::new(branching, part.depth.unwrap_or_default())?
        .with_descriptor_norm(part.descriptor_norm.unwrap_or_default())
        .with_seed(part.seed.unwrap_or_default());
    Ok(Learner::of(pyramid))
}

impl Part for FittedPyramid {
    const TAG: &str = "pyramid";
    type Set = Points;
}
