//! The kd-tree partition against a literal search of all pairs.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setkern_geometry::nalgebra::{Similarity2, Vector2};
use setkern_geometry::{Angles, Constellation, Error, Frame, Keypoint, Partition};

type Edges = BTreeSet<(usize, usize, usize)>;

fn by_tree(partition: &Partition, set: &Constellation) -> Edges {
    let mut edges = Edges::new();
    for (c, cell) in partition.neighbours_by_cell(set).iter().enumerate() {
        for i in 0..set.len() {
            assert!(cell.of(i).is_sorted_by(|a, b| a < b));
            edges.extend(cell.of(i).iter().map(|&j| (c, i, j as usize)));
        }
    }
    edges
}

fn by_brute_force(partition: &Partition, set: &Constellation) -> Edges {
    let (sectors, bands, delta) = (partition.sectors(), partition.bands(), 1e-6);
    let epsilon = partition.radius_in(set);
    let mut edges = Edges::new();
    for (i, p) in set.keypoints().iter().enumerate() {
        let distances: Vec<f64> =
            set.keypoints().iter().map(|q| (q.x - p.x).hypot(q.y - p.y)).collect();
        let mut sorted: Vec<f64> = distances.iter().copied().filter(|&r| r > 0.0).collect();
        sorted.sort_by(f64::total_cmp);
        let kth = partition.neighbours().and_then(|k| sorted.get(k - 1).copied());
        let limit = kth.unwrap_or(f64::INFINITY).min(epsilon) * (1.0 + delta);
        for (j, (q, &r)) in set.keypoints().iter().zip(&distances).enumerate() {
            if r == 0.0 || r > limit {
                continue;
            }
            let ahead = if partition.frame() == Frame::Point { p.angle } else { 0.0 };
            let a = ((q.y - p.y).atan2(q.x - p.x) - ahead).rem_euclid(TAU);
            let sector = if partition.angles() == Angles::Signed {
                (a / TAU * sectors as f64 + 0.5 + delta).floor() as usize % sectors
            } else {
                ((a.min(TAU - a) / PI * sectors as f64 + delta).floor() as usize).min(sectors - 1)
            };
            let band = ((r / epsilon * bands as f64 + delta).floor() as usize).min(bands - 1);
            edges.insert((sector * bands + band, i, j));
        }
    }
    edges
}

fn located(points: Vec<Keypoint>) -> Constellation {
    Constellation::new(points, Vec::new(), 0).unwrap()
}

fn sets() -> impl Strategy<Value = Constellation> {
    let scattered = (-50.0..50.0, -50.0..50.0, -7.0..7.0)
        .prop_map(|(x, y, angle)| Keypoint::new(x, y).with_angle(angle));
    // Few distinct sites, so that most are taken several times.
    let on_grid = (0..7, 0..5, 0..8).prop_map(|(x, y, eighths)| {
        Keypoint::new(8.0 * f64::from(x), 8.0 * f64::from(y))
            .with_angle(f64::from(eighths) * PI / 4.0)
    });
    let on_line = (0..40).prop_map(|y| Keypoint::new(3.0, f64::from(y)));
    let many = |point: BoxedStrategy<Keypoint>| prop::collection::vec(point, 0..150);
    prop_oneof![many(scattered.boxed()), many(on_grid.boxed()), many(on_line.boxed())]
        .prop_map(located)
}

fn partitions() -> impl Strategy<Value = Partition> {
    let pixels = prop::option::of(prop::sample::select(vec![4.0, 8.0, 16.0, 40.0]));
    (1..10usize, 1..5usize, 0.1..3.0, pixels, any::<[bool; 2]>(), prop::option::of(1..9usize))
        .prop_map(|(sectors, bands, radius, pixels, [signed, upright], k)| {
            let p = Partition::new(sectors, bands).unwrap().with_radius(radius).unwrap();
            let p = pixels.map_or(p, |px| p.with_radius_px(px).unwrap());
            let p = k.map_or(p, |k| p.with_neighbours(k).unwrap());
            p.with_angles(if signed { Angles::Signed } else { Angles::Unsigned })
                .with_frame(if upright { Frame::Upright } else { Frame::Point })
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tree_equals_brute_force(set in sets(), partition in partitions()) {
        prop_assert_eq!(by_tree(&partition, &set), by_brute_force(&partition, &set));
    }

    #[test]
    fn similarities_keep_the_cells(set in sets(), turn in -3.0..3.0, zoom in 0.1..10.0, shift in -99.0..99.0) {
        let moved = set.transformed(&Similarity2::new(Vector2::new(shift, 7.0), turn, zoom)).unwrap();
        for partition in [Partition::default(), Partition::paper().with_neighbours(4).unwrap()] {
            prop_assert_eq!(by_tree(&partition, &set), by_tree(&partition, &moved));
        }
    }
}

#[test]
fn points_at_one_location_are_not_neighbours() {
    let set = located(vec![Keypoint::new(2.0, 5.0); 300]);
    assert!(by_tree(&Partition::default().with_radius_px(9.0).unwrap(), &set).is_empty());
    assert!(by_tree(&Partition::default(), &set).is_empty());
}

#[test]
fn ties_on_a_grid_all_stay() {
    let site = |i: u32| Keypoint::new(0.1 * f64::from(i % 23), 0.1 * f64::from(i / 23 % 19));
    // The first hundred sites are taken twice.
    let set = located((0..23 * 19 + 100).map(site).collect());
    for k in [1, 4, 5, 9, 21, 250, 400, usize::MAX] {
        let partition = Partition::default().with_neighbours(k).unwrap();
        assert_eq!(by_tree(&partition, &set), by_brute_force(&partition, &set), "k = {k}");
    }
}

/// A search that looked at every pair inside the radius would make 4 · 10¹⁰ steps here.
#[test]
fn few_neighbours_of_very_many_points_are_found() {
    let crowd = std::iter::repeat_n(Keypoint::new(-50.0, 0.0), 100_000);
    let grid = (0..100_000).map(|i| Keypoint::new(f64::from(i % 400), f64::from(i / 400)));
    let set = located(crowd.chain(grid).collect());
    let partition = Partition::new(1, 1).unwrap().with_radius_px(1e4).unwrap();
    let cells = partition.with_neighbours(3).unwrap().neighbours_by_cell(&set);
    assert_eq!(cells[0].of(7), [100_000, 100_400, 100_800]);
    assert_eq!(cells[0].of(100_405), [100_005, 100_404, 100_406, 100_805]);
}

#[test]
fn bad_values_are_named() {
    let nan = vec![Keypoint::new(0.0, 0.0), Keypoint::new(1.0, f64::NAN)];
    assert_eq!(Constellation::new(nan, vec![], 0), Err(Error::NotFinite { point: 1, field: "y" }));
    assert!(Constellation::new(vec![Keypoint::new(0.0, 0.0)], vec![1.0], 2).is_err());
    assert!(Partition::new(0, 1).is_err());
    assert!(Partition::default().with_radius(f64::NAN).is_err());
    assert!(Partition::default().with_neighbours(0).is_err());
}
