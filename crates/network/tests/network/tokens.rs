//! Tokens, against those of transformers.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use setkern_features::Image;
use setkern_network::{DEFAULT, Network};

use crate::fixtures::{digits, expected, open, path, pattern, patterns};

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(x, y)| (x - y).abs()).fold(0.0, f32::max)
}

fn assert_same_for_any_threads(network: &Network, pictures: &[Image]) {
    let tokens = |threads| -> Vec<_> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pictures.par_iter().map(|p| network.token(p).unwrap()).collect())
    };
    let alone = tokens(1);
    assert_eq!(tokens(2), alone);
    assert_eq!(tokens(5), alone);
}

#[test]
fn random_networks_agree_with_transformers() {
    for name in ["tiny", "swiglu", "registers"] {
        let network = open(path(name)).unwrap();
        assert_eq!(network.dim(), 16);
        for (picture, expected) in patterns().iter().zip(expected(name)) {
            // Resizing may round a few pixels the other way than Pillow.
            let is_resized = name == "swiglu" || picture.width() != 224;
            let difference = largest_difference(&network.token(picture).unwrap(), &expected);
            let tolerance = if is_resized { 2e-3 } else { 2e-5 };
            assert!(difference < tolerance, "{name}, {picture:?}: {difference}");
        }
    }
}

#[test]
#[ignore = "downloads 88 MB"]
fn the_default_network_agrees_with_transformers() {
    let network = Network::open(DEFAULT).unwrap();
    assert_eq!((network.dim(), network.folder()), (384, None));
    let pictures = [patterns(), digits()].concat();
    let expected = expected(DEFAULT);
    assert_eq!(pictures.len(), expected.len());
    for (picture, expected) in pictures.iter().zip(expected) {
        let cosine = cosine(&network.token(picture).unwrap(), &expected);
        assert!(cosine >= 0.999, "{picture:?}: {cosine}");
    }
    assert_same_for_any_threads(&network, &pictures[..2]);
}

#[test]
fn threads_do_not_change_a_token() {
    assert_same_for_any_threads(&open(path("tiny")).unwrap(), &[patterns(), digits()].concat());
}

#[test]
fn different_pictures_have_different_tokens() {
    let network = open(path("tiny")).unwrap();
    let tokens: Vec<_> = patterns().iter().map(|p| network.token(p).unwrap()).collect();
    assert!(largest_difference(&tokens[1], &tokens[2]) > 0.3);
}

#[test]
fn grey_is_three_equal_channels() {
    let network = open(path("tiny")).unwrap();
    let grey = pattern(90, 300, 1);
    let tripled = grey.bytes().iter().flat_map(|&level| [level; 3]).collect();
    let colour = Image::from_rgb8(90, 300, tripled).unwrap();
    assert_eq!(network.token(&grey).unwrap(), network.token(&colour).unwrap());
}

#[test]
fn a_plain_picture_of_any_shape_has_the_same_token() {
    let network = open(path("tiny")).unwrap();
    let token = |width, height| {
        network.token(&Image::from_gray8(width, height, vec![77; width * height]).unwrap()).unwrap()
    };
    for (width, height) in [(1, 1), (1, 200_000), (200_000, 1), (1500, 1400)] {
        assert_eq!(token(width, height), token(224, 224), "{width} × {height}");
    }
}

#[test]
fn a_large_picture_has_nearly_the_token_of_a_small_copy() {
    let network = open(path("tiny")).unwrap();
    let token = |width, height| network.token(&pattern(width, height, 3)).unwrap();
    assert!(cosine(&token(2000, 1500), &token(1200, 900)) > 0.999);
}
