//! Links by local context, against a slow and literal version of the formula.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::nalgebra::{Similarity2, Vector2};
use setkern_geometry::{Constellation, Keypoint};
use setkern_kernels::{DescriptorNorm, Error, LocalContext, Observer};

fn scattered(count: usize, seed: u64) -> Constellation {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut point =
        |_| Keypoint::new(rng.random(), rng.random()).with_angle(TAU * rng.random::<f64>());
    let points = (0..count).map(&mut point).collect();
    Constellation::new(points, (0..5 * count).map(|_| rng.random()).collect(), 5).unwrap()
}

fn context(change: impl FnOnce(&mut LocalContext)) -> LocalContext {
    let mut context = LocalContext::default();
    change(&mut context);
    context
}

/// A point's nearest neighbours and their sectors.
fn around(set: &Constellation, point: usize, options: &LocalContext) -> Vec<(usize, usize)> {
    let centre = set.keypoints()[point];
    let offset = |other: usize| set.keypoints()[other].position() - centre.position();
    let mut others = Vec::from_iter((0..set.len()).filter(|&other| other != point));
    others.sort_by(|&p, &q| offset(p).norm().total_cmp(&offset(q).norm()));
    let sector = |other: usize| {
        let turns = (offset(other).y.atan2(offset(other).x) - centre.angle).rem_euclid(TAU) / TAU;
        (other, (turns * options.sectors as f64 + 0.5) as usize % options.sectors)
    };
    others.into_iter().take(options.neighbours).map(sector).collect()
}

/// K · (1 + C) for every pair, with `width` candidates a point.
fn literal(
    a: &Constellation,
    b: &Constellation,
    width: usize,
    options: &LocalContext,
) -> Vec<Vec<f64>> {
    let distance = |x: usize, y: usize| -> f64 {
        a.descriptor(x).iter().zip(b.descriptor(y)).map(|(f, g)| f64::from(f - g).powi(2)).sum()
    };
    let candidates = Vec::from_iter((0..a.len()).flat_map(|x| {
        let mut all = Vec::from_iter(0..b.len());
        all.sort_by(|&p, &q| distance(x, p).total_cmp(&distance(x, q)));
        all.into_iter().take(width).map(move |y| (x, y))
    }));
    let turn = |x: usize, y: usize| b.keypoints()[y].angle - a.keypoints()[x].angle;
    let zeros = || vec![vec![0.0; b.len()]; a.len()];
    let mut kernel = zeros();
    let mut context = zeros();
    for _ in 0..=options.iterations {
        let mut raw = zeros();
        for &(x, y) in &candidates {
            context[x][y] = 0.0;
            let of_y = around(b, y, options);
            for (p, s) in around(a, x, options) {
                for &(q, t) in &of_y {
                    let is_next = (s + options.sectors + 1 - t) % options.sectors <= 2;
                    if is_next && (turn(x, y) - turn(p, q)).cos() > FRAC_1_SQRT_2 {
                        context[x][y] += kernel[p][q];
                    }
                }
            }
            raw[x][y] = ((options.alpha * context[x][y] - distance(x, y)) / options.beta).exp();
        }
        for &(x, y) in &candidates {
            let row: f64 = raw[x].iter().sum();
            let column: f64 = raw.iter().map(|row| row[y]).sum();
            kernel[x][y] = raw[x][y] / (row * column).sqrt();
        }
    }
    candidates.iter().for_each(|&(x, y)| kernel[x][y] *= 1.0 + context[x][y]);
    kernel
}

#[test]
fn the_values_are_those_of_the_formula() {
    // All pairs; then eight candidates, from more rows and columns than one product takes.
    for (rows, columns, width, iterations) in [(20, 30, 30, 3), (130, 1100, 8, 1), (9, 9, 9, 0)] {
        let a = scattered(rows, 1);
        let b = scattered(columns, 2);
        let options = context(|own| {
            own.descriptor_norm = DescriptorNorm::None;
            own.neighbours = 12;
            own.iterations = iterations;
        });
        let expected = literal(&a, &b, width, &options);
        let links = options.links(&a, &b, &()).unwrap();
        assert_eq!(links.len(), 3 * rows);
        assert!(links.is_sorted_by(|p, q| p.value >= q.value));
        for link in links {
            let row = &expected[link.from];
            assert!((link.value - row[link.to]).abs() < 1e-3 * link.value, "{link:?}");
            assert!(row.iter().filter(|&&value| value > 1.001 * link.value).count() < 3);
        }
    }
}

#[test]
fn context_links_a_turned_part_whose_descriptors_say_little() {
    let whole = scattered(200, 3);
    let kinds = (0..200).flat_map(|point| (0..5).map(move |kind| f32::from(point % 5 == kind)));
    let whole = whole.with_descriptors(kinds.collect(), 5).unwrap();
    let inside = Vec::from_iter((0..200).filter(|&point| whole.keypoints()[point].x < 0.4));
    let motion = Similarity2::new(Vector2::new(7.0, -3.0), 2.0, 40.0);
    let part = whole.select(&inside).unwrap().transformed(&motion).unwrap();
    let right = |iterations| {
        let links = context(|own| own.iterations = iterations).links(&part, &whole, &()).unwrap();
        links[..40].iter().filter(|link| inside[link.from] == link.to).count()
    };
    assert_eq!(right(3), 40);
    assert!(right(0) < 10);
}

#[test]
fn odd_sets_get_finite_values_or_an_error() {
    let set = scattered(30, 4);
    let links = |a: &Constellation, b: &Constellation| LocalContext::default().links(a, b, &());
    assert!(links(&Constellation::empty(9), &set).unwrap().is_empty());
    assert!(matches!(
        links(&set, &set.with_descriptors(vec![0.0; 30], 1).unwrap()),
        Err(Error::Mismatch { .. })
    ));
    let blank = set.with_descriptors(Vec::new(), 0).unwrap();
    for odd in [blank, set.select(&[3; 30]).unwrap(), set.select(&[0]).unwrap()] {
        let found = links(&odd, &odd).unwrap();
        assert!(!found.is_empty() && found.iter().all(|link| link.value.is_finite()));
    }
    let extreme = context(|own| (own.alpha, own.beta) = (1e6, 1e-6));
    assert!(extreme.links(&set, &set, &()).unwrap().iter().all(|link| link.value.is_finite()));
    assert!(context(|own| own.beta = f64::NAN).links(&set, &set, &()).is_err());
}

#[test]
fn an_observer_can_cancel() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let set = scattered(5, 5);
    assert!(matches!(LocalContext::default().links(&set, &set, &Impatient), Err(Error::Cancelled)));
}
