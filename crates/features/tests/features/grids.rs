use setkern_features::{Extractor, Features};

use crate::pictures::{collage, digit, drawn, inverted};

#[test]
fn a_digit_gives_six_by_six_centred_upright_points() {
    for features in [Features::DenseSift, Features::SelfSimilarity] {
        let set = Extractor::new(features).extract(&digit());
        let found: Vec<_> = set.keypoints().iter().map(|k| (k.x, k.y, k.angle)).collect();
        let along = |i: u8| 3.5 + 4.0 * f64::from(i);
        assert_eq!(found, Vec::from_iter((0..36).map(|i| (along(i % 6), along(i / 6), 0.0))));
    }
}

#[test]
fn photos_nearly_fill_the_limit() {
    for features in [Features::DenseSift, Features::SelfSimilarity, Features::Colour] {
        for (width, height) in [(384, 256), (300, 300), (600, 800)] {
            let count =
                Extractor::new(features).extract(&collage().resized(width, height).unwrap()).len();
            assert!((150..=200).contains(&count), "{features}: {count}");
        }
    }
}

#[test]
fn dense_sift_is_zero_on_flat_patches_and_of_unit_length_on_an_edge() {
    let step = drawn(700, 333, |x, _| if x < 350.0 { 77.0 } else { 201.0 });
    let set = Extractor::new(Features::DenseSift).extract(&step);
    for (i, point) in set.keypoints().iter().enumerate() {
        let along_x: f32 = set.descriptor(i).iter().step_by(8).map(|v| v * v).sum();
        match (point.x - 350.0).abs() / point.scale {
            ..6.0 => assert!((along_x - 1.0).abs() < 1e-4),
            10.0.. => assert_eq!(set.descriptor(i), [0.0; 128]),
            _ => assert!(along_x < 1.0001),
        }
    }
}

#[test]
fn self_similarity_follows_a_line() {
    let line = drawn(57, 57, |x, y| if (x - y).abs() < 2.0 { 255.0 } else { 0.0 });
    let set = Extractor::new(Features::SelfSimilarity).with_max_points(Some(1)).extract(&line);
    for (bin, &value) in set.descriptors().iter().enumerate().skip(16) {
        assert_eq!(value == 1.0, bin % 4 == 1, "bin {bin} is {value}");
    }
}

#[test]
fn self_similarity_fills_every_bin_and_ignores_polarity() {
    let extractor = Extractor::new(Features::SelfSimilarity);
    assert!(extractor.extract(&drawn(60, 60, |_, _| 9.0)).descriptors().iter().all(|&v| v == 1.0));
    assert_eq!(extractor.extract(&collage()), extractor.extract(&inverted(&collage())));
}
