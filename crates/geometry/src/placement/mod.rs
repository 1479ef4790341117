//! Where one set lies in another: a robust fit of a map to links, most of which may be wrong.

mod chance;
mod draws;
mod links;
mod map;
mod search;

use nalgebra::{Matrix3, Point2};

use self::links::Links;
pub use self::map::MapKind;
use crate::error::{Error, check_points, positive};
use crate::{Constellation, Frame};

/// The least [`Placement::evidence`] that counts as a find.
const LEAST_EVIDENCE: f64 = 7.0;
/// The usual greatest error in pixels, and its bounds as shares of the second set's diagonal.
const USUAL_ERROR: f64 = 3.0;
const ERROR_SHARES: [f64; 2] = [0.0015, 0.02];

/// A seeded robust fit of a map to links between two sets.
///
/// A link agrees with a map that sends its first point near its second. Where the points have
/// orientations or sizes, the map must account for those too. No map may mirror the first set,
/// squeeze it more than eightfold, or send one of its [corners](Constellation::corners) beyond
/// the horizon.
///
/// ```
/// use setkern_geometry::nalgebra::{Similarity2, Vector2};
/// use setkern_geometry::{Consensus, Constellation, Keypoint, MapKind};
///
/// let point = |i: u32| Keypoint::new(f64::from(i * i % 101), f64::from(i * 37 % 89));
/// let a = Constellation::new((0..40).map(point).collect(), Vec::new(), 0)?;
/// let b = a.transformed(&Similarity2::new(Vector2::new(30.0, 5.0), 0.4, 2.0))?;
///
/// // Every second link is wrong.
/// let links = Vec::from_iter((0..40).map(|i| (i, if i % 2 == 0 { i } else { 40 - i })));
/// let found = Consensus::default().place(&a, &b, &links)?.expect("half of the links are right");
/// assert_eq!((found.kind, found.kept.len()), (MapKind::Similarity, 20));
/// assert!((found.transform[(0, 2)] - 30.0).abs() < 1e-9);
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
///
/// [`place`](Self::place) gives its errors and its cost.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Consensus {
    /// The kind of map. By default it is the simplest that explains the links.
    pub kind: Option<MapKind>,
    /// How far a kept link may end from where the map says, in the second set's units. By default
    /// it is 3, but from 0.15% to 2% of that set's diagonal.
    pub max_error: Option<f64>,
    /// With [`Frame::Upright`], the points' orientations are not read.
    pub frame: Frame,
    /// Seeds the samples.
    pub seed: u64,
}

/// Where a set was found in another.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The kind of map.
    pub kind: MapKind,
    /// Takes (x, y, 1) in the first set to a multiple of (x, y, 1) in the second.
    pub transform: Matrix3<f64>,
    /// The first set's [corners](Constellation::corners), in the second.
    pub outline: [Point2<f64>; 4],
    /// The indices of the links that agree with the map, in increasing order. No two of them start
    /// or end at one place.
    pub kept: Vec<usize>,
    /// The root-mean-square distance between their ends and where the map says.
    pub error: f64,
    /// −log₁₀ of the probability that as many unrelated links agree with a given map.
    pub evidence: f64,
}

impl Consensus {
    /// Checks the parameters.
    ///
    /// # Errors
    /// If `max_error` is not positive and finite.
    pub fn check(&self) -> Result<(), Error> {
        self.max_error.map_or(Ok(()), |given| positive("max-error", given).map(drop))
    }

    /// Finds the map from `a` to `b` that most `links` agree with, or `None` if chance could have
    /// given it. A link is a point of `a` and one of `b`, and the surest should come first. A point
    /// may have several. The time is linear in their number.
    ///
    /// # Errors
    /// If a link names a point that does not exist, or `max_error` is not positive and finite.
    pub fn place(
        &self,
        a: &Constellation,
        b: &Constellation,
        links: &[(usize, usize)],
    ) -> Result<Option<Placement>, Error> {
        self.check()?;
        for &(from, to) in links {
            check_points(&[from], a.len())?;
            check_points(&[to], b.len())?;
        }
        let max_error = self.max_error.unwrap_or_else(|| {
            let [first, _, opposite, _] = b.corners();
            let [least, most] = ERROR_SHARES.map(|share| share * (opposite - first).norm());
            USUAL_ERROR.clamp(least, most)
        });
        let links = Links::new([a, b], links, max_error, self.frame == Frame::Point);
        Ok(self.placement(&links))
    }

    fn placement(&self, links: &Links) -> Option<Placement> {
        let found = search::best(links, self.kind, self.seed)?;
        let evidence = chance::evidence(links, &found);
        if evidence < LEAST_EVIDENCE {
            return None;
        }
        let map = found.map;
        let [p, q, r, s] = links.corners.map(|corner| map.apply(corner));
        let squares: f64 = found.kept.iter().map(|&at| links.all[at].squared_error(&map)).sum();
        // The origin is on the horizon only if it lies outside the corners.
        let last = map.matrix.m33;
        Some(Placement {
            kind: map.kind,
            transform: if last > 1e-9 { map.matrix / last } else { map.matrix },
            outline: [p?, q?, r?, s?],
            error: (squares / found.kept.len() as f64).sqrt(),
            kept: found.kept,
            evidence,
        })
    }
}
