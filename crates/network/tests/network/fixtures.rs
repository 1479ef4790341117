//! What `fixtures/make.py` made, and the pictures that it drew.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use setkern_features::Image;
use setkern_network::{Error, Network};

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn open(path: impl AsRef<Path>) -> Result<Network, Error> {
    Network::open(path.as_ref().to_str().unwrap())
}

/// A file of the tiny network.
pub fn tiny(file: &str) -> Vec<u8> {
    fs::read(path("tiny").join(file)).unwrap()
}

/// The tokens that transformers gave for [`patterns`], then for [`digits`] if it saw them.
pub fn expected(network: &str) -> Vec<Vec<f32>> {
    let mut all: Value = serde_json::from_slice(&fs::read(path("tokens.json")).unwrap()).unwrap();
    serde_json::from_value(all[network].take()).unwrap()
}

/// Ramps under a chessboard.
pub fn pattern(width: usize, height: usize, channels: usize) -> Image {
    let level = |index: usize| {
        let (y, x, c) = (index / channels / width, index / channels % width, index % channels);
        let ramp = (x * (c + 1) * 160 / width + y * (3 - c) * 90 / height) % 192;
        let board = (x * 5 / width + y * (c + 3) / height) % 2;
        (ramp + 63 * board) as u8
    };
    let from = if channels == 1 { Image::from_gray8 } else { Image::from_rgb8 };
    from(width, height, (0..width * height * channels).map(level).collect()).unwrap()
}

pub fn patterns() -> Vec<Image> {
    let levels = pattern(59, 400, 1).bytes().iter().map(|level| 255 * (level / 16 % 2)).collect();
    let stripes = Image::from_gray8(59, 400, levels).unwrap();
    vec![pattern(224, 224, 3), pattern(401, 263, 3), pattern(37, 50, 1), stripes]
}

pub fn digits() -> Vec<Image> {
    let bytes = fs::read(path("digits.bin")).unwrap();
    bytes.chunks(28 * 28).map(|digit| Image::from_gray8(28, 28, digit.into()).unwrap()).collect()
}
