//! The robust fit, on points whose true map is known.

use std::f64::consts::TAU;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::nalgebra::{Matrix3, Point2, Vector2};
use setkern_geometry::{Consensus, Constellation, Error, Frame, Keypoint, MapKind, Placement};

const SIMILARITY: [f64; 9] = [0.6, -0.8, 300.0, 0.8, 0.6, 100.0, 0.0, 0.0, 1.0];
const AFFINE: [f64; 9] = [-1.2, 0.3, 400.0, 0.1, -0.7, 300.0, 0.0, 0.0, 1.0];
const HOMOGRAPHY: [f64; 9] = [1.1, 0.2, 150.0, -0.1, 1.3, 200.0, 0.001, -0.0005, 1.0];

fn bare(points: Vec<Keypoint>) -> Constellation {
    Constellation::new(points, Vec::new(), 0).unwrap()
}

/// Two sets whose first points correspond, with clutter in the second and shuffled links.
struct Task {
    a: Constellation,
    b: Constellation,
    truth: Matrix3<f64>,
    links: Vec<(usize, usize)>,
}

impl Task {
    fn new(rows: [f64; 9], [right, wrong]: [usize; 2], has_frames: bool, seed: u64) -> Self {
        let truth = Matrix3::from_row_slice(&rows);
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut scatter = |count: usize, side: f64| {
            Vec::from_iter((0..count).map(|_| {
                Keypoint::new(rng.random_range(0.0..side), rng.random_range(0.0..side))
                    .with_angle(rng.random_range(0.0..TAU))
                    .with_scale(rng.random_range(1.0..4.0))
            }))
        };
        let mut a = scatter(200, 200.0);
        let mut b = scatter(1000, 600.0);
        for (from, to) in a.iter().zip(&mut b).take(right) {
            let at = truth.transform_point(&from.position());
            let step = |way: Vector2<f64>| truth.transform_point(&(from.position() + way)) - at;
            let ahead = step(Vector2::new(from.angle.cos(), from.angle.sin()));
            let area = step(Vector2::x()).perp(&step(Vector2::y())).abs();
            let [x, y] = [at.x, at.y].map(|v| v + rng.random_range(-0.5..0.5));
            *to = Keypoint::new(x, y)
                .with_angle(ahead.y.atan2(ahead.x))
                .with_scale(from.scale * area.sqrt());
        }
        if !has_frames {
            a.iter_mut().chain(&mut b).for_each(|point| *point = Keypoint::new(point.x, point.y));
        }
        let mut links = Vec::from_iter((0..right).map(|point| (point, point)));
        links.extend((0..wrong).map(|_| (rng.random_range(0..200), rng.random_range(right..1000))));
        links.shuffle(rng);
        Self { a: bare(a), b: bare(b), truth, links }
    }

    fn place(&self, consensus: Consensus) -> Option<Placement> {
        consensus.place(&self.a, &self.b, &self.links).unwrap()
    }

    fn worst_corner(&self, found: &Placement) -> f64 {
        let off = |(corner, at): (&Point2<f64>, &Point2<f64>)| {
            assert!((found.transform.transform_point(corner) - at).norm() < 1e-9);
            (self.truth.transform_point(corner) - at).norm()
        };
        self.a.corners().iter().zip(&found.outline).map(off).fold(0.0, f64::max)
    }
}

fn consensus(change: impl FnOnce(&mut Consensus)) -> Consensus {
    let mut consensus = Consensus::default();
    change(&mut consensus);
    consensus
}

#[test]
fn each_kind_is_recovered_and_named_among_wrong_links() {
    for (&kind, rows) in MapKind::ALL.iter().zip([SIMILARITY, AFFINE, HOMOGRAPHY]) {
        for seed in 0..6 {
            let has_frames = seed % 2 == 0;
            let task = Task::new(rows, [40, if has_frames { 1000 } else { 200 }], has_frames, seed);
            let found = task.place(Consensus::default()).unwrap();
            let right =
                found.kept.iter().filter(|&&at| task.links[at].0 == task.links[at].1).count();
            assert_eq!(found.kind, kind, "seed {seed}");
            assert!(right >= 39 && found.kept.len() <= 42, "{kind}, seed {seed}: {right}");
            assert!(task.worst_corner(&found) < 1.5, "{kind}, seed {seed}");
        }
    }
}

