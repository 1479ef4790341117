//! Sub-pixel contours by marching squares, and evenly spaced points along them.

use std::f64::consts::TAU;

use setkern_geometry::Keypoint;
use setkern_geometry::nalgebra::Vector2;

use super::FINEST_SPACING;
use super::silhouette::Silhouette;
use crate::blur::blurred;
use crate::plane::{Plane, View};

/// Enough smoothing to round a pixel staircase, and little enough to keep a line one pixel wide.
const SMOOTHING: f64 = 0.7;
/// A contour shorter than this share of the longest is a speck.
const SPECK: f64 = 0.03;

/// Up to `max_points` points on the figure's contours, which share them out by length.
pub(super) fn sample(
    picture: View<'_>,
    silhouette: &Silhouette,
    max_points: usize,
) -> Vec<Keypoint> {
    let mut contours = trace(&signed_field(picture, silhouette));
    contours.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let longest = contours.first().map_or(0.0, Contour::length);
    contours.retain(|contour| contour.length() > SPECK * longest);
    let total: f64 = contours.iter().map(Contour::length).sum();
    let count = max_points.min((total / FINEST_SPACING) as usize);

    let (mut points, mut covered) = (Vec::with_capacity(count), 0.0);
    for contour in &contours {
        covered += contour.length();
        let share = (covered / total * count as f64).round() as usize - points.len();
        points.extend(contour.points(share));
    }
    points
}

/// Positive in the figure and negative in the ground, with a frame of ground one pixel wide.
fn signed_field(picture: View<'_>, silhouette: &Silhouette) -> Plane {
    let smooth = blurred(picture, SMOOTHING);
    let mut field = Plane::zeros(picture.size().map(|len| len + 2));
    for (y, row) in smooth.rows().enumerate() {
        let out = field.row_mut(y + 1);
        for (value, grey) in out[1..].iter_mut().zip(row) {
            *value = silhouette.polarity * (grey - silhouette.level);
        }
        // Mirrored values put the closing contour on the picture's very edge.
        (out[0], out[row.len() + 1]) = (-out[1].abs(), -out[row.len()].abs());
    }
    for (frame, inner) in [(0, 1), (picture.height + 1, picture.height)] {
        for x in 0..field.width {
            field.row_mut(frame)[x] = -field.at(x, inner).abs();
        }
    }
    field
}

/// Every zero contour of the field, in the picture's coordinates.
fn trace(field: &Plane) -> Vec<Contour> {
    let value = |p: Vector2<isize>| f64::from(field.at(p.x as usize, p.y as usize));
    let east = Vector2::new(1, 0);
    let mut visited = vec![false; field.width * field.height];
    let mut contours = Vec::new();
    for (y, row) in field.rows().enumerate() {
        for (x, pair) in row.windows(2).enumerate() {
            if !(pair[0] > 0.0 && pair[1] <= 0.0) || visited[y * field.width + x] {
                continue;
            }
            // The walk straddles the contour: `inside` is in the figure, `inside + out` is not.
            let start = (Vector2::new(x as isize, y as isize), east);
            let (mut inside, mut out) = start;
            let mut vertices = Vec::new();
            loop {
                if out == east {
                    visited[inside.y as usize * field.width + inside.x as usize] = true;
                }
                let (near, far) = (value(inside), value(inside + out));
                vertices.push(inside.cast().add_scalar(-1.0) + out.cast() * (near / (near - far)));
                let ahead = Vector2::new(-out.y, out.x);
                // Diagonal neighbours count as joined, which keeps thin strokes whole.
                (inside, out) = if value(inside + out + ahead) > 0.0 {
                    (inside + out + ahead, -ahead)
                } else if value(inside + ahead) > 0.0 {
                    (inside + ahead, out)
                } else {
                    (inside, ahead)
                };
                if (inside, out) == start {
                    break;
                }
            }
            contours.push(Contour::closed(vertices));
        }
    }
    contours
}

/// A closed polygon, whose last vertex repeats its first.
struct Contour {
    vertices: Vec<Vector2<f64>>,
    /// The arc length up to each vertex.
    arcs: Vec<f64>,
}

impl Contour {
    /// Starts at the vertex farthest from the centre, a choice that turns with the picture.
    fn closed(mut vertices: Vec<Vector2<f64>>) -> Self {
        let centre = vertices.iter().sum::<Vector2<f64>>() / vertices.len() as f64;
        let reach = |&i: &usize| (vertices[i] - centre).norm_squared();
        let farthest = (0..vertices.len()).max_by(|a, b| reach(a).total_cmp(&reach(b)));
        vertices.rotate_left(farthest.unwrap_or(0));
        vertices.push(vertices[0]);
        let mut arcs = vec![0.0];
        for (i, side) in vertices.windows(2).enumerate() {
            arcs.push(arcs[i] + (side[1] - side[0]).norm());
        }
        Self { vertices, arcs }
    }

    fn length(&self) -> f64 {
        self.arcs[self.arcs.len() - 1]
    }

    fn at(&self, arc: f64) -> Vector2<f64> {
        let arc = arc.rem_euclid(self.length());
        let end = self.arcs.partition_point(|&a| a <= arc).min(self.arcs.len() - 1);
        let side = (self.arcs[end] - self.arcs[end - 1]).max(f64::MIN_POSITIVE);
        self.vertices[end - 1].lerp(&self.vertices[end], (arc - self.arcs[end - 1]) / side)
    }

    /// `count` evenly spaced points. The tangent is a chord, which ignores detail finer than they.
    fn points(&self, count: usize) -> impl Iterator<Item = Keypoint> {
        let spacing = self.length() / count as f64;
        let half_chord = (spacing / 2.0).max(FINEST_SPACING).min(self.length() / 8.0);
        (0..count).map(move |i| {
            let arc = i as f64 * spacing;
            let (place, chord) =
                (self.at(arc), self.at(arc + half_chord) - self.at(arc - half_chord));
            let angle = (chord.y.atan2(chord.x) + TAU) % TAU;
            Keypoint::new(place.x, place.y).with_angle(angle).with_scale(spacing)
        })
    }
}
