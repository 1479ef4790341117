//! Edge points of a photograph: ridges of the gradient's length, thinned by farthest-point sampling.

use std::f64::consts::{PI, TAU};

use setkern_geometry::Keypoint;
use setkern_geometry::nalgebra::Vector2;

use super::FINEST_SPACING;
use crate::blur::blurred;
use crate::plane::{Plane, View};

/// σ of the smoothing as a share of the picture's longer side.
const SMOOTHING: f64 = 1.0 / 128.0;
/// A central difference below this many grey levels is no edge.
const FAINTEST: f32 = 0.5;
/// An edge must reach this share of the strongest one.
const SHARE_OF_STRONGEST: f32 = 0.25;

struct Edge {
    x: f32,
    y: f32,
    gradient: [f32; 2],
    strength: f32,
}

/// Up to `max_points` edge points, each as far as possible from those before it.
pub(super) fn sample(picture: View<'_>, max_points: usize) -> Vec<Keypoint> {
    let sigma = (SMOOTHING * picture.width.max(picture.height) as f64).clamp(1.0, 32.0);
    let edges = ridges(&blurred(picture, sigma));
    let chosen = spread(&edges, max_points);
    let place = |edge: &Edge| Vector2::new(f64::from(edge.x), f64::from(edge.y));
    let centroid = chosen.iter().map(|e| place(e)).sum::<Vector2<f64>>() / chosen.len() as f64;
    let orient = |edge: &Edge| {
        let (place, gradient) = (place(edge), Vector2::from(edge.gradient.map(f64::from)));
        let flip = if gradient.dot(&(centroid - place)) < 0.0 { PI } else { 0.0 };
        let angle = ((-gradient.x).atan2(gradient.y) + flip + TAU) % TAU;
        Keypoint::new(place.x, place.y).with_angle(angle).with_scale(sigma)
    };
    chosen.into_iter().map(orient).collect()
}

/// The strong pixels whose gradient is longer than on either side of the edge, strongest first.
fn ridges(smooth: &Plane) -> Vec<Edge> {
    let gradient = |x: usize, y: usize| {
        [smooth.at(x + 1, y) - smooth.at(x - 1, y), smooth.at(x, y + 1) - smooth.at(x, y - 1)]
    };
    let inner = |margin: usize, len: usize| margin..len.saturating_sub(margin);
    let (mut lengths, mut strongest) = (Plane::zeros(smooth.size()), 0.0f32);
    for y in inner(1, smooth.height) {
        for x in inner(1, smooth.width) {
            let [dx, dy] = gradient(x, y);
            lengths.row_mut(y)[x] = (dx * dx + dy * dy).sqrt();
            strongest = strongest.max(lengths.at(x, y));
        }
    }
    let least = FAINTEST.max(SHARE_OF_STRONGEST * strongest);
    let mut edges = Vec::new();
    for y in inner(2, smooth.height) {
        for x in inner(2, smooth.width).filter(|&x| lengths.at(x, y) >= least) {
            let (gradient, strength) = (gradient(x, y), lengths.at(x, y));
            let (x, y, [nx, ny]) = (x as f32, y as f32, gradient.map(|g| g / strength));
            let [rise, fall] =
                [-1.0, 1.0].map(|t| strength - bilinear(&lengths, x + t * nx, y + t * ny));
            if rise >= 0.0 && fall >= 0.0 && rise + fall > 1e-3 * strength {
                let summit = 0.5 * (rise - fall) / (rise + fall);
                edges.push(Edge { x: x + summit * nx, y: y + summit * ny, gradient, strength });
            }
        }
    }
    edges.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    edges
}

fn bilinear(plane: &Plane, x: f32, y: f32) -> f32 {
    let (left, top) = ((x as usize).min(plane.width - 2), (y as usize).min(plane.height - 2));
    let mix = |a: f32, b: f32, t: f32| a + t * (b - a);
    let along = |row| mix(plane.at(left, row), plane.at(left + 1, row), x - left as f32);
    mix(along(top), along(top + 1), y - top as f32)
}

/// Farthest-point sampling from the first edge on.
fn spread(edges: &[Edge], max_points: usize) -> Vec<&Edge> {
    let mut gaps = vec![f32::MAX; edges.len()];
    let (mut chosen, mut next) = (Vec::new(), edges.first());
    while let Some(newest) = next.take().filter(|_| chosen.len() < max_points) {
        chosen.push(newest);
        let mut widest = (FINEST_SPACING * FINEST_SPACING) as f32;
        for (gap, edge) in gaps.iter_mut().zip(edges) {
            *gap = gap.min((edge.x - newest.x).powi(2) + (edge.y - newest.y).powi(2));
            if *gap > widest {
                (widest, next) = (*gap, Some(edge));
            }
        }
    }
    chosen
}
