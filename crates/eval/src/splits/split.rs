//! Divisions of the items into a training and a test part.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, in_range, length};
use crate::labels::Labels;

/// The indices of the items to train on and of those to test on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The training items.
    pub train: Vec<usize>,
    /// The test items.
    pub test: Vec<usize>,
}

impl Split {
    /// Divides `0..items`; both parts are ascending.
    pub(crate) fn by(items: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..items).partition(|&item| is_test(item));
        Self { train, test }
    }

    /// The split with `numbers[item]` in place of each item.
    #[cfg(feature = "classifier")]
    pub(crate) fn renumbered(&self, numbers: &[usize]) -> Self {
        let renumber = |items: &[usize]| items.iter().map(|&item| numbers[item]).collect();
        Self { train: renumber(&self.train), test: renumber(&self.test) }
    }

    /// Checks that split number `split` tests some of `items` items and trains on none of those.
    pub(crate) fn check(&self, split: usize, items: usize) -> Result<(), Error> {
        in_range("item", &self.train, items)?;
        in_range("item", &self.test, items)?;
        if self.test.is_empty() {
            return Err(Error::Empty("test items"));
        }
        let mut trained = vec![false; items];
        for &item in &self.train {
            trained[item] = true;
        }
        self.test
            .iter()
            .find(|&&item| trained[item])
            .map_or(Ok(()), |&item| Err(Error::Overlap { split, item }))
    }
}

/// A source of splits: [`Folds`](crate::Folds), [`HoldOut`](crate::HoldOut), or given ones.
pub trait Splitter {
    /// The splits of items with these labels.
    fn splits(&self, labels: &Labels) -> Result<Vec<Split>, Error>;
}

impl Splitter for Split {
    fn splits(&self, _: &Labels) -> Result<Vec<Split>, Error> {
        Ok(vec![self.clone()])
    }
}

impl Splitter for [Split] {
    fn splits(&self, _: &Labels) -> Result<Vec<Split>, Error> {
        Ok(self.to_vec())
    }
}

impl Splitter for Vec<Split> {
    fn splits(&self, _: &Labels) -> Result<Vec<Split>, Error> {
        Ok(self.clone())
    }
}

impl<T: Splitter + ?Sized> Splitter for &T {
    fn splits(&self, labels: &Labels) -> Result<Vec<Split>, Error> {
        T::splits(self, labels)
    }
}

/// Numbers the distinct keys by first appearance.
pub(crate) fn group_numbers<G: Ord>(keys: impl IntoIterator<Item = G>) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}

/// The group of each of `items` items: its number from [`group_numbers`], or else the item itself.
pub(crate) fn group_of_each(numbers: Option<&[usize]>, items: usize) -> Result<Vec<usize>, Error> {
    let groups = numbers.map_or_else(|| (0..items).collect(), <[usize]>::to_vec);
    length("group names, one for each item", items, groups.len())?;
    Ok(groups)
}

/// The number of items in each group, given the group of each item.
pub(crate) fn group_sizes(groups: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().for_each(|&group| sizes[group] += 1);
    sizes
}

/// Items that go to one side together. Without groups, each item is a group.
pub(crate) struct Groups {
    /// The group of each item.
    pub of_item: Vec<usize>,
    /// The number of items in each group.
    pub sizes: Vec<usize>,
    /// For each group, the class of each label of each of its items.
    pub classes: Vec<Vec<usize>>,
    /// For each class, the groups that hold some of its items.
    pub of_class: Vec<Vec<usize>>,
}

impl Groups {
    /// `numbers` comes from [`group_numbers`].
    pub fn new(labels: &Labels, numbers: Option<&[usize]>) -> Result<Self, Error> {
        labels.check_contrast()?;
        let of_item = group_of_each(numbers, labels.len())?;
        let sizes = group_sizes(&of_item);
        let mut classes = vec![Vec::new(); sizes.len()];
        for (item, &group) in of_item.iter().enumerate() {
            classes[group].extend(labels.of(item));
        }
        let mut of_class = vec![Vec::new(); labels.classes().len()];
        for (group, classes) in classes.iter().enumerate() {
            for &class in classes {
                let groups: &mut Vec<usize> = &mut of_class[class];
                if groups.last() != Some(&group) {
                    groups.push(group);
                }
            }
        }
        Ok(Self { of_item, sizes, classes, of_class })
    }

    /// The number of items of `class` in `group`.
    pub fn count(&self, group: usize, class: usize) -> usize {
        self.classes[group].iter().filter(|&&other| other == class).count()
    }

    /// The groups that hold items of `class`, in a random order.
    pub fn shuffled(&self, class: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let mut groups = self.of_class[class].clone();
        groups.shuffle(rng);
        groups
    }
}
