//! The gradients inside a turned square, gathered into flat arrays for vector code.

use crate::plane::{LANES, View};

/// A square of the plane with coordinates (u, v) of its own: u along `angle`, v a quarter turn on.
pub(super) struct Window {
    pub x: f64,
    pub y: f64,
    pub angle: f64,
    /// Pixels per unit of u and v.
    pub unit: f64,
    /// The largest |u| and |v|.
    pub reach: f64,
}

/// Scratch space that holds one window's pixels, `len` of them, followed by pixels of no gradient
/// up to a whole number of vectors.
#[derive(Default)]
pub(super) struct Samples {
    len: usize,
    columns: [Vec<f32>; 4],
}

/// One vector of pixels.
pub(super) struct Batch<'a> {
    pub dx: &'a [f32; LANES],
    pub dy: &'a [f32; LANES],
    pub u: &'a [f32; LANES],
    pub v: &'a [f32; LANES],
}

const RAMP: [f32; LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

impl Samples {
    /// Takes central differences, not halved, at each pixel of the window that has four neighbours.
    #[inline(always)]
    pub fn gather(&mut self, plane: View<'_>, window: &Window) {
        let Window { x, y, angle, unit, reach } = *window;
        let (sin, cos) = angle.sin_cos();
        let extent = reach * unit * (sin.abs() + cos.abs());
        let (sin, cos) = (sin / unit, cos / unit);
        let (per_sin, per_cos) = (sin.recip(), cos.recip());
        let rows = interior(y - extent, y + extent, plane.height);
        let most = rows.len() * (interior(x - extent, x + extent, plane.width).len() + 2) + LANES;
        for column in &mut self.columns {
            column.resize(column.len().max(most), 0.0);
        }
        let [dx, dy, u, v] = &mut self.columns;
        let (dx, dy, u, v) = (&mut dx[..most], &mut dy[..most], &mut u[..most], &mut v[..most]);

        let mut len = 0;
        for row in rows {
            // On this row u = u0 + t cos and v = v0 − t sin, t being the pixel's x less the window's.
            let (u0, v0) = ((row as f64 - y) * sin, (row as f64 - y) * cos);
            let (a, b) = ((-reach - u0) * per_cos, (reach - u0) * per_cos);
            let (c, d) = ((v0 - reach) * per_sin, (v0 + reach) * per_sin);
            let from = a.min(b).max(c.min(d)).max(-extent);
            let to = a.max(b).min(c.max(d)).min(extent);
            let span = interior(x + from, x + to, plane.width);
            // The last vector overshoots the span, and the next row overwrites the excess.
            for first in span.clone().step_by(LANES) {
                let at = row * plane.stride + first;
                let (left, right) = (load(plane.values, at - 1), load(plane.values, at + 1));
                let (up, down) =
                    (load(plane.values, at - plane.stride), load(plane.values, at + plane.stride));
                let t = first as f64 - x;
                let (u_first, v_first) = ((u0 + t * cos) as f32, (v0 - t * sin) as f32);
                let mut new = [[0.0; LANES]; 4];
                for i in 0..LANES {
                    new[0][i] = right[i] - left[i];
                    new[1][i] = down[i] - up[i];
                    new[2][i] = u_first + RAMP[i] * cos as f32;
                    new[3][i] = v_first - RAMP[i] * sin as f32;
                }
                dx[len..len + LANES].copy_from_slice(&new[0]);
                dy[len..len + LANES].copy_from_slice(&new[1]);
                u[len..len + LANES].copy_from_slice(&new[2]);
                v[len..len + LANES].copy_from_slice(&new[3]);
                len += LANES.min(span.end - first);
            }
        }
        for column in [dx, dy, u, v] {
            column[len..len + LANES].fill(0.0);
        }
        self.len = len;
    }

    /// How many batches the last window filled.
    #[inline(always)]
    pub fn batches(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn batch(&self, index: usize) -> Batch<'_> {
        let [dx, dy, u, v] = &self.columns;
        let at = index * LANES;
        Batch { dx: load(dx, at), dy: load(dy, at), u: load(u, at), v: load(v, at) }
    }
}

#[inline(always)]
fn load(values: &[f32], at: usize) -> &[f32; LANES] {
    &values[at..at + LANES].as_chunks().0[0]
}

/// The pixels from `low` to `high` on an axis of `len`, without its first and last.
#[inline(always)]
fn interior(low: f64, high: f64, len: usize) -> std::ops::Range<usize> {
    (low.ceil() as u32 as usize).max(1)..((high + 1.0) as u32 as usize).min(len - 1)
}
