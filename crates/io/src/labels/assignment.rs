//! Labels or targets for items, before it is known that every item has one.

use std::path::{Path, PathBuf};

use super::Labels;
use crate::Error;
use crate::error::listed;

pub(crate) const SKIP_ADVICE: &str = ". Mend them, or leave them out with --skip-bad";

pub(crate) struct Assignment<T> {
    /// The label file, or the data set.
    pub(crate) origin: PathBuf,
    /// The class names or the target of each item.
    pub(crate) values: Vec<Option<T>>,
    /// The column or key that targets came from.
    pub(crate) key: Option<String>,
    /// Classes that count even if no item has them.
    pub(crate) declared: Vec<String>,
    /// Entries that name no item.
    pub(crate) orphans: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl<T> Assignment<T> {
    pub(crate) fn new(origin: &Path, values: Vec<Option<T>>) -> Self {
        let [declared, orphans, warnings] = Default::default();
        Self { origin: origin.to_owned(), values, key: None, declared, orphans, warnings }
    }

    pub(crate) fn select(self, items: &[usize]) -> Self
    where
        T: Clone,
    {
        Self { values: items.iter().map(|&item| self.values[item].clone()).collect(), ..self }
    }

    /// The values, and the items that they are for. Items without a value and values without an
    /// item are an error or, with `skip_bad`, a warning. `what` is the word for a value.
    pub(crate) fn settle(
        self,
        names: &[String],
        what: &str,
        skip_bad: bool,
        warnings: &mut Vec<String>,
    ) -> Result<(Vec<T>, Vec<usize>), Error> {
        let (kept, dropped): (Vec<_>, Vec<_>) =
            (0..names.len()).partition(|&i| self.values[i].is_some());
        let dropped: Vec<_> = dropped.into_iter().map(|item| names[item].clone()).collect();
        let owners = if dropped.iter().all(|name| name.contains('.')) { "files" } else { "items" };
        let faults = [
            (format!("{owners} without a {what}"), dropped),
            (format!("{what}s without a file"), self.orphans),
        ];
        let faults = faults.iter().filter(|(_, entries)| !entries.is_empty());
        if faults.clone().next().is_some() && (!skip_bad || kept.is_empty()) {
            let faults: Vec<_> =
                faults.map(|(what, all)| format!("{what}: {}", listed(all))).collect();
            let cause = faults.join("; ") + SKIP_ADVICE;
            return Err(Error::in_file(&self.origin, cause));
        }
        warnings.extend(self.warnings);
        warnings.extend(faults.map(|(what, all)| format!("skipped {what}: {}", all.join(", "))));
        Ok((self.values.into_iter().flatten().collect(), kept))
    }
}

impl Assignment<Vec<String>> {
    pub(crate) fn of_labels(origin: &Path, labels: &Labels) -> Self {
        let names =
            |own: &Vec<usize>| own.iter().map(|&class| labels.classes()[class].clone()).collect();
        Self::new(origin, labels.per_item().iter().map(names).map(Some).collect())
    }

    /// The class names as numbers, if each item's is one.
    pub(crate) fn numbers(self) -> Option<Assignment<f64>> {
        let number = |tags: Option<Vec<String>>| match tags.as_deref() {
            None => Some(None),
            Some([name]) => name.parse().ok().filter(|value: &f64| value.is_finite()).map(Some),
            Some(_) => None,
        };
        let values = self.values.into_iter().map(number).collect::<Option<_>>()?;
        Some(Assignment { warnings: self.warnings, ..Assignment::new(&self.origin, values) })
    }
}
