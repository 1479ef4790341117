//! Stratified folds, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).
//!
//! The class with the fewest unplaced items goes next. Each of its groups, those with most of the
//! class first, joins the fold that has least of the class or, among those, the smallest. With
//! one label an item and no groups, this deals each class evenly over the folds.

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::Error;
use crate::labels::Labels;
use crate::splits::split::{Groups, Split, Splitter, group_numbers};

/// Seeded folds that each hold their share of every class. Each item is tested exactly once.
///
/// With single labels and no groups, two folds differ by at most one item, in each class and in
/// all. Otherwise the balance is greedy. Classes without any item are ignored.
///
/// ```
/// use setkern_eval::{Folds, Labels, Splitter};
///
/// let labels = Labels::from_ids(&[0, 0, 0, 0, 1, 1, 1, 1]);
/// let objects = ["a", "a", "b", "b", "c", "c", "d", "d"];
/// for split in Folds::stratified(2).with_groups(objects).splits(&labels)? {
///     assert_eq!(split.test.len(), 4);
///     assert!(split.test.iter().all(|&i| split.train.iter().all(|&j| objects[i] != objects[j])));
/// }
/// # Ok::<(), setkern_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folds {
    count: usize,
    seed: u64,
    groups: Option<Vec<usize>>,
}

impl Folds {
    /// `count` folds, with seed 0. Splitting refuses fewer than two.
    pub fn stratified(count: usize) -> Self {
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

    /// The fold of each group.
    fn place(&self, groups: &Groups, mut unplaced: Vec<usize>) -> Vec<Option<usize>> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut fold_of = vec![None; groups.sizes.len()];
        let mut held = vec![vec![0; self.count]; unplaced.len()];
        let mut sizes = vec![0; self.count];
        while let Some(class) =
            (0..unplaced.len()).filter(|&c| unplaced[c] > 0).min_by_key(|&c| unplaced[c])
        {
            let mut waiting = groups.shuffled(class, &mut rng);
            waiting.retain(|&group| fold_of[group].is_none());
            waiting.sort_by_cached_key(|&group| Reverse(groups.count(group, class)));
            for group in waiting {
                let crowding = |fold: usize| {
                    groups.classes[group].iter().map(|&c| held[c][fold]).sum::<usize>()
                };
                let best = (0..self.count)
                    .min_by_key(|&fold| (held[class][fold], crowding(fold), sizes[fold]));
                let fold = best.unwrap_or_default();
                fold_of[group] = Some(fold);
                sizes[fold] += groups.sizes[group];
                for &class in &groups.classes[group] {
                    held[class][fold] += 1;
                    unplaced[class] -= 1;
                }
            }
        }
        let mut unlabelled: Vec<usize> =
            (0..fold_of.len()).filter(|&group| fold_of[group].is_none()).collect();
        unlabelled.shuffle(&mut rng);
        for group in unlabelled {
            let fold = (0..self.count).min_by_key(|&fold| sizes[fold]).unwrap_or_default();
            fold_of[group] = Some(fold);
            sizes[fold] += groups.sizes[group];
        }
        fold_of
    }
}

/// Refuses fewer than two folds.
pub(crate) fn check_fold_count(folds: usize) -> Result<(), Error> {
    if folds >= 2 {
        return Ok(());
    }
    Err(Error::Parameter {
        name: "the number of folds",
        expected: "at least 2",
        value: folds as f64,
    })
}

impl Splitter for Folds {
    fn splits(&self, labels: &Labels) -> Result<Vec<Split>, Error> {
        let folds = self.count;
        check_fold_count(folds)?;
        let groups = Groups::new(labels, self.groups.as_deref())?;
        for (class, members) in labels.classes().iter().zip(&groups.of_class) {
            if (1..folds).contains(&members.len()) {
                let unit = if self.groups.is_some() { "group" } else { "item" };
                return Err(Error::ClassSmallerThanFolds {
                    class: class.clone(),
                    size: members.len(),
                    unit,
                    folds,
                });
            }
        }
        let fold_of = self.place(&groups, labels.counts());
        let split =
            |fold| Split::by(labels.len(), |item| fold_of[groups.of_item[item]] == Some(fold));
        Ok((0..folds).map(split).collect())
    }
}
