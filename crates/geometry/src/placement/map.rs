//! Maps of the plane, and their weighted least-squares fit to pairs of points.

use std::fmt;

use nalgebra::{Matrix2, Matrix3, Point2, SMatrix, SVector, Vector2};
use serde::{Deserialize, Serialize};

/// Points whose variance across their line is below this share of that along it fix no affine map.
const THINNEST: f64 = 1e-4;

/// A family of maps of the plane. Each holds those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MapKind {
    /// Moves, turns and resizes.
    Similarity,
    /// Also squeezes and shears.
    Affine,
    /// Also foreshortens, as when a plane is seen from another place.
    Homography,
}

impl MapKind {
    /// Every kind, from the simplest.
    pub const ALL: &[Self] = &[Self::Similarity, Self::Affine, Self::Homography];

    /// The name in options and files, such as `affine`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Similarity => "similarity",
            Self::Affine => "affine",
            Self::Homography => "homography",
        }
    }

    /// How many pairs of points fix such a map. It has twice as many parameters.
    pub(super) fn pairs(self) -> usize {
        match self {
            Self::Similarity => 2,
            Self::Affine => 3,
            Self::Homography => 4,
        }
    }
}

impl fmt::Display for MapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A point, where it should go, and how much that counts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub from: Point2<f64>,
    pub to: Point2<f64>,
    pub weight: f64,
}

/// A map in homogeneous coordinates, whose third is positive on the side of the horizon that
/// it was fitted on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Map {
    pub kind: MapKind,
    pub matrix: Matrix3<f64>,
}

impl Map {
    /// The map of that kind with the least weighted squared error, which for a homography is the
    /// algebraic one (Hartley, 1997). `None` if the pairs do not fix it.
    pub fn fit(kind: MapKind, pairs: &[Pair]) -> Option<Self> {
        if pairs.len() < kind.pairs() {
            return None;
        }
        let source = Standard::of(pairs, |pair| pair.from)?;
        let target = Standard::of(pairs, |pair| pair.to)?;
        let standard = |pair: &Pair| (source.take(pair.from), target.take(pair.to), pair.weight);
        let mut spread = Matrix2::zeros();
        let mut cross = Matrix2::zeros();
        for (from, to, weight) in pairs.iter().map(standard) {
            spread += weight * from * from.transpose();
            cross += weight * to * from.transpose();
        }
        let inner = match kind {
            MapKind::Similarity => {
                let cos = cross.trace() / spread.trace();
                let sin = (cross.m21 - cross.m12) / spread.trace();
                Matrix2::new(cos, -sin, sin, cos).to_homogeneous()
            }
            _ if spread.determinant() < THINNEST * spread.trace().powi(2) => return None,
            MapKind::Affine => (cross * spread.try_inverse()?).to_homogeneous(),
            MapKind::Homography => homography(pairs.iter().map(standard))?,
        };
        let matrix = target.backward() * inner * source.forward();
        matrix.iter().all(|entry| entry.is_finite()).then_some(Self { kind, matrix })
    }

    /// Where `point` goes, unless it lies beyond the horizon.
    #[inline]
    pub fn apply(&self, point: Point2<f64>) -> Option<Point2<f64>> {
        let m = &self.matrix;
        let depth = self.depth(point);
        let x = m.m11 * point.x + m.m12 * point.y + m.m13;
        let y = m.m21 * point.x + m.m22 * point.y + m.m23;
        (depth > 0.0).then(|| Point2::new(x / depth, y / depth))
    }

    /// The derivative at `point`.
    pub fn jacobian(&self, point: Point2<f64>) -> Option<Matrix2<f64>> {
        let slope = self.apply(point)?.coords * self.matrix.fixed_view::<1, 2>(2, 0);
        Some((self.matrix.fixed_view::<2, 2>(0, 0) - slope) / self.depth(point))
    }

    /// Whether around `point` it mirrors nothing, and stretches no direction more than `most`
    /// times as much as another.
    pub fn is_regular_at(&self, point: Point2<f64>, most: f64) -> bool {
        // With singular values s and t, the squared norm over the determinant is s/t + t/s.
        self.jacobian(point)
            .is_some_and(|j| j.norm_squared() < (most + 1.0 / most) * j.determinant())
    }

    #[inline]
    fn depth(&self, point: Point2<f64>) -> f64 {
        self.matrix.m31 * point.x + self.matrix.m32 * point.y + self.matrix.m33
    }
}

/// The last entry is fixed at 1. That only asks that the centroid is not on the horizon.
fn homography(
    pairs: impl Iterator<Item = (Vector2<f64>, Vector2<f64>, f64)>,
) -> Option<Matrix3<f64>> {
    let mut normal = SMatrix::<f64, 8, 8>::zeros();
    let mut right = SVector::<f64, 8>::zeros();
    for (p, q, weight) in pairs {
        let across = [p.x, p.y, 1.0, 0.0, 0.0, 0.0, -q.x * p.x, -q.x * p.y];
        let down = [0.0, 0.0, 0.0, p.x, p.y, 1.0, -q.y * p.x, -q.y * p.y];
        for (row, value) in [(SVector::from(across), q.x), (SVector::from(down), q.y)] {
            normal.ger(weight, &row, &row, 1.0);
            right += weight * value * row;
        }
    }
    let h = normal.cholesky()?.solve(&right);
    Some(Matrix3::new(h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], 1.0))
}

/// Coordinates in which some points have their centroid at 0 and a spread of 1.
struct Standard {
    centre: Vector2<f64>,
    unit: f64,
}

impl Standard {
    fn of(pairs: &[Pair], end: fn(&Pair) -> Point2<f64>) -> Option<Self> {
        let total: f64 = pairs.iter().map(|pair| pair.weight).sum();
        let sum: Vector2<f64> = pairs.iter().map(|pair| pair.weight * end(pair).coords).sum();
        let centre = sum / total;
        let square = |pair: &Pair| pair.weight * (end(pair).coords - centre).norm_squared();
        let unit = (pairs.iter().map(square).sum::<f64>() / total).sqrt();
        (unit > 0.0).then_some(Self { centre, unit })
    }

    fn take(&self, point: Point2<f64>) -> Vector2<f64> {
        (point.coords - self.centre) / self.unit
    }

    fn forward(&self) -> Matrix3<f64> {
        Matrix3::new_translation(&-self.centre).append_scaling(1.0 / self.unit)
    }

    fn backward(&self) -> Matrix3<f64> {
        Matrix3::new_scaling(self.unit).append_translation(&self.centre)
    }
}
