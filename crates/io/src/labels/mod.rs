//! Class labels, numeric targets and the files that hold them.

mod array;
mod assignment;
mod columns;
mod groups;
mod keyed;
mod lines;
mod lists;
mod named_columns;
mod properties;
mod table;
mod targets;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub(crate) use array::labels_from_array;
pub(crate) use assignment::{Assignment, SKIP_ADVICE};
pub use columns::class_name;
pub(crate) use columns::{INDEX_HEADINGS, TRUTH_HEADINGS};
pub use groups::read_groups;
pub(crate) use keyed::Keyed;
pub use lines::read_label_lines;
pub(crate) use lines::{binary_labels, label_lines};
pub(crate) use properties::{Place, Properties};
pub(crate) use table::assign_labels;
pub(crate) use targets::binary_targets;
pub use targets::{read_label_column, read_targets};

use crate::Error;
use crate::names::natural_order;
use crate::numbers::is_number;
use crate::table::is_spreadsheet_error;

/// The classes of each item of a data set.
///
/// ```
/// use setkern_io::Labels;
///
/// let labels = Labels::from_names(["s10", "s2", "s10"]);
/// assert_eq!(labels.classes(), ["s2", "s10"]);
/// assert_eq!(labels.single(), Some(vec![1, 0, 1]));
/// ```
///
/// Any names will do. Building sorts them, in O(n log n) time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<String>,
    per_item: Vec<Vec<usize>>,
}

impl Labels {
    /// One class name for each item.
    pub fn from_names<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Self {
        Self::from_tags(names.into_iter().map(|name| [name]))
    }

    /// Any number of class names for each item.
    pub fn from_tags<S: Into<String>>(
        tags: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Self {
        let tags = tags.into_iter().map(|own| own.into_iter().map(Into::into).collect());
        Self::with_classes(&tags.collect::<Vec<_>>(), &[])
    }

    /// `declared` classes are kept even if no item has them.
    pub(crate) fn with_classes(tags: &[Vec<String>], declared: &[String]) -> Self {
        let names: BTreeSet<_> = tags.iter().flatten().chain(declared).collect();
        let mut classes: Vec<String> = names.into_iter().cloned().collect();
        let value = |name: &String| name.parse::<f64>().unwrap_or(f64::NAN);
        classes.sort_by(|a, b| natural_order(a, b));
        if classes.iter().all(|name| value(name).is_finite()) {
            classes.sort_by(|a, b| value(a).total_cmp(&value(b)));
        }
        Self { per_item: index_tags(&classes, tags.iter()), classes }
    }

    /// The class names in natural order: `s2` before `s10`, and numbers by value.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// For each item, its indices into [`classes`](Self::classes), ascending.
    pub fn per_item(&self) -> &[Vec<usize>] {
        &self.per_item
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.per_item.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.per_item.is_empty()
    }

    /// Whether some item has several classes, or none.
    pub fn is_multi_label(&self) -> bool {
        self.per_item.iter().any(|own| own.len() != 1)
    }

    /// The one class of each item, unless the data is multi-label.
    pub fn single(&self) -> Option<Vec<usize>> {
        (!self.is_multi_label()).then(|| self.per_item.concat())
    }

    /// Number of items in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.per_item.iter().flatten().for_each(|&class| counts[class] += 1);
        counts
    }

    /// The labels of the given items, in the given order. All classes stay, with their indices.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        let len = self.len();
        let own = |&index: &usize| {
            self.per_item.get(index).cloned().ok_or(Error::NoSuchItem { index, len })
        };
        let per_item = indices.iter().map(own).collect::<Result<_, _>>()?;
        Ok(Self { classes: self.classes.clone(), per_item })
    }

    /// The same labels numbered as in `classes`, such as those of a training set. Classes that it
    /// lacks follow at the end.
    pub fn aligned_to(&self, classes: &[String]) -> Self {
        let known: BTreeSet<_> = classes.iter().collect();
        let unseen = self.classes.iter().filter(|name| !known.contains(name));
        let classes: Vec<_> = classes.iter().chain(unseen).cloned().collect();
        let tags = self.per_item.iter().map(|own| own.iter().map(|&class| &self.classes[class]));
        Self { per_item: index_tags(&classes, tags), classes }
    }

    /// Fails, with a message that names `origin` and `--regress`, if these are numeric targets
    /// rather than classes: all are numbers, some with decimals, and most items are alone in their
    /// class.
    pub fn check_classes(&self, origin: impl AsRef<Path>) -> Result<(), Error> {
        let Some(example) = self.example_of_target() else {
            return Ok(());
        };
        let cause = format!(
            "its labels are decimal numbers that seldom repeat, such as {example}, so they are not \
             classes; to predict them as numeric targets, add --regress"
        );
        Err(Error::in_file(origin.as_ref(), cause))
    }

    /// One of the labels, if they are numeric targets rather than classes.
    pub(crate) fn example_of_target(&self) -> Option<&String> {
        self.decimal().filter(|_| self.are_mostly_alone())
    }

    /// A class that has decimals, if all classes are numbers.
    fn decimal(&self) -> Option<&String> {
        let decimal = self.classes.iter().find(|name| name.contains(['.', ',']));
        decimal.filter(|_| self.classes.iter().all(|name| is_number(name)))
    }

    fn are_mostly_alone(&self) -> bool {
        2 * self.counts().iter().filter(|&&count| count == 1).count() > self.len()
    }

    /// Warnings about class names that are probably slips, such as `Sea` beside `sea`, or `N/A`.
    /// [`Dataset::warnings`](crate::Dataset::warnings) includes them.
    pub fn doubts(&self) -> Vec<String> {
        let words: Vec<_> = self.classes.iter().filter(|name| !is_number(name)).collect();
        let mut seen = HashMap::new();
        let mut doubts = Vec::new();
        for name in &self.classes {
            let plain = name.trim_end_matches(['.', ' ']).to_lowercase();
            let is_blank = ["na", "n/a", "nan", "inf", "null", "?"].contains(&plain.as_str());
            if is_blank || is_spreadsheet_error(name) {
                doubts.push(format!("{name:?} is read as a class, not as a missing label"));
            } else if words == [name] && self.classes.len() > 2 {
                doubts.push(format!("{name:?} is read as a class, though all others are numbers"));
            }
            if let Some(other) = seen.insert(plain, name) {
                doubts.push(format!("{other:?} and {name:?} are read as different classes"));
            }
        }
        if self.classes.len() > 10 && self.decimal().is_some() && !self.are_mostly_alone() {
            doubts.push(format!(
                "{} decimal numbers are read as classes; as numeric targets they need --regress",
                self.classes.len()
            ));
        }
        doubts
    }
}

fn index_tags<'a>(
    classes: &[String],
    tags: impl Iterator<Item = impl IntoIterator<Item = &'a String>>,
) -> Vec<Vec<usize>> {
    let index: HashMap<_, _> = classes.iter().zip(0..).collect();
    let ascending = |own: BTreeSet<usize>| own.into_iter().collect();
    tags.map(|own| ascending(own.into_iter().map(|name| index[name]).collect())).collect()
}
