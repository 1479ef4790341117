use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setkern_features::{
    Extractor, Features, Image, ScaleSpace, colour_histograms, contour_points, edge_points,
};

use crate::pictures::{collage, drawn};

fn assert_valid(extractor: Extractor, image: &Image) {
    let set = extractor.extract(image);
    let [width, height] = [image.width() as f64, image.height() as f64];
    assert_eq!((set.dim(), set.image_size()), (extractor.dim(), Some([width, height])));
    assert!(set.len() <= extractor.max_points.unwrap_or(usize::MAX));
    assert!(set.descriptors().iter().all(|&v| v >= 0.0));
    let within = |t: f64, len: f64| (-0.501..len - 0.499).contains(&t);
    assert!(
        set.keypoints().iter().all(|k| within(k.x, width) && within(k.y, height) && k.scale > 0.0)
    );
    assert_eq!(set, extractor.extract(image));
}

#[test]
fn extreme_shapes_give_valid_sets() {
    for (width, height) in [(1, 1), (1, 5000), (5000, 1), (2, 2), (3, 700)] {
        let image = drawn(width, height, |x, y| ((x + y).powi(2) * 0.37) % 255.0);
        for &features in Features::ALL {
            for max_points in [None, Some(0), Some(1), Some(200)] {
                assert_valid(Extractor::new(features).with_max_points(max_points), &image);
            }
        }
    }
}

#[test]
fn detectors_find_nothing_in_a_flat_picture() {
    for (width, height, grey) in [(1, 1, 0.0), (28, 28, 255.0), (37, 23, 131.0), (777, 601, 201.0)]
    {
        for features in [Features::Sift, Features::ShapeContext] {
            assert!(
                Extractor::new(features).extract(&drawn(width, height, |_, _| grey)).is_empty()
            );
        }
    }
}

#[test]
fn a_large_picture_gives_the_features_of_a_small_one_in_its_own_pixels() {
    let small = collage().resized(512, 384).unwrap();
    let large =
        drawn(2048, 1536, |x, y| small.bytes()[y as usize / 4 * 512 + x as usize / 4].into());
    for features in [Features::Sift, Features::DenseSift, Features::ShapeContext] {
        let [a, b] = [&small, &large].map(|image| Extractor::new(features).extract(image));
        assert!(!a.is_empty() && a.descriptors() == b.descriptors());
        for (p, q) in a.keypoints().iter().zip(b.keypoints()) {
            assert!((4.0 * p.x + 1.5 - q.x).hypot(4.0 * p.y + 1.5 - q.y) < 1e-9);
            assert_eq!((p.angle, 4.0 * p.scale), (q.angle, q.scale));
        }
    }
}

#[test]
fn options_are_stored_under_their_public_names() {
    for &features in Features::ALL {
        assert_eq!(serde_json::to_value(features).unwrap(), features.to_string());
    }
    let stored = r#"{"features":"dense-sift","max_points":200,"upright":false}"#;
    assert_eq!(
        serde_json::from_str::<Extractor>(stored).unwrap(),
        Extractor::new(Features::DenseSift)
    );
}

/// Noise of 2 to 256 levels, in grey or in colour.
fn noise() -> impl Strategy<Value = Image> {
    (1..40usize, 1..40usize, any::<bool>(), 0..8u8).prop_flat_map(|(width, height, rgb, shift)| {
        let bytes = prop::collection::vec(
            any::<u8>().prop_map(move |b| b << shift),
            width * height * if rgb { 3 } else { 1 },
        );
        let build = if rgb { Image::from_rgb8 } else { Image::from_gray8 };
        bytes.prop_map(move |bytes| build(width, height, bytes).unwrap())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_picture_gives_valid_sets(image in noise(), limit in 0..90usize, upright: bool) {
        for &features in Features::ALL {
            let extractor = Extractor::new(features).with_max_points(Some(limit));
            assert_valid(extractor.with_upright(upright), &image);
        }
    }

    #[test]
    fn single_steps_take_any_picture(image in noise(), side in 1..50usize) {
        let space = ScaleSpace::new(&image);
        for points in [space.detect(None), contour_points(&image, None), edge_points(&image, None)] {
            prop_assert_eq!(space.describe(&points)?.len(), points.len());
        }
        let pixels: u32 = colour_histograms(&image, side)?.iter().map(|c| c.count).sum();
        prop_assert_eq!(pixels as usize, image.width() * image.height());
    }
}
