//! Labels or numeric targets, as the weights are learned from them.

use std::collections::BTreeMap;

use faer::Mat;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Labels;

/// A few weights need no more items than this, and the cost grows with the cube.
const MOST_ITEMS: usize = 600;
/// Where classes are many, whole ones are left out of the sample, so that the rest keep so many.
const FEWEST_OF_A_CLASS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Truth<'a> {
    Classes(&'a Labels),
    Values(&'a [f64]),
}

impl Truth<'_> {
    /// A seeded sample of `items`, with about as many of each class.
    pub(crate) fn sample(self, items: &[usize], seed: u64) -> Vec<usize> {
        if items.len() <= MOST_ITEMS {
            return items.to_vec();
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut shuffled = items.to_vec();
        shuffled.shuffle(rng);
        if let Self::Classes(labels) = self {
            // Each class gives its next few in turn, the classes in the order of first appearance.
            let mut seen = BTreeMap::new();
            let mut turn = |item: usize| {
                let place = seen.len();
                let (place, count) = seen.entry(labels.of(item).first()).or_insert((place, 0));
                *count += 1;
                ((*count - 1) / FEWEST_OF_A_CLASS, *place, item)
            };
            let mut turns = Vec::from_iter(shuffled.iter().map(|&item| turn(item)));
            turns.sort_unstable();
            shuffled = turns.into_iter().map(|turn| turn.2).collect();
        }
        shuffled.truncate(MOST_ITEMS);
        shuffled
    }

    /// A row for each item and a centred column for each class, or one for the values.
    pub(super) fn targets(self, items: &[usize]) -> Mat<f64> {
        let mut targets = match self {
            Self::Classes(labels) => {
                let mut present = Vec::from_iter(items.iter().flat_map(|&item| labels.of(item)));
                present.sort_unstable();
                present.dedup();
                Mat::from_fn(items.len(), present.len(), |t, c| {
                    f64::from(labels.has(items[t], *present[c]))
                })
            }
            Self::Values(values) => Mat::from_fn(items.len(), 1, |t, _| values[items[t]]),
        };
        for column in 0..targets.ncols() {
            let values = targets.col_as_slice_mut(column);
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.iter_mut().for_each(|value| *value -= mean);
            if let Self::Values(_) = self {
                let largest =
                    values.iter().fold(f64::MIN_POSITIVE, |largest, v| v.abs().max(largest));
                values.iter_mut().for_each(|value| *value /= largest);
            }
        }
        targets
    }
}
