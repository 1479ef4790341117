//! Extrema of the difference of Gaussians, refined to sub-pixel position and scale.
//!
//! Difference l is layer l + 1 less layer l. Only three rows of each are ever stored.

use std::array;

use setkern_geometry::Keypoint;
use setkern_geometry::nalgebra::{Matrix3, Vector3};

use super::pyramid::{self, BORDER, INTERVALS, LAYERS, Pyramid};
use crate::gradient::{larger, smaller};
use crate::plane::{LANES, View};
use crate::simd::vectorized;

/// The least contrast of an extremum after refinement, in grey levels.
const CONTRAST: f64 = 0.04 * 255.0 / INTERVALS as f64;
/// Pixels of no more contrast than this are not worth refining.
const CANDIDATE_CONTRAST: f32 = 1.0;
/// The ratio of principal curvatures from which an extremum counts as an edge.
const EDGE_RATIO: f64 = 10.0;
const REFINEMENTS: usize = 5;

type Layers<'a> = [View<'a>; LAYERS];

pub(super) struct Extremum {
    pub octave: usize,
    /// The nearest sample: x, y and layer.
    pub sample: [usize; 3],
    offset: Vector3<f64>,
    contrast: f64,
}

impl Extremum {
    /// σ in the octave's pixels.
    pub fn sigma(&self) -> f64 {
        pyramid::sigma(self.sample[2] as f64 + self.offset.z)
    }

    /// Position and σ in the picture's pixels.
    pub fn keypoint(&self) -> Keypoint {
        let [x, y] = [0, 1].map(|axis| self.sample[axis] as f64 + self.offset[axis]);
        pyramid::to_picture(self.octave, Keypoint::new(x, y).with_scale(self.sigma()))
    }
}

/// All extrema, highest contrast first.
pub(super) fn find(pyramid: &Pyramid) -> Vec<Extremum> {
    let mut found = Vec::new();
    for octave in 0..pyramid.octaves() {
        let layers: Layers<'_> = array::from_fn(|layer| pyramid.layer(octave, layer));
        if layers[0].width.min(layers[0].height) > 2 * BORDER {
            let samples = vectorized(
                #[inline(always)]
                || candidates(&layers),
            );
            found.extend(samples.into_iter().filter_map(|sample| refine(&layers, octave, sample)));
        }
    }
    // Two candidates can settle on the same sample.
    let place = |e: &Extremum| (e.octave, e.sample);
    found.sort_by(|a, b| b.contrast.total_cmp(&a.contrast).then(place(a).cmp(&place(b))));
    found.dedup_by_key(|e| place(e));
    found
}

/// The samples that none of their 26 neighbours exceeds in contrast.
#[inline(always)]
fn candidates(layers: &Layers<'_>) -> Vec<[usize; 3]> {
    let (width, height, stride) = (layers[0].width, layers[0].height, layers[0].stride);
    let mut ring = vec![0.0; 3 * (LAYERS - 1) * stride];
    let slot = |y: usize, layer: usize| (y % 3 * (LAYERS - 1) + layer) * stride;
    let (mut highest, mut lowest) = (vec![0.0; stride], vec![0.0; stride]);
    let mut flags = vec![[0u8; LANES]; stride / LANES];
    let mut found = Vec::new();

    for newest in BORDER - 1..=height - BORDER {
        for layer in 0..LAYERS - 1 {
            let below = &layers[layer].values[newest * stride..][..stride];
            let above = &layers[layer + 1].values[newest * stride..][..stride];
            for ((out, a), b) in ring[slot(newest, layer)..].iter_mut().zip(above).zip(below) {
                *out = a - b;
            }
        }
        if newest <= BORDER {
            continue;
        }
        let y = newest - 1;
        for layer in 1..=INTERVALS {
            let rows = [0, 1, 2].map(|y| &ring[slot(y, layer - 1)..][..3 * stride]);
            column_extremes(rows, &mut highest, &mut lowest);
            let centre = &ring[slot(y, layer)..][..stride];
            flag_extrema(centre, &highest, &lowest, flags.as_flattened_mut());
            for (chunk, bytes) in flags.iter().enumerate() {
                let mut bits = u128::from_le_bytes(*bytes);
                while bits != 0 {
                    let x = chunk * LANES + bits.trailing_zeros() as usize / 8 + 1;
                    bits &= bits - 1;
                    if (BORDER..width - BORDER).contains(&x) {
                        found.push([x, y, layer]);
                    }
                }
            }
        }
    }
    found
}

