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

    /// A point gets its own best match, and those of the points of `b` that choose it.
    fn by_point(&self, a: &Points, b: &Points) -> Result<Option<Vec<f64>>, setkern_kernels::Error> {
        let block = self.block::<f64>(a, b)?;
        let (rows, columns) = (block.rows(), block.columns());
        let best = |point| block.row(point).iter().copied().reduce(f64::max).unwrap_or(0.0);
        let mut shares = Vec::from_iter((0..rows).map(|point| 0.5 * best(point) / rows as f64));
        for column in 0..columns {
            let value = |point: &usize| block[(*point, column)];
            if let Some(point) = (0..rows).max_by(|a, b| value(a).total_cmp(&value(b))) {
                shares[point] += 0.5 * value(&point) / columns as f64;
            }
        }
        Ok(Some(shares))
    }
}
