//! Pins what version 1 of the extractor returns.

use setkern_features::{Constellation, EXTRACTOR_VERSION, Extractor, Features};

use crate::pictures::{coloured, digit};

/// For each feature, picture and frame: the number of points, then digests of their places and of
/// their descriptors.
const VERSION_1: &str = include_str!("../fixtures/version-1.txt");

/// A sum with scrambled weights. Reordering changes it; another platform's rounding hardly does.
fn digest(values: impl Iterator<Item = f64>) -> f64 {
    values.enumerate().map(|(i, v)| v * ((i as u64 + 1).pow(2) % 1009) as f64 / 504.0 - v).sum()
}

fn summary(set: &Constellation) -> [f64; 3] {
    let places =
        set.keypoints().iter().flat_map(|k| [k.x, k.y, k.scale, k.angle.cos(), k.angle.sin()]);
    [set.len() as f64, digest(places), digest(set.descriptors().iter().map(|&v| f64::from(v)))]
}

#[test]
fn version_1_gives_what_it_always_gave() {
    assert_eq!(EXTRACTOR_VERSION, 1, "keep testing version 1, and pin the new one beside it");
    let pictures = [
        ("digit", digit()),
        ("collage", coloured()),
        ("large", coloured().resized(640, 480).unwrap()),
    ];
    let mut pinned = VERSION_1.lines();
    for features in [
        Features::Sift,
        Features::DenseSift,
        Features::ShapeContext,
        Features::SelfSimilarity,
        Features::Colour,
    ] {
        for (name, image) in &pictures {
            for (frame, upright) in [("turning", false), ("upright", true)] {
                let found = summary(&Extractor::new(features).with_upright(upright).extract(image));
                let line = pinned.next().unwrap();
                let numbers = line.strip_prefix(&format!("{features} {name} {frame} ")).unwrap();
                let close = |(text, value): (&str, f64)| {
                    (text.parse::<f64>().unwrap() - value).abs() < 0.01
                };
                assert!(
                    numbers.split(' ').zip(found).all(close),
                    "expected `{line}`, found {found:?}. Saved models hold features of version 1, so do not \
                     update these figures: keep the old behaviour available to them, and give the new one \
                     the next EXTRACTOR_VERSION."
                );
            }
        }
    }
}
