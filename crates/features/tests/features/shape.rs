use std::f64::consts::{FRAC_PI_2, PI};

use setkern_features::{
    Extractor, Features, Frame, Keypoint, contour_points, edge_points, shape_context,
};

use crate::pictures::{collage, digit, drawn, inverted, turned};
use crate::similarity::{between, cosine};

fn assert_same(a: &[Keypoint], b: &[Keypoint]) {
    assert_eq!(a.len(), b.len());
    for p in a {
        let same = |q: &Keypoint| {
            (p.position() - q.position()).norm() < 0.05 && between(p.angle, q.angle) < 0.05
        };
        assert!(b.iter().any(same), "{p:?} has no twin");
    }
}

#[test]
fn a_ring_has_even_points_on_both_contours_with_the_figure_on_their_right() {
    let ring = drawn(100, 100, |x, y| {
        255.0 * (10.5 - ((x - 50.0).hypot(y - 48.0) - 30.0).abs()).clamp(0.0, 1.0)
    });
    let points = contour_points(&ring, Some(60));
    assert_eq!(points.len(), 60);
    for (contour, radius, tangent) in
        [(&points[..40], 40.0, FRAC_PI_2), (&points[40..], 20.0, -FRAC_PI_2)]
    {
        for point in contour {
            let (x, y) = (point.x - 50.0, point.y - 48.0);
            assert!((x.hypot(y) - radius).abs() < 0.1, "{point:?}");
            assert!(between(point.angle, y.atan2(x) + tangent) < 0.02, "{point:?}");
        }
        let gap = |pair: &[Keypoint]| (pair[0].position() - pair[1].position()).norm();
        assert!(contour.windows(2).all(|pair| (gap(pair) - 2.0 * PI).abs() < 0.1));
    }
}

#[test]
fn the_border_closes_a_figure_that_touches_it() {
    let band = drawn(90, 40, |x, _| if (30.0..50.0).contains(&x) { 0.0 } else { 255.0 });
    let points = contour_points(&band, Some(30));
    let outside = |k: &Keypoint| ((k.x - 39.5).abs() - 10.0).max((k.y - 19.5).abs() - 20.0);
    assert!(points.iter().all(|k| outside(k).abs() < 0.4));
    assert!(points.iter().filter(|k| k.y < 0.0).count() >= 4);
}

#[test]
fn specks_get_no_points() {
    let image = drawn(200, 200, |x, y| {
        let speck = x > 180.0 && x % 10.0 < 2.0 && y % 10.0 < 2.0;
        if speck || (x - 90.0).hypot(y - 100.0) < 70.0 { 255.0 } else { 0.0 }
    });
    let points = contour_points(&image, Some(80));
    assert!(points.len() == 80 && points.iter().all(|k| k.x < 170.0));
}

#[test]
fn polarity_does_not_matter() {
    let extractor = Extractor::new(Features::ShapeContext);
    for image in [digit(), collage()] {
        let (a, b) = (extractor.extract(&image), extractor.extract(&inverted(&image)));
        assert_eq!(a.len(), 80);
        assert_same(a.keypoints(), b.keypoints());
    }
}

#[test]
fn plain_grounds_get_contours_and_scenes_get_edges() {
    let extractor = Extractor::new(Features::ShapeContext);
    let figure = digit().resized(112, 112).unwrap();
    assert_eq!(extractor.extract(&figure).keypoints(), contour_points(&figure, Some(80)));
    assert_eq!(extractor.extract(&collage()).keypoints(), edge_points(&collage(), Some(80)));
}

#[test]
fn edge_points_lie_on_the_edge_and_follow_it() {
    let disc =
        drawn(80, 80, |x, y| 200.0 - 120.0 * (25.5 - (x - 40.0).hypot(y - 41.0)).clamp(0.0, 1.0));
    let points = edge_points(&disc, Some(24));
    assert_eq!(points.len(), 24);
    for point in points {
        let (x, y) = (point.x - 40.0, point.y - 41.0);
        assert!(
            (x.hypot(y) - 25.0).abs() < 0.2 && between(point.angle, y.atan2(x) + FRAC_PI_2) < 0.05
        );
    }
}

#[test]
fn only_upright_descriptors_notice_a_turn() {
    for upright in [false, true] {
        let extractor = Extractor::new(Features::ShapeContext).with_upright(upright);
        let (before, after) = (extractor.extract(&digit()), extractor.extract(&turned(&digit())));
        let turn = |k: &Keypoint| Keypoint::new(27.0 - k.y, k.x).with_angle(k.angle + FRAC_PI_2);
        assert_same(&Vec::from_iter(before.keypoints().iter().map(turn)), after.keypoints());

        let mut expected = before.descriptors().to_vec();
        if upright {
            expected.chunks_mut(8).for_each(|ring| ring.rotate_right(2));
        }
        assert!(cosine(&expected, after.descriptors()) > 0.999);
    }
}

#[test]
fn histograms_equal_the_definition() {
    let points = edge_points(&collage(), Some(40));
    let offsets = |p: Keypoint| points.iter().map(move |q| q.position() - p.position());
    let mean =
        points.iter().flat_map(|&p| offsets(p)).map(|d| d.norm()).sum::<f64>() / (40.0 * 39.0);
    let set = shape_context(&points, Frame::Point).unwrap();
    for (i, &p) in points.iter().enumerate() {
        for (bin, &value) in set.descriptor(i).iter().enumerate() {
            let votes = offsets(p).filter(|d| d.norm() > 0.0).map(|d| {
                let ring = (5.5 + 2.0 * (d.norm() / mean).log2()).clamp(0.0, 7.0);
                let sectors_away =
                    between(d.y.atan2(d.x) - p.angle, (bin % 8) as f64 * PI / 4.0) / (PI / 4.0);
                (1.0 - (ring - (bin / 8) as f64).abs()).max(0.0) * (1.0 - sectors_away).max(0.0)
            });
            assert!((votes.sum::<f64>() - f64::from(value)).abs() < 1e-3);
        }
    }
}

#[test]
fn degenerate_point_sets_have_zero_histograms() {
    for count in 0..3 {
        let set = shape_context(&vec![Keypoint::new(1.0, 2.0); count], Frame::Point).unwrap();
        assert_eq!(set.descriptors(), vec![0.0; 64 * count]);
    }
    assert!(shape_context(&[Keypoint::new(f64::INFINITY, 0.0)], Frame::Point).is_err());
}
