//! Seeded samples of the items.
//!
//! The items are shuffled, sorted by their labels, and taken at even steps from a random start,
//! so each combination of labels gets its share of the sample, rounded up or down.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::labels::Labels;

/// The ascending indices of `size` items that keep the classes' proportions, or of all items if
/// there are no more than that.
pub fn stratified_sample(labels: &Labels, size: usize, seed: u64) -> Vec<usize> {
    systematic(labels.len(), size, seed, |item| labels.of(item))
}

/// The ascending indices of `size` of `items` unlabelled items, or of all if there are no more.
pub fn sample(items: usize, size: usize, seed: u64) -> Vec<usize> {
    systematic(items, size, seed, |_| ())
}

fn systematic<K: Ord>(
    items: usize,
    size: usize,
    seed: u64,
    stratum: impl Fn(usize) -> K,
) -> Vec<usize> {
    let mut order: Vec<usize> = (0..items).collect();
    if size >= items {
        return order;
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    order.shuffle(&mut rng);
    order.sort_by_key(|&item| stratum(item));
    let (items, size) = (items as u64, size as u64);
    let start = rng.random_range(0..items);
    let mut chosen: Vec<usize> =
        (0..size).map(|k| order[((k * items + start) / size) as usize]).collect();
    chosen.sort_unstable();
    chosen
}
