//! The dominant gradient directions around an extremum.

use std::array;
use std::f64::consts::TAU;

use super::extrema::Extremum;
use super::pyramid::Pyramid;
use super::window::{Samples, Window};
use crate::gradient::{decay, polar, split};
use crate::plane::LANES;
use crate::simd::vectorized;

const BINS: usize = 36;
/// σ of the votes' Gaussian weight, as a multiple of the extremum's.
const SPREAD: f64 = 1.5;
/// A peak counts when it reaches this share of the highest.
const PEAK_SHARE: f32 = 0.8;

/// The peaks of the histogram of directions, highest first, in [0, 2π).
pub(super) fn dominant(pyramid: &Pyramid, extremum: &Extremum, samples: &mut Samples) -> Vec<f64> {
    let [x, y, layer] = extremum.sample;
    let unit = SPREAD * extremum.sigma();
    let reach = ((3.0 * unit).round() + 0.5) / unit;
    let window = Window { x: x as f64, y: y as f64, angle: 0.0, unit, reach };
    let raw = vectorized(
        #[inline(always)]
        || {
            samples.gather(pyramid.layer(extremum.octave, layer), &window);
            vote(samples)
        },
    );

    let beside = |bins: &[f32; BINS], i: usize, k: usize| {
        (bins[(i + BINS - k) % BINS], bins[(i + k) % BINS])
    };
    let smooth: [f32; BINS] = array::from_fn(|i| {
        let (near, far) = (beside(&raw, i, 1), beside(&raw, i, 2));
        6.0 * raw[i] + 4.0 * (near.0 + near.1) + (far.0 + far.1)
    });
    let least = PEAK_SHARE * smooth.iter().copied().fold(0.0, f32::max);
    let mut peaks = Vec::new();
    for (i, &height) in smooth.iter().enumerate() {
        let (before, after) = beside(&smooth, i, 1);
        if height >= least && height > before && height >= after {
            let (rise, fall) = (f64::from(height - before), f64::from(height - after));
            let summit = i as f64 + 0.5 * (rise - fall) / (rise + fall);
            peaks.push((height, (summit / BINS as f64 + 1.0).fract() * TAU));
        }
    }
    peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
    peaks.into_iter().map(|(_, angle)| angle).collect()
}

#[inline(always)]
fn vote(samples: &Samples) -> [f32; BINS] {
    // Neighbouring pixels mostly share a bin. Separate tallies keep one addition from waiting on
    // the last.
    let mut tallies = [[0.0; 4]; 64];
    for index in 0..samples.batches() {
        let batch = samples.batch(index);
        let (mut bins, mut weights) = ([0; LANES], [0.0; LANES]);
        for i in 0..LANES {
            let (length, turn) = polar(batch.dx[i], batch.dy[i]);
            bins[i] = split(turn * BINS as f32 + 0.5).0;
            weights[i] = length * decay(0.5 * (batch.u[i] * batch.u[i] + batch.v[i] * batch.v[i]));
        }
        for i in 0..LANES {
            tallies[bins[i] as usize % 64][i % 4] += weights[i];
        }
    }
    let total = |bin: usize| tallies[bin].iter().sum::<f32>();
    let mut histogram = array::from_fn(total);
    histogram[0] += total(BINS);
    histogram
}