/// The extremes at each x over three rows, each given in three consecutive differences.
#[inline(always)]
fn column_extremes(rows: [&[f32]; 3], highest: &mut [f32], lowest: &mut [f32]) {
    let len = highest.len();
    let lowest = &mut lowest[..len];
    let mut lines = [&rows[0][..len]; 9];
    for (i, line) in lines.iter_mut().enumerate() {
        *line = &rows[i / 3][i % 3 * len..][..len];
    }
    for x in (0..len).step_by(LANES) {
        let mut high = [f32::MIN; LANES];
        let mut low = [f32::MAX; LANES];
        for line in lines {
            let values = &line[x..x + LANES];
            for i in 0..LANES {
                high[i] = larger(high[i], values[i]);
                low[i] = smaller(low[i], values[i]);
            }
        }
        highest[x..x + LANES].copy_from_slice(&high);
        lowest[x..x + LANES].copy_from_slice(&low);
    }
}

/// Sets `flags[x]` to whether `centre[x + 1]` is an extremum.
#[inline(always)]
fn flag_extrema(centre: &[f32], highest: &[f32], lowest: &[f32], flags: &mut [u8]) {
    let len = centre.len() - 2;
    let (centre, flags) = (&centre[1..][..len], &mut flags[..len]);
    let high = [&highest[..len], &highest[1..][..len], &highest[2..][..len]];
    let low = [&lowest[..len], &lowest[1..][..len], &lowest[2..][..len]];
    for x in 0..len {
        let value = centre[x];
        let peak = value >= larger(larger(high[0][x], high[1][x]), high[2][x]);
        let pit = value <= smaller(smaller(low[0][x], low[1][x]), low[2][x]);
        flags[x] =
            u8::from(peak & (value > CANDIDATE_CONTRAST) | pit & (value < -CANDIDATE_CONTRAST));
    }
}

/// Follows the summit of a fitted quadratic until it lies within half a sample, then drops it if
/// it is faint or on an edge.
fn refine(layers: &Layers<'_>, octave: usize, mut sample: [usize; 3]) -> Option<Extremum> {
    let allowed =
        [BORDER..layers[0].width - BORDER, BORDER..layers[0].height - BORDER, 1..INTERVALS + 1];
    for _ in 0..REFINEMENTS {
        let (value, gradient, hessian) = quadratic(layers, sample);
        let offset = -(hessian.try_inverse()? * gradient);
        if offset.iter().all(|step| step.abs() < 0.5) {
            let contrast = (value + 0.5 * gradient.dot(&offset)).abs();
            let trace = hessian.m11 + hessian.m22;
            let determinant = hessian.m11 * hessian.m22 - hessian.m12 * hessian.m12;
            let round = trace * trace * EDGE_RATIO < (EDGE_RATIO + 1.0).powi(2) * determinant;
            return (round && contrast >= CONTRAST).then_some(Extremum {
                octave,
                sample,
                offset,
                contrast,
            });
        }
        for axis in 0..3 {
            sample[axis] = (sample[axis] as f64 + offset[axis] + 0.5) as usize;
            if !allowed[axis].contains(&sample[axis]) {
                return None;
            }
        }
    }
    None
}

/// The difference of Gaussians at a sample, with its first and second derivatives.
fn quadratic(layers: &Layers<'_>, [x, y, layer]: [usize; 3]) -> (f64, Vector3<f64>, Matrix3<f64>) {
    // The 3 × 3 × 3 neighbourhood, in which a step along x, y or σ is 1, 3 or 9 places.
    let mut cube = [0.0; 27];
    for (i, line) in cube.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        let (layer, y) = (layer + i / 3 - 1, y + i % 3 - 1);
        let (below, above) =
            (&layers[layer].row(y)[x - 1..x + 2], &layers[layer + 1].row(y)[x - 1..x + 2]);
        *line = [above[0] - below[0], above[1] - below[1], above[2] - below[2]];
    }
    let at = |offset: isize| f64::from(cube[(13 + offset) as usize]);
    let slope = |a: isize| (at(a) - at(-a)) / 2.0;
    let bend = |a: isize| at(a) + at(-a) - 2.0 * at(0);
    let twist = |a: isize, b: isize| (at(a + b) + at(-a - b) - at(a - b) - at(b - a)) / 4.0;
    let (xy, xs, ys) = (twist(1, 3), twist(1, 9), twist(3, 9));
    let hessian = Matrix3::new(bend(1), xy, xs, xy, bend(3), ys, xs, ys, bend(9));
    (at(0), Vector3::new(slope(1), slope(3), slope(9)), hessian)
}
