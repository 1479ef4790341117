//! The links on offer, and which of them agree with a map.

use std::collections::HashMap;

use nalgebra::{Complex, Point2, Vector2};

use super::map::{Map, MapKind, Pair};
use crate::{Constellation, Keypoint};

/// The cosine of the 30° by which a point may face otherwise than the map says.
const LEAST_COSINE: f64 = 0.866;
/// The factor by which its size may differ from what the map says.
const SIZE_SLACK: f64 = 1.6;
/// About the share of wrong links that pass each of these two checks.
const PASS_BY_ANGLE: f64 = 1.0 / 6.0;
const PASS_BY_SIZE: f64 = 0.5;
/// The most that a map may stretch one direction over another.
const MOST_SQUEEZE: f64 = 8.0;

pub(super) struct Link {
    pub from: Point2<f64>,
    pub to: Point2<f64>,
    /// The way that each end faces, if the points have orientations.
    facing: Option<[Vector2<f64>; 2]>,
    /// The second end's size over the first's, if the points have sizes.
    growth: Option<f64>,
    /// A number for each end's place, which points that coincide share.
    places: [usize; 2],
}

impl Link {
    /// Whether `other` could belong to a map near the similarity that this link's own ends imply.
    /// The bounds are wide, since the map may squeeze.
    pub fn admits(&self, other: &Self) -> bool {
        let complex = |v: Vector2<f64>| Complex::new(v.x, v.y);
        let step = complex(other.to - self.to) / complex(other.from - self.from);
        let stretch = step.norm_sqr().sqrt();
        let turn = |link: &Self| link.facing.map(|[from, to]| complex(to) * complex(from).conj());
        let turns_alike = turn(self).zip(turn(other)).is_none_or(|(own, theirs)| {
            (own * theirs.conj()).re > 0.6 && (own * step.conj()).re > 0.6 * stretch
        });
        let grows_alike = self.growth.zip(other.growth).is_none_or(|(own, theirs)| {
            is_within(theirs / own, 2.0) && is_within(stretch / own, 2.5)
        });
        turns_alike && grows_alike
    }

    pub fn pair(&self, weight: f64) -> Pair {
        Pair { from: self.from, to: self.to, weight }
    }

    /// The squared distance between the second end and where `map` sends the first.
    #[inline]
    pub fn squared_error(&self, map: &Map) -> f64 {
        map.apply(self.from).map_or(f64::INFINITY, |at| (at - self.to).norm_squared())
    }

    /// Whether its ends face and measure as `map` says.
    pub fn suits(&self, map: &Map) -> bool {
        let Some(j) = map.jacobian(self.from) else { return false };
        let faces = self.facing.is_none_or(|[from, to]| {
            // An orientation is that of a gradient, which goes with the inverse transpose.
            let gradient =
                Vector2::new(j.m22 * from.x - j.m21 * from.y, j.m11 * from.y - j.m12 * from.x);
            [gradient, j * from].iter().any(|way| way.dot(&to) > LEAST_COSINE * way.norm())
        });
        faces && self.growth.is_none_or(|own| is_within(j.determinant().sqrt() / own, SIZE_SLACK))
    }
}

fn is_within(ratio: f64, factor: f64) -> bool {
    ratio < factor && ratio * factor > 1.0
}

/// A map with the links that agree with it, no two at one place.
#[derive(Clone)]
pub(super) struct Agreement {
    pub map: Map,
    pub kept: Vec<usize>,
    /// Each kept link adds from 1, if it fits exactly, to 0 at the greatest error.
    pub score: f64,
}

pub(super) struct Links {
    pub all: Vec<Link>,
    pub max_error: f64,
    /// The first set's, which every map must keep on this side of its horizon.
    pub corners: [Point2<f64>; 4],
    /// The number of points in each set.
    lengths: [usize; 2],
}

/// Numbers each point by the first that lies at its place.
fn places(set: &Constellation) -> Vec<usize> {
    let mut first = HashMap::new();
    let number = |(point, k): (usize, &Keypoint)| {
        *first.entry([k.x, k.y].map(|v| (v + 0.0).to_bits())).or_insert(point)
    };
    set.keypoints().iter().enumerate().map(number).collect()
}

impl Links {
    /// `pairs` must be points of the sets.
    pub fn new(
        [a, b]: [&Constellation; 2],
        pairs: &[(usize, usize)],
        max_error: f64,
        reads_angles: bool,
    ) -> Self {
        let has_angles = reads_angles && a.is_oriented() && b.is_oriented();
        let has_sizes = [a, b].iter().all(|set| {
            let points = set.keypoints();
            points.iter().all(|k| k.scale > 0.0)
                && points.iter().any(|k| k.scale != points[0].scale)
        });
        let [in_a, in_b] = [a, b].map(places);
        let link = |&(from, to): &(usize, usize)| {
            let ends = [a.keypoints()[from], b.keypoints()[to]];
            Link {
                from: ends[0].position(),
                to: ends[1].position(),
                facing: has_angles
                    .then(|| ends.map(|k| Vector2::new(k.angle.cos(), k.angle.sin()))),
                growth: has_sizes.then(|| ends[1].scale / ends[0].scale),
                places: [in_a[from], in_b[to]],
            }
        };
        let all = pairs.iter().map(link).collect();
        Self { all, max_error, corners: a.corners(), lengths: [a.len(), b.len()] }
    }

    /// About the share of wrong links in the right place that would [suit](Link::suits) a map.
    pub fn pass_rate(&self) -> f64 {
        self.all.first().map_or(1.0, |link| {
            link.facing.map_or(1.0, |_| PASS_BY_ANGLE) * link.growth.map_or(1.0, |_| PASS_BY_SIZE)
        })
    }

    /// The least-squares map, unless it mirrors, crushes or folds the first set.
    pub fn fit(&self, kind: MapKind, pairs: &[Pair]) -> Option<Map> {
        Map::fit(kind, pairs).filter(|map| {
            map.is_regular_at(pairs[0].from, MOST_SQUEEZE)
                && self.corners.iter().all(|&corner| map.apply(corner).is_some())
        })
    }

    /// The links within `slack` times the greatest error. Of two at one place, the surer stays.
    pub fn agreement(&self, map: Map, slack: f64) -> Agreement {
        let limit = (slack * self.max_error).powi(2);
        let mut taken = self.lengths.map(|count| vec![false; count]);
        let mut found = Agreement { map, kept: Vec::new(), score: 0.0 };
        for (at, link) in self.all.iter().enumerate() {
            let error = link.squared_error(&map);
            let [from, to] = link.places;
            if error < limit && !taken[0][from] && !taken[1][to] && link.suits(&map) {
                taken[0][from] = true;
                taken[1][to] = true;
                found.kept.push(at);
                found.score += 1.0 - error / limit;
            }
        }
        found
    }

    /// A map fitted to the kept links, of which those that fitted worse count less.
    pub fn refit(&self, kind: MapKind, earlier: &Agreement, slack: f64) -> Option<Map> {
        let width = (slack * self.max_error / 3.0).powi(2);
        let pair = |&at: &usize| {
            let link = &self.all[at];
            link.pair(1.0 / (1.0 + link.squared_error(&earlier.map) / width))
        };
        self.fit(kind, &Vec::from_iter(earlier.kept.iter().map(pair)))
    }
}
