//! `match`: the mean best match under the base kernel.

use setkern_kernels::{FittedMatch, Match};

use super::points::{self, build};
use super::{Between, Learner, Method, Part};
use crate::items::Points;

pub(super) const METHOD: Method = Method {
    learner: |part| Ok(Learner::of(build!(part, Match::builder();))),
    needs: points::needs,
    ..points::METHOD
};

impl Part for FittedMatch {
    const TAG: &str = "match";
    type Set = Points;
    const BLOCK: Option<Between<Self>> = Some(Self::block);
}
