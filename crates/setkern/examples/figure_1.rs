//! Fig. 1 of Sahbi, Audibert and Keriven: matching coloured points with a noisy, moved copy.
//!
//! Each point takes its best match in the copy, by colour alone or by colour and context. In the
//! second setting only the left half of the points is looked for, so the radius is in pixels: one
//! relative to each set's spread would differ between the half and the whole.
//!
//! `cargo run --release -p setkern --example figure_1`

use std::error::Error;
use std::f64::consts::TAU;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const POINTS: usize = 50;
const SIDE: f64 = 100.0;
const NOISE: f32 = 0.15;
const TRIALS: u64 = 200;

/// Points with random orientations and RGB colours, from left to right.
fn scene(rng: &mut ChaCha8Rng) -> Result<Constellation> {
    let point = |_| {
        Keypoint::new(rng.random_range(0.0..SIDE), rng.random_range(0.0..SIDE))
            .with_angle(rng.random_range(0.0..TAU))
    };
    let mut points: Vec<_> = (0..POINTS).map(point).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    Ok(Constellation::new(points, (0..3 * POINTS).map(|_| rng.random()).collect(), 3)?)
}

/// A turned, shifted, noisy and shuffled copy, and the original of each of its points.
fn copy(scene: &Constellation, rng: &mut ChaCha8Rng) -> Result<(Constellation, Vec<usize>)> {
    let turn = rng.random_range(0.0..TAU);
    let ((sin, cos), [x, y]) = (turn.sin_cos(), [(); 2].map(|()| rng.random_range(-SIDE..SIDE)));
    let moved = scene.keypoints().iter().map(|p| {
        Keypoint::new(x + cos * p.x - sin * p.y, y + sin * p.x + cos * p.y)
            .with_angle(p.angle + turn)
    });
    let colours = scene.descriptors().iter().map(|v| v + rng.random_range(-NOISE..NOISE));
    let copy = Constellation::new(moved.collect(), colours.collect(), 3)?;
    let mut originals: Vec<usize> = (0..POINTS).collect();
    originals.shuffle(rng);
    Ok((copy.select(&originals)?, originals))
}

/// The fractions of the leftmost `count` points that the Gaussian and `cdk` match correctly.
fn recovered(count: usize, partition: Partition) -> Result<[f64; 2]> {
    let gaussian = Sum::builder().descriptor_norm(DescriptorNorm::None).build()?;
    let cdk = Cdk::builder().descriptor_norm(DescriptorNorm::None).partition(partition).build()?;
    let mut correct = [0; 2];
    for trial in 0..TRIALS {
        let rng = &mut ChaCha8Rng::seed_from_u64(trial);
        let scene = scene(rng)?;
        let (copy, originals) = copy(&scene, rng)?;
        let sets = [scene.select(&Vec::from_iter(0..count))?, copy];
        let blocks = [
            gaussian.fit(&sets)?.block::<f32>(&sets[0], &sets[1])?,
            cdk.fit(&sets)?.block(&sets[0], &sets[1])?,
        ];
        for (correct, block) in correct.iter_mut().zip(blocks) {
            let links = Assignment::Best.correspondences(&block)?;
            *correct += links.iter().filter(|link| originals[link.to] == link.from).count();
        }
    }
    Ok(correct.map(|correct| correct as f64 / (count as f64 * TRIALS as f64)))
}

fn main() -> Result<()> {
    let whole = recovered(POINTS, Partition::default())?;
    let half = recovered(POINTS / 2, Partition::default().with_radius_px(0.3 * SIDE)?)?;
    println!("correct matches in {TRIALS} trials  Gaussian     cdk");
    for (name, [gaussian, cdk]) in [("all points", whole), ("the left half", half)] {
        println!("{name:<30} {:7.1}% {:6.1}%", 100.0 * gaussian, 100.0 * cdk);
    }
    assert!(whole[1] >= 0.95 && half[1] >= 0.90);
    // At this noise, the nearest of 50 colours is the right one about 61% of the time.
    assert!([whole[0], half[0]].iter().all(|gaussian| (gaussian - 0.61).abs() < 0.03));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