#[test]
fn unrelated_links_give_nothing() {
    for seed in 0..20 {
        let task = Task::new(AFFINE, [0, 600], seed % 2 == 0, seed);
        assert_eq!(task.place(Consensus::default()), None, "seed {seed}");
    }
}

#[test]
fn the_kind_that_is_asked_for_is_given() {
    let task = Task::new(SIMILARITY, [40, 100], true, 0);
    for &kind in MapKind::ALL {
        let found = task.place(consensus(|own| own.kind = Some(kind))).unwrap();
        assert_eq!(found.kind, kind);
        assert_eq!(found.transform.m31 != 0.0, kind == MapKind::Homography);
        assert!(task.worst_corner(&found) < 1.5);
    }
}

#[test]
fn a_seed_gives_one_answer_and_others_nearly_the_same() {
    let task = Task::new(HOMOGRAPHY, [30, 300], false, 1);
    let place = |seed| task.place(consensus(|own| own.seed = seed)).unwrap();
    assert_eq!(place(5), place(5));
    assert!((0..5).all(|seed| task.worst_corner(&place(seed)) < 2.0));
}

#[test]
fn mirrored_and_crushed_copies_are_not_found() {
    let mirrored = [-1.0, 0.0, 400.0, 0.0, 1.0, 100.0, 0.0, 0.0, 1.0];
    let crushed = [1.0, 0.0, 100.0, 0.0, 0.0, 100.0, 0.0, 0.0, 1.0];
    for rows in [mirrored, crushed] {
        assert_eq!(Task::new(rows, [40, 40], false, 2).place(Consensus::default()), None);
    }
}

#[test]
fn orientations_that_disagree_count_unless_the_frame_is_upright() {
    let mut task = Task::new(AFFINE, [40, 40], true, 3);
    let about_face = |point: &Keypoint| point.with_angle(point.angle + TAU / 2.0);
    task.b = bare(task.b.keypoints().iter().map(about_face).collect());
    assert_eq!(task.place(Consensus::default()), None);
    assert!(task.place(consensus(|own| own.frame = Frame::Upright)).is_some());
}

#[test]
fn the_units_do_not_matter() {
    for unit in [1e-30, 1e-3, 1e4, 1e60] {
        let mut task = Task::new(AFFINE, [60, 60], false, 4);
        for set in [&mut task.a, &mut task.b] {
            *set = bare(
                set.keypoints().iter().map(|k| Keypoint::new(unit * k.x, unit * k.y)).collect(),
            );
        }
        let found = task.place(Consensus::default()).unwrap();
        assert!((found.transform.m13 / unit - 400.0).abs() < 3.0, "{unit}: {}", found.transform);
    }
}

#[test]
fn points_on_a_line_get_a_similarity_and_points_at_one_place_nothing() {
    let row =
        |step: f64| bare((0..30).map(|i| Keypoint::new(step * f64::from(i * i), 5.0)).collect());
    let links = Vec::from_iter((0..30).map(|point| (point, point)));
    let place = |a, b| Consensus::default().place(&row(a), &row(b), &links).unwrap();
    let found = place(1.0, 2.0).unwrap();
    assert_eq!(found.kind, MapKind::Similarity);
    assert!((found.transform.m11 - 2.0).abs() < 1e-9);
    assert_eq!([place(0.0, 1.0), place(1.0, 0.0), place(0.0, 0.0)], [None, None, None]);
}

#[test]
fn bad_links_and_errors_are_refused() {
    let set = bare(vec![Keypoint::new(0.0, 0.0)]);
    let empty = Constellation::empty(0);
    assert_eq!(Consensus::default().place(&empty, &empty, &[]), Ok(None));
    let refused = Consensus::default().place(&set, &set, &[(0, 1)]);
    assert_eq!(refused, Err(Error::NoSuchPoint { point: 1, len: 1 }));
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(consensus(|own| own.max_error = Some(bad)).place(&set, &set, &[]).is_err());
    }
}
