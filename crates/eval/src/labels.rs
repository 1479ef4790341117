//! Which classes each item belongs to.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Error, in_range};

/// Named classes and, for each item, one class (single-label) or any number (multi-label).
///
/// ```
/// use setkern_eval::Labels;
///
/// let labels = Labels::from_names(&["oak", "elm", "oak"]);
/// assert_eq!(labels.classes(), ["elm", "oak"]);
/// assert_eq!(labels.of(2), [1]);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<String>,
    items: Vec<Vec<usize>>,
    multi_label: bool,
}

impl Labels {
    /// Single-label data from each item's index into `classes`, whose names must differ.
    pub fn single(classes: Vec<String>, items: &[usize]) -> Result<Self, Error> {
        let items = items.iter().map(|&class| vec![class]).collect();
        Ok(Self { multi_label: false, ..Self::multi(classes, items)? })
    }

    /// Multi-label data from each item's indices into `classes`. An item may have none.
    pub fn multi(classes: Vec<String>, mut items: Vec<Vec<usize>>) -> Result<Self, Error> {
        let mut seen = BTreeSet::new();
        if let Some(class) = classes.iter().find(|&class| !seen.insert(class)) {
            return Err(Error::DuplicateClass { class: class.clone() });
        }
        for item in &mut items {
            in_range("class", item, classes.len())?;
            item.sort_unstable();
            item.dedup();
        }
        Ok(Self { classes, items, multi_label: true })
    }

    /// Single-label data from any integers. The classes are their distinct values, ascending.
    pub fn from_ids(ids: &[i64]) -> Self {
        Self::from_names(&ids.iter().map(i64::to_string).collect::<Vec<_>>())
    }

    /// Single-label data from each item's class name. The classes are sorted: integers first, by
    /// value, then other names.
    pub fn from_names<S: AsRef<str>>(names: &[S]) -> Self {
        let lists: Vec<&[S]> = names.iter().map(std::slice::from_ref).collect();
        Self { multi_label: false, ..Self::from_name_lists::<S, _>(&lists) }
    }

    /// Multi-label data from each item's class names, sorted as in [`Labels::from_names`].
    pub fn from_name_lists<S: AsRef<str>, L: AsRef<[S]>>(lists: &[L]) -> Self {
        let distinct: BTreeSet<&str> = lists.iter().flat_map(L::as_ref).map(S::as_ref).collect();
        let mut names = Vec::from_iter(distinct);
        names.sort_by_key(|name| name.parse::<i64>().map_err(drop));
        let index: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let indices = |list: &L| {
            let set: BTreeSet<_> = list.as_ref().iter().map(|name| index[name.as_ref()]).collect();
            Vec::from_iter(set)
        };
        Self {
            items: lists.iter().map(indices).collect(),
            classes: names.into_iter().map(String::from).collect(),
            multi_label: true,
        }
    }

    /// The labels of `items`, in that order. All classes stay, even those left without items.
    pub fn select(&self, items: &[usize]) -> Result<Self, Error> {
        in_range("item", items, self.len())?;
        Ok(Self {
            classes: self.classes.clone(),
            items: items.iter().map(|&item| self.items[item].clone()).collect(),
            multi_label: self.multi_label,
        })
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether an item may have other than one class.
    pub fn is_multi_label(&self) -> bool {
        self.multi_label
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The classes of an item, ascending; none if there is no such item.
    pub fn of(&self, item: usize) -> &[usize] {
        self.items.get(item).map_or(&[], Vec::as_slice)
    }

    /// Whether `item` belongs to `class`.
    pub fn has(&self, item: usize, class: usize) -> bool {
        self.of(item).contains(&class)
    }

    /// The number of items in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &class in self.items.iter().flatten() {
            counts[class] += 1;
        }
        counts
    }

    /// Checks that there is something to tell apart: some class holds some items but not all.
    pub(crate) fn check_contrast(&self) -> Result<(), Error> {
        let counts = self.counts();
        if counts.iter().any(|&count| 0 < count && count < self.len()) {
            return Ok(());
        }
        Err(match counts.iter().position(|&count| count > 0) {
            Some(class) => Error::OneClass { class: self.classes[class].clone() },
            None => Error::Empty("labelled items"),
        })
    }
}
