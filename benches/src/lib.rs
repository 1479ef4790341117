//! The input of the benchmarks' programs, and the yardstick for their arithmetic.

mod peak;

use std::f64::consts::TAU;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern::features::Image;
use setkern::prelude::{Constellation, Keypoint};

pub use peak::{best_rate, integer_peak};

/// The result of a step that only reports its error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Seeded random points with descriptors of 128 values.
pub fn constellation(points: usize, seed: u64) -> Constellation {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let keypoints = (0..points)
        .map(|_| Keypoint::new(rng.random(), rng.random()).with_angle(TAU * rng.random::<f64>()))
        .collect();
    let descriptors = (0..points * 128).map(|_| rng.random::<f32>().powi(4)).collect();
    Constellation::new(keypoints, descriptors, 128).unwrap()
}

/// A picture file in grey.
pub fn grey(path: &Path) -> Result<Image> {
    let picture = setkern::io::read_picture(path)?;
    let (width, height) = (picture.width(), picture.height());
    let pixels = match picture.channels() {
        1 => picture.into_pixels(),
        _ => Image::from_rgb8(width, height, picture.into_pixels())?.to_gray8().into_owned(),
    };
    Ok(Image::from_gray8(width, height, pixels)?)
}
