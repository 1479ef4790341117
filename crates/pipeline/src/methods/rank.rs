//! `rank`: each point as a short 8-bit vector.

use std::sync::Arc;

use setkern_kernels::{self as kernels, FittedRank, ShortSet};

use super::{Learner, Part};
use crate::Options;
use crate::error::Result;
use crate::items::{Points, Set, each, typed};

/// About how many times faster than the exact kernel it compares a pair of points.
pub(crate) const GAIN: f64 = 20.0;

pub(super) fn learner(part: &Options, directions: usize) -> Result<Learner> {
    let rank = (part.method().rank)(part, directions)?;
    let learner = Learner::on::<Points, _>(rank.clone());
    Ok(learner.approximate(rank.sample_size(), move |dim, cells, n| rank.memory(dim, cells, n)))
}

impl Part for FittedRank {
    const TAG: &str = "rank";
    type Set = Arc<ShortSet>;

    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>, kernels::Error> {
        each(&typed::<Points>(&sets)?, |set| Ok(Set::Short(Arc::new(self.shorten(set)?))))
    }

    fn by_point(&self, a: &Self::Set, b: &Self::Set) -> Result<Option<Vec<f64>>, kernels::Error> {
        self.by_point(a, b).map(Some)
    }
}
