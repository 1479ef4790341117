//! `sum`: the base kernel summed over all pairs of points.

use setkern_kernels::{Base, Cdk, FittedSum, Landmarks, Rank, Sum};

use super::points::{self, build};
use super::{Between, Learner, Method, Part};
use crate::items::{Kind, Points};
use crate::memory::Needs;

pub(super) const METHOD: Method = Method {
    learner: |part| match part.kind() {
        // The same values, from the code that packs many graphs together.
        Kind::Graphs if part.base == Some(Base::Gaussian) => {
            Ok(Learner::of(build!(part, Cdk::builder().iterations(0);)))
        }
        _ => Ok(Learner::of(build!(part, Sum::builder();))),
    },
    landmarks: |part, count| Ok(Landmarks::for_sum(&build!(part, Sum::builder();), count)?),
    rank: |part, directions| Ok(Rank::for_sum(&build!(part, Sum::builder();), directions)?),
    // A linear base or a codebook makes each set one vector.
    needs: |part, set| match part.base == Some(Base::Linear) || part.words().is_some() {
        true => Needs { per_pair: 0, ..points::needs(part, set) },
        false => points::needs(part, set),
    },
    ..points::METHOD
};

impl Part for FittedSum {
    const TAG: &str = "sum";
    type Set = Points;
    const BLOCK: Option<Between<Self>> = Some(Self::block);
}
