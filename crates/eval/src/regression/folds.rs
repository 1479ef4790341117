//! Folds for items that have no classes.

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::error::{Error, Result};
use crate::Split;
use crate::splits::folds::check_fold_count;
use crate::splits::split::{group_numbers, group_of_each, group_sizes};

/// Seeded, unstratified folds. Each item is tested exactly once.
///
/// The groups are shuffled and then join the smallest fold one by one, the largest groups first.
/// Without groups, two folds differ by at most one item.
///
/// ```
/// use setkern_eval::regression::PlainFolds;
///
/// let molecules = ["a", "a", "a", "b", "b", "c"];
/// let splits = PlainFolds::new(2).with_groups(molecules).splits(6)?;
/// assert_eq!(splits[0].test, [0, 1, 2]);
/// assert_eq!(splits[1].test, [3, 4, 5]);
/// # Ok::<(), setkern_eval::regression::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlainFolds {
    count: usize,
    seed: u64,
    groups: Option<Vec<usize>>,
}

impl PlainFolds {
    /// `count` folds, with seed 0.
    pub fn new(count: usize) -> Self {
        Self { count, seed: 0, groups: None }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps items with equal keys in one fold. There is one key for each item.
    #[must_use]
    pub fn with_groups<G: Ord>(self, keys: impl IntoIterator<Item = G>) -> Self {
        Self { groups: Some(group_numbers(keys)), ..self }
    }

    /// The splits of `items` items. It refuses fewer than two folds, and more folds than groups.
    pub fn splits(&self, items: usize) -> Result<Vec<Split>> {
        let folds = self.count;
        check_fold_count(folds)?;
        let group_of = group_of_each(self.groups.as_deref(), items)?;
        let sizes = group_sizes(&group_of);
        if sizes.len() < folds {
            let unit = if self.groups.is_some() { "group" } else { "item" };
            return Err(Error::FewerThanFolds { size: sizes.len(), unit, folds });
        }

        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        order.sort_by_key(|&group| Reverse(sizes[group]));
        let mut fold_of = vec![0; sizes.len()];
        let mut held = vec![0usize; folds];
        for group in order {
            fold_of[group] = (0..folds).min_by_key(|&fold| held[fold]).unwrap_or_default();
            held[fold_of[group]] += sizes[group];
        }
        Ok((0..folds)
            .map(|fold| Split::by(items, |item| fold_of[group_of[item]] == fold))
            .collect())
    }
}
