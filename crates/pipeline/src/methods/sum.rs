//! `sum`: the base kernel summed over all pairs of points.

use setkern_kernels::{FittedSum, Landmarks, Sum};

use super::points::{self, build};
use super::{Between, Cost, Learner, Method, Part};
use crate::items::Points;

pub(super) const METHOD: Method = Method {
    learner: |part| Ok(Learner::of(build!(part, Sum::builder();))),
    landmarks: |part, count| Ok(Landmarks::for_sum(&build!(part, Sum::builder();), count)?),
    cost: |part| Cost { bytes: if part.is_embedded() { 0 } else { 4 }, passes: 0.0, steps: 1.0 },
    ..points::METHOD
};

impl Part for FittedSum {
    const TAG: &str = "sum";
    type Set = Points;
    const BLOCK: Option<Between<Self>> = Some(Self::block);
}
