//! Seeded sets, and the comparison of numbers.

use std::f64::consts::PI;
use std::fmt::Debug;

use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::{Constellation, Keypoint};

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2011), failure_persistence: None, ..Config::default() }
}

/// Scattered, oriented points with descriptor values in [0, 1), a fifth of them zero.
pub fn constellations(seed: u64, sizes: &[usize], dim: usize) -> Vec<Constellation> {
    let rng = &mut rng(seed);
    let set = |&size: &usize| {
        let point = |_| {
            Keypoint::new(rng.random_range(0.0..100.0), rng.random_range(0.0..100.0))
                .with_angle(rng.random_range(-PI..PI))
        };
        let points = (0..size).map(point).collect();
        let values = (0..size * dim).map(|_| rng.random_range(-0.25f32..1.0).max(0.0)).collect();
        Constellation::new(points, values, dim).unwrap()
    };
    sizes.iter().map(set).collect()
}

/// The same points with every descriptor value changed, given its point.
pub fn redescribed(set: &Constellation, change: impl Fn(usize, f32) -> f32) -> Constellation {
    let values = set.descriptors().iter().enumerate().map(|(at, &v)| change(at / set.dim(), v));
    set.with_descriptors(values.collect(), set.dim()).unwrap()
}

/// Every entry is within `relative` of the expected one, or within `floor` absolutely.
#[track_caller]
pub fn assert_within(found: &[f64], expected: &[f64], relative: f64, floor: f64, case: impl Debug) {
    assert_eq!(found.len(), expected.len(), "{case:?}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!(
            (a - b).abs() <= relative * b.abs() + floor,
            "entry {at} is {a:e}, not {b:e}, for {case:?}"
        );
    }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], relative: f64, case: impl Debug) {
    assert_within(found, expected, relative, 0.0, case);
}
