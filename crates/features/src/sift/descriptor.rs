//! The SIFT descriptor of one keypoint.
//!
//! Cells are 3σ wide. Each gradient is weighted by a Gaussian of two cells' σ and shared linearly
//! between its two nearest rows, columns and directions. Value (4 · row + column) · 8 + d belongs
//! to the direction d eighths of a turn *before* the keypoint's angle, as in OpenCV.

use std::f64::consts::TAU;

use setkern_geometry::Keypoint;

use super::window::{Samples, Window};
use crate::gradient::{decay, larger, polar, smaller, split};
use crate::plane::{LANES, View};
use crate::simd::vectorized;

/// Cells along each side.
pub(super) const CELLS: usize = 4;
pub(super) const DIRECTIONS: usize = 8;
/// Length of a descriptor.
pub(crate) const DIM: usize = CELLS * CELLS * DIRECTIONS;
/// A cell's side as a multiple of σ.
pub(super) const CELL_PER_SIGMA: f64 = 3.0;
/// No value may exceed this share of the descriptor's length, before the last rescaling.
const CEILING: f32 = 0.2;
/// A histogram shorter than this times a cell's area holds only rounding noise.
const FLAT: f64 = 1e-3;

/// The votes that fell between two rows, two columns and two directions, for each of those eight
/// corners: corner 4r + 2c + d is r rows, c columns and d directions past the first.
type Corners = [f32; 8];
/// Gaps between the centres of cells along a side, with one before the first and after the last.
const GAPS: usize = CELLS + 1;

/// Entry (gap row · 5 + gap column) · 8 + direction, none of which straddles a cache line.
#[repr(align(64))]
struct Votes([Corners; 256]);

/// Describes a keypoint given in the plane's pixels.
pub(super) fn describe(plane: View<'_>, keypoint: Keypoint, samples: &mut Samples) -> [f32; DIM] {
    let Keypoint { x, y, angle, scale, .. } = keypoint;
    let cell = (CELL_PER_SIGMA * scale).max(1.0);
    let window = Window { x, y, angle, unit: cell, reach: GAPS as f64 / 2.0 };
    let turn = (angle / TAU).rem_euclid(1.0) as f32;
    vectorized(
        #[inline(always)]
        || {
            samples.gather(plane, &window);
            let mut votes = Votes([[0.0; 8]; 256]);
            vote(samples, turn, &mut votes);
            let mut descriptor = collect(&votes);
            normalize(&mut descriptor, cell);
            descriptor
        },
    )
}

/// Makes each pixel a single eight-wide addition.
#[inline(always)]
fn vote(samples: &Samples, keypoint_turn: f32, Votes(votes): &mut Votes) {
    const ROW: Corners = [0., 0., 0., 0., 1., 1., 1., 1.];
    const COLUMN: Corners = [0., 0., 1., 1., 0., 0., 1., 1.];
    const DIRECTION: Corners = [0., 1., 0., 1., 0., 1., 0., 1.];
    let gap = |t: f32| split(smaller(larger(t + GAPS as f32 / 2.0, 0.0), GAPS as f32));
    let share = |corner: f32, past: f32| (1.0 - corner - past).abs();

    for index in 0..samples.batches() {
        let batch = samples.batch(index);
        let mut entries = [0; LANES];
        let [mut weights, mut rows, mut columns, mut directions] = [[0.0; LANES]; 4];
        for i in 0..LANES {
            let (u, v) = (batch.u[i], batch.v[i]);
            let (length, turn) = polar(batch.dx[i], batch.dy[i]);
            let (row, column) = (gap(v), gap(u));
            let direction = split((keypoint_turn - turn + 1.0) * DIRECTIONS as f32);
            entries[i] = (row.0 * GAPS as u32 + column.0) * 8 + direction.0 % 8;
            weights[i] = length * decay((u * u + v * v) * 0.125);
            (rows[i], columns[i], directions[i]) = (row.1, column.1, direction.1);
        }
        for i in 0..LANES {
            let corners = &mut votes[entries[i] as usize % 256];
            let mut sums = *corners;
            for k in 0..8 {
                let place = share(ROW[k], rows[i]) * share(COLUMN[k], columns[i]);
                sums[k] += place * (weights[i] * share(DIRECTION[k], directions[i]));
            }
            *corners = sums;
        }
    }
}

#[inline(always)]
fn collect(Votes(votes): &Votes) -> [f32; DIM] {
    let mut descriptor = [0.0; DIM];
    for (cell, histogram) in descriptor.as_chunks_mut::<DIRECTIONS>().0.iter_mut().enumerate() {
        for (r, c) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let gap = (cell / CELLS + 1 - r) * GAPS + cell % CELLS + 1 - c;
            let (votes, corner) = (&votes[gap * 8..][..8], 4 * r + 2 * c);
            for d in 0..DIRECTIONS {
                histogram[d] += votes[d][corner] + votes[(d + 7) % 8][corner + 1];
            }
        }
    }
    descriptor
}

/// Caps large values and scales to unit length. The histogram of a flat patch, whose cells are
/// `cell` pixels wide, becomes zero.
#[inline(always)]
pub(super) fn normalize(descriptor: &mut [f32; DIM], cell: f64) {
    let before = length(descriptor);
    if f64::from(before) <= FLAT * cell * cell {
        *descriptor = [0.0; DIM];
        return;
    }
    for value in descriptor.iter_mut() {
        *value = smaller(*value, CEILING * before);
    }
    let scale = length(descriptor).recip();
    for value in descriptor {
        *value *= scale;
    }
}

#[inline(always)]
fn length(descriptor: &[f32; DIM]) -> f32 {
    let mut sums = [0.0; LANES];
    for chunk in descriptor.as_chunks::<LANES>().0 {
        for i in 0..LANES {
            sums[i] += chunk[i] * chunk[i];
        }
    }
    sums.iter().sum::<f32>().sqrt()
}
