//! Which items a page of searches or explanations shows, and their captions.

use std::collections::HashMap;

/// How many queries or explanations a page shows.
pub(crate) const MOST_SHOWN: usize = 500;

/// Numbers the items that a page shows, in order of first use.
#[derive(Default)]
pub(crate) struct Shown {
    pub(crate) items: Vec<usize>,
    cards: HashMap<usize, usize>,
}

impl Shown {
    pub(crate) fn card(&mut self, item: usize) -> usize {
        let next = || {
            self.items.push(item);
            self.items.len() - 1
        };
        *self.cards.entry(item).or_insert_with(next)
    }
}

/// The names of some classes, as a phrase.
pub(crate) fn in_words(names: &[String], classes: &[usize]) -> String {
    Vec::from_iter(classes.iter().map(|&class| names[class].as_str())).join(", ")
}
