//! Local self-similarity (Shechtman and Irani, 2007) on a grid.
//!
//! The 5 × 5 patch at a point is compared with each patch around it by the sum of squared
//! differences. Value 8 · ring + sector is exp(−SSD / max(noise, auto)) for the best patch of that
//! log-polar bin, where auto is the largest SSD at a shift of one pixel.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use setkern_geometry::Keypoint;

use crate::gradient::smaller;
use crate::grid::Grid;
use crate::plane::{Plane, View};
use crate::simd::vectorized;

const RINGS: usize = 8;
const SECTORS: usize = 8;
/// Length of a descriptor.
pub(crate) const DIM: usize = RINGS * SECTORS;
const PATCH: usize = 5;
/// The shortest and the longest shift, in working pixels.
const INNER: f64 = 2.0;
const OUTER: usize = 23;
/// Shifts along a row: from −`OUTER` on, rounded up to whole vectors.
const SHIFTS: usize = 48;
const MARGIN: usize = SHIFTS - OUTER + PATCH / 2;
/// The SSD of two patches that differ by ten grey levels throughout.
const NOISE: f32 = (PATCH * PATCH * 100) as f32;
/// Exponents stop here, well short of subnormal results.
const FARTHEST: f32 = 30.0;

type Surface<T> = [[T; SHIFTS]; 2 * OUTER + 1];

/// The bin of each shift, or `DIM` if it has none. Sector 0 is centred on +x.
static BINS: LazyLock<Surface<u8>> = LazyLock::new(|| {
    let bin = |dx: f64, dy: f64| {
        let ring = RINGS as f64 * (dx.hypot(dy) / INNER).ln() / ((OUTER as f64 + 0.5) / INNER).ln();
        let sector = ((dy.atan2(dx) / TAU + 1.0) * SECTORS as f64).round() as usize % SECTORS;
        if (0.0..RINGS as f64).contains(&ring) { ring as usize * SECTORS + sector } else { DIM }
    };
    let shift = |index: usize| index as f64 - OUTER as f64;
    std::array::from_fn(|y| std::array::from_fn(|x| bin(shift(x), shift(y)) as u8))
});

/// At most `max_points` grid points and their descriptors.
pub(crate) fn self_similarity(picture: View<'_>, max_points: usize) -> (Vec<Keypoint>, Vec<f32>) {
    let keypoints = Grid::of_patches(picture.size(), max_points).keypoints(OUTER as f64);
    let padded = extended(picture);
    let mut descriptors = Vec::with_capacity(keypoints.len() * DIM);
    for point in &keypoints {
        let [x, y] = [point.x, point.y].map(|t| t.round() as usize + MARGIN);
        let surface = vectorized(
            #[inline(always)]
            || differences(padded.view(), x, y),
        );
        descriptors.extend(describe(&surface));
    }
    (keypoints, descriptors)
}

/// The picture with its outermost pixels repeated `MARGIN` times.
fn extended(picture: View<'_>) -> Plane {
    let mut padded = Plane::zeros(picture.size().map(|len| len + 2 * MARGIN));
    for y in 0..padded.height {
        let source = picture.row(y.saturating_sub(MARGIN).min(picture.height - 1));
        for (x, value) in padded.row_mut(y).iter_mut().enumerate() {
            *value = source[x.saturating_sub(MARGIN).min(picture.width - 1)];
        }
    }
    padded
}

/// The SSD between the patch centred at (x, y) and each shifted one.
#[inline(always)]
fn differences(plane: View<'_>, x: usize, y: usize) -> Surface<f32> {
    let (left, top) = (x - PATCH / 2, y - PATCH / 2);
    let mut surface = [[0.0; SHIFTS]; 2 * OUTER + 1];
    for (shift, out) in surface.iter_mut().enumerate() {
        let mut sums = [0.0; SHIFTS];
        for j in 0..PATCH {
            let own = &plane.row(top + j)[left..][..PATCH];
            let others = &plane.row(top + j + shift - OUTER)[left - OUTER..][..SHIFTS + PATCH];
            for (i, own) in own.iter().enumerate() {
                for (sum, other) in sums.iter_mut().zip(&others[i..i + SHIFTS]) {
                    *sum += (own - other) * (own - other);
                }
            }
        }
        *out = sums;
    }
    surface
}

fn describe(surface: &Surface<f32>) -> [f32; DIM] {
    let mut best = [f32::MAX; DIM + 1];
    for (&bin, &ssd) in BINS.as_flattened().iter().zip(surface.as_flattened()) {
        best[usize::from(bin)] = smaller(best[usize::from(bin)], ssd);
    }
    let steps = [(OUTER - 1, OUTER), (OUTER + 1, OUTER), (OUTER, OUTER - 1), (OUTER, OUTER + 1)];
    let variance = steps.iter().map(|&(x, y)| surface[y][x]).fold(NOISE, f32::max);
    std::array::from_fn(|bin| (-smaller(best[bin] / variance, FARTHEST)).exp())
}
