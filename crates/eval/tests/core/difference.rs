//! Paired intervals.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_eval::{Labels, Outcome, ScoredSplit, Split};

use crate::{assert_close, assert_refused, on_threads};

const ITEMS: usize = 200;

/// Two classes, every item tested, and a score of `signal` for the right class plus `noise`.
fn outcome(signal: f64, noise: &[f64]) -> Outcome {
    let ids: Vec<i64> = (0..noise.len() as i64 + 2).map(|item| item % 2).collect();
    let split =
        Split { train: vec![noise.len(), noise.len() + 1], test: (0..noise.len()).collect() };
    let scores = noise.iter().zip(&ids).flat_map(|(noise, &id)| {
        let score = signal * (id as f64 - 0.5) + noise;
        [-score, score]
    });
    Outcome::new(&Labels::from_ids(&ids), vec![ScoredSplit::new(split, scores.collect())]).unwrap()
}

/// Uniform on (−½, ½), so that a signal s has an EER and an error rate of (1 − s)/2.
fn noise(seed: u64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..ITEMS).map(|_| rng.random_range(-0.5..0.5)).collect()
}

#[test]
fn intervals_cover_the_true_difference_about_95_times_in_100() {
    let mut covered = [0, 0];
    for seed in 0..200 {
        let (better, worse) = (outcome(0.6, &noise(2 * seed)), outcome(0.4, &noise(2 * seed + 1)));
        let found = better.difference_from(&worse).unwrap();
        assert_close(&[found.eer.estimate], &[better.eer() - worse.eer()], 1e-15);
        covered[0] += usize::from((found.eer.low..=found.eer.high).contains(&-0.1));
        covered[1] += usize::from((found.accuracy.low..=found.accuracy.high).contains(&0.1));
    }
    assert!(covered.iter().all(|count| (182..=198).contains(count)), "{covered:?}");
}

#[test]
fn shared_luck_cancels() {
    let width = |seed| {
        let found = outcome(0.5, &noise(seed)).difference_from(&outcome(0.45, &noise(0))).unwrap();
        found.eer.high - found.eer.low
    };
    assert!(2.0 * width(0) < width(1), "{} against {}", width(0), width(1));

    let alone = outcome(0.5, &noise(0));
    let same = alone.difference_from(&alone).unwrap();
    assert_eq!([same.eer.low, same.eer.high, same.accuracy.low, same.accuracy.high], [0.0; 4]);
}

#[test]
fn intervals_do_not_depend_on_the_threads() {
    let found = || outcome(0.6, &noise(0)).difference_from(&outcome(0.4, &noise(1))).unwrap();
    assert_eq!(on_threads(1, found), on_threads(3, found));
}

#[test]
fn outcomes_of_other_items_are_refused() {
    let (whole, part) = (outcome(0.5, &noise(0)), outcome(0.5, &noise(0)[..100]));
    assert_refused(whole.difference_from(&part), "different labels or splits");
}
