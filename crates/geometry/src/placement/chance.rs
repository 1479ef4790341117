//! Whether so many links could agree with a map by chance.
//!
//! If the first set is absent, a link ends wherever links tend to end, whatever the map says of
//! its start. The number that agree all the same is then about Poisson, with a mean that follows
//! from how many ends lie around the place to which each start is sent.

use std::collections::{HashMap, HashSet};
use std::f64::consts::{LN_10, PI};

use nalgebra::Point2;

use super::links::{Agreement, Links};

/// The side of the squares in which ends are counted, in units of the greatest error.
const SQUARE: f64 = 8.0;

fn square(point: Point2<f64>, side: f64) -> [i64; 2] {
    [point.x, point.y].map(|v| (v / side).floor() as i64)
}

/// −log₁₀ of the probability that chance gives as many links as `found` has beyond those that fix
/// its map. Links that end within about the greatest error of each other count once.
pub(super) fn evidence(links: &Links, found: &Agreement) -> f64 {
    let side = SQUARE * links.max_error;
    let mut ends = HashMap::<_, usize>::new();
    for link in &links.all {
        *ends.entry(square(link.to, side)).or_default() += 1;
    }
    let sent = links.all.iter().filter_map(|link| found.map.apply(link.from));
    let meetings: usize = sent.filter_map(|at| ends.get(&square(at, side))).sum();
    let in_reach = PI / (SQUARE * SQUARE) * links.pass_rate();
    let expected = meetings.max(1) as f64 / links.all.len() as f64 * in_reach;

    let place = |&at: &usize| square(links.all[at].to, links.max_error);
    let distinct = found.kept.iter().map(place).collect::<HashSet<_>>().len();
    surprise(distinct.saturating_sub(found.map.kind.pairs()), expected)
}

/// −log₁₀ of Chernoff's bound on the probability that a Poisson variable reaches `count`.
fn surprise(count: usize, mean: f64) -> f64 {
    let count = count as f64;
    if count <= mean { 0.0 } else { (count * (count / mean).ln() - count + mean) / LN_10 }
}
