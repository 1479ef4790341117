//! Log-polar histograms of a point set.

use std::f64::consts::TAU;

use setkern_geometry::{Frame, Keypoint};

use crate::gradient::{larger, polar, smaller, split};
use crate::simd::vectorized;

const RINGS: usize = 8;
const SECTORS: usize = 8;
/// Length of a descriptor.
pub(crate) const DIM: usize = RINGS * SECTORS;
/// The ring, as a fraction, that lies at the mean distance between points.
const RING_OF_MEAN: f32 = 5.5;

/// The shape context of each point, row after row. Points at one place do not count each other.
pub(crate) fn histograms(points: &[Keypoint], frame: Frame) -> Vec<f32> {
    let count = points.len();
    let mut descriptors = vec![[0.0; DIM]; count];
    let unit = mean_distance(points);
    if unit <= 0.0 {
        return descriptors.into_flattened();
    }
    let xs: Vec<_> = points.iter().map(|p| ((p.x - points[0].x) / unit) as f32).collect();
    let ys: Vec<_> = points.iter().map(|p| ((p.y - points[0].y) / unit) as f32).collect();
    let (mut radii, mut turns) = (vec![0.0; count], vec![0.0; count]);
    vectorized(
        #[inline(always)]
        || {
            for (i, descriptor) in descriptors.iter_mut().enumerate() {
                let angle = if frame == Frame::Upright { 0.0 } else { points[i].angle };
                let ahead = (angle / TAU).rem_euclid(1.0) as f32;
                let (x0, y0) = (xs[i], ys[i]);
                for ((radius, turn), (x, y)) in
                    radii.iter_mut().zip(&mut turns).zip(xs.iter().zip(&ys))
                {
                    (*radius, *turn) = polar(x - x0, y - y0);
                }
                for (&radius, &turn) in radii.iter().zip(&turns) {
                    if radius > 0.0 {
                        count_point(descriptor, radius, turn - ahead + 1.0);
                    }
                }
            }
        },
    );
    descriptors.into_flattened()
}

#[inline(always)]
fn count_point(descriptor: &mut [f32; DIM], radius: f32, turn: f32) {
    let ring = RING_OF_MEAN + 2.0 * radius.log2();
    let (ring, outward) = split(smaller(larger(ring, 0.0), (RINGS - 1) as f32));
    let (sector, onward) = split(turn * SECTORS as f32);
    for (ring, share) in [(ring, 1.0 - outward), (ring + 1, outward)] {
        let bin = |sector: u32| ring as usize % RINGS * SECTORS + sector as usize % SECTORS;
        descriptor[bin(sector)] += share * (1.0 - onward);
        descriptor[bin(sector + 1)] += share * onward;
    }
}

fn mean_distance(points: &[Keypoint]) -> f64 {
    let to_earlier = |(i, p): (usize, &Keypoint)| {
        points[..i].iter().map(|q| (p.position() - q.position()).norm()).sum::<f64>()
    };
    let count = points.len() as f64;
    points.iter().enumerate().map(to_earlier).sum::<f64>() / (count * (count - 1.0) / 2.0).max(1.0)
}
