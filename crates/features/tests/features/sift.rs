use std::f64::consts::FRAC_PI_2;

use setkern_features::{Constellation, Error, Extractor, Features, Image, Keypoint, ScaleSpace};

use crate::pictures::{collage, drawn, turned};
use crate::similarity::{between, cosine};

/// OpenCV's result, moved back by the quarter pixel that its doubling of the picture adds.
fn opencv() -> Constellation {
    let records = include_bytes!("../fixtures/collage.opencv").as_chunks::<144>().0;
    let keypoint = |record: &[u8; 144]| {
        let field = |i: usize| f64::from(f32::from_le_bytes(record.as_chunks().0[i]));
        Keypoint::new(field(0) - 0.25, field(1) - 0.25)
            .with_angle(field(2).to_radians())
            .with_scale(field(3) / 2.0)
    };
    let values = records.iter().flat_map(|record| &record[16..]).map(|&v| f32::from(v));
    Constellation::new(records.iter().map(keypoint).collect(), values.collect(), 128).unwrap()
}

fn everything(image: &Image) -> Constellation {
    let space = ScaleSpace::new(image);
    space.describe(&space.detect(None)).unwrap()
}

/// The descriptor cosines, ascending, of the points of `a` that `b` has too.
fn shared(a: &Constellation, b: &Constellation, pixels: f64, radians: f64) -> Vec<f32> {
    let twin = |(i, p): (usize, &Keypoint)| {
        let same = |q: &Keypoint| {
            (p.position() - q.position()).norm() < pixels
                && (p.scale - q.scale).abs() < pixels
                && between(p.angle, q.angle) < radians
        };
        Some(cosine(a.descriptor(i), b.descriptor(b.keypoints().iter().position(same)?)))
    };
    let mut cosines: Vec<_> = a.keypoints().iter().enumerate().filter_map(twin).collect();
    cosines.sort_by(f32::total_cmp);
    cosines
}

#[test]
fn agrees_with_opencv_in_both_directions() {
    let (ours, theirs) = (everything(&collage()), opencv());
    assert!(theirs.len() > 100);
    for (a, b) in [(&ours, &theirs), (&theirs, &ours)] {
        let cosines = shared(a, b, 0.05, 0.02);
        assert!(cosines.len() * 100 >= a.len() * 97, "{} of {}", cosines.len(), a.len());
        assert!(cosines[0] > 0.98 && cosines[cosines.len() / 2] > 0.995, "{cosines:?}");
    }
}

#[test]
fn describes_opencvs_keypoints_as_opencv_does() {
    let theirs = opencv();
    let ours = ScaleSpace::new(&collage()).describe(theirs.keypoints()).unwrap();
    assert!((0..ours.len()).all(|i| cosine(ours.descriptor(i), theirs.descriptor(i)) > 0.98));
}

#[test]
fn angles_turn_with_the_picture() {
    let before = everything(&collage());
    let turn = |k: &Keypoint| {
        Keypoint::new(116.0 - k.y, k.x).with_angle(k.angle + FRAC_PI_2).with_scale(k.scale)
    };
    let points = before.keypoints().iter().map(turn).collect();
    let expected = Constellation::new(points, before.descriptors().to_vec(), 128).unwrap();
    let cosines = shared(&expected, &everything(&turned(&collage())), 0.5, 0.1);
    assert!(cosines.len() * 100 >= before.len() * 80, "{} of {}", cosines.len(), before.len());
    assert!(cosines[cosines.len() / 2] > 0.99);
}

#[test]
fn a_blob_is_found_at_its_centre_and_faces_up_the_slope() {
    for (size, sigma) in [(28, 2.0), (128, 5.0), (1500, 40.0)] {
        let (cx, cy) = (0.47 * size as f64, 0.52 * size as f64);
        let image = drawn(size, size, |x, y| {
            let (u, v) = ((x - cx) / sigma, (y - cy) / sigma);
            90.0 + 100.0 * (-(u * u + v * v) / 2.0).exp() + 15.0 * v.clamp(-5.0, 5.0)
        });
        let point =
            Extractor::new(Features::Sift).with_upright(true).extract(&image).keypoints()[0];
        assert!((point.x - cx).hypot(point.y - cy) < 0.03 * sigma, "{point:?}");
        assert!((point.scale / sigma - 0.9).abs() < 0.1, "{point:?}");
        assert!(between(point.angle, FRAC_PI_2) < 0.2, "{point:?}");
    }
}

#[test]
fn a_limit_keeps_the_strongest() {
    let spot = |x: f64, y: f64| (-(x * x + y * y) / 32.0).exp();
    let image =
        drawn(128, 64, |x, y| 80.0 * spot(x - 30.0, y - 30.0) + 200.0 * spot(x - 90.0, y - 30.0));
    let space = ScaleSpace::new(&image);
    assert!(space.detect(None).iter().any(|k| k.x < 60.0));
    assert!((space.detect(Some(1))[0].x - 90.0).abs() < 0.5);

    let few = Extractor::new(Features::Sift).with_max_points(Some(30)).extract(&collage());
    assert_eq!(few, everything(&collage()).select(&Vec::from_iter(0..30)).unwrap());
}

#[test]
fn upright_descriptors_are_those_of_angle_zero() {
    let set = Extractor::new(Features::Sift).with_upright(true).extract(&collage());
    let level: Vec<_> = set.keypoints().iter().map(|k| k.with_angle(0.0)).collect();
    assert_ne!(set.keypoints(), level);
    assert!(level.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(
        set.descriptors(),
        ScaleSpace::new(&collage()).describe(&level).unwrap().descriptors()
    );
}

#[test]
fn any_finite_keypoint_can_be_described() {
    let space = ScaleSpace::new(&collage());
    let mut points = Vec::new();
    for place in [-1e99, -3.0, 0.0, 50.0, 116.0, 150.0, 1e10, 1e99] {
        for scale in [1e-300, 0.3, 2.0, 90.0, 1e20, 1e99] {
            for angle in [0.0, 1e-300, FRAC_PI_2, -2.4, 1e99] {
                points.extend(
                    [(place, 50.0), (50.0, place)]
                        .map(|(x, y)| Keypoint::new(x, y).with_scale(scale).with_angle(angle)),
                );
            }
        }
    }
    assert!(space.describe(&points).unwrap().descriptors().iter().all(|v| (0.0..=1.0).contains(v)));
    assert_eq!(space.describe(&[Keypoint::new(-99.0, 0.0)]).unwrap().descriptors(), [0.0; 128]);

    assert!(matches!(space.describe(&[Keypoint::new(f64::NAN, 0.0)]), Err(Error::Geometry(_))));
    let no_size = Keypoint::new(5.0, 5.0).with_scale(0.0);
    assert_eq!(space.describe(&[no_size]), Err(Error::Scale { point: 0, scale: 0.0 }));
}
