//! Repeated hold-outs: a fixed number of training items from each class, and the rest for testing.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, positive};
use crate::labels::Labels;
use crate::splits::split::{Groups, Split, Splitter, group_numbers};

/// Seeded random draws of so many training items from each class.
///
/// The number is exact for single labels without groups. Otherwise whole groups, or multi-label
/// items, are drawn until each class has at least that many, rarest class first; items without a
/// label are only tested. Every class keeps at least one test item. Classes without any item are
/// ignored.
///
/// ```
/// use setkern_eval::{HoldOut, Labels, Splitter};
///
/// let labels = Labels::from_ids(&[0, 0, 0, 1, 1, 1, 1]);
/// let splits = HoldOut::train_per_class(2).with_repeats(3).splits(&labels)?;
/// assert_eq!(splits.len(), 3);
/// assert!(splits.iter().all(|split| split.train.len() == 4 && split.test.len() == 3));
/// # Ok::<(), setkern_eval::Error>(())
/// ```
///
/// # Errors
/// Splitting refuses a class that is too small to give that many items and keep one to test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HoldOut {
    per_class: usize,
    repeats: usize,
    seed: u64,
    groups: Option<Vec<usize>>,
}

impl HoldOut {
    /// One draw of `per_class` training items from each class, with seed 0.
    pub fn train_per_class(per_class: usize) -> Self {
        Self { per_class, repeats: 1, seed: 0, groups: None }
    }

    /// Sets the number of independent draws.
    #[must_use]
    pub fn with_repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps items with equal keys on one side. There is one key for each item.
    #[must_use]
    pub fn with_groups<G: Ord>(self, keys: impl IntoIterator<Item = G>) -> Self {
        Self { groups: Some(group_numbers(keys)), ..self }
    }

    /// One split, or the class that it could not fill.
    fn draw(
        &self,
        groups: &Groups,
        counts: &[usize],
        rng: &mut ChaCha8Rng,
    ) -> Result<Split, usize> {
        let mut order: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0).collect();
        order.sort_by_key(|&class| counts[class]);
        let mut drawn = vec![false; groups.sizes.len()];
        let mut taken = vec![0; counts.len()];
        for class in order {
            for group in groups.shuffled(class, rng) {
                if taken[class] >= self.per_class {
                    break;
                }
                if drawn[group] {
                    continue;
                }
                let classes = &groups.classes[group];
                classes.iter().for_each(|&class| taken[class] += 1);
                drawn[group] = classes.iter().all(|&class| taken[class] < counts[class]);
                if !drawn[group] {
                    classes.iter().for_each(|&class| taken[class] -= 1);
                }
            }
            if taken[class] < self.per_class {
                return Err(class);
            }
        }
        Ok(Split::by(groups.of_item.len(), |item| !drawn[groups.of_item[item]]))
    }
}

impl Splitter for HoldOut {
    fn splits(&self, labels: &Labels) -> Result<Vec<Split>, Error> {
        /// With groups of unequal size, one draw may fail where another would not.
        const ATTEMPTS: usize = 20;

        positive("the number of training items a class", self.per_class as f64)?;
        positive("the number of repeats", self.repeats as f64)?;
        let groups = Groups::new(labels, self.groups.as_deref())?;
        let counts = labels.counts();
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut draw = || self.draw(&groups, &counts, &mut rng);
        let splits = (0..self.repeats)
            .map(|_| (1..ATTEMPTS).fold(draw(), |split, _| split.or_else(|_| draw())));
        splits.collect::<Result<_, _>>().map_err(|class| Error::ClassTooSmallToHoldOut {
            class: labels.classes()[class].clone(),
            size: counts[class],
            groups: groups.of_class[class].len(),
            train: self.per_class,
        })
    }
}
