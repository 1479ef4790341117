//! Looking for a data set's labels or targets in the places where they may be.

use std::path::{Path, PathBuf};

use super::{OpenOptions, class_folders};
use crate::labels::{
    Assignment, Keyed, Properties, assign_labels, binary_labels, binary_targets, label_lines,
};
use crate::structures::Owners;
use crate::table::Delimited;
use crate::{Error, Labels};

/// Labels or targets as they were found, before they are checked against the items.
pub(super) enum Found {
    Nothing,
    InOrder(Labels),
    Classes(Assignment<Vec<String>>),
    Targets(Assignment<f64>),
}

impl Found {
    pub(super) fn select(self, items: &[usize]) -> Result<Self, Error> {
        Ok(match self {
            Self::Nothing => Self::Nothing,
            Self::InOrder(labels) => Self::InOrder(labels.select(items)?),
            Self::Classes(classes) => Self::Classes(classes.select(items)),
            Self::Targets(targets) => Self::Targets(targets.select(items)),
        })
    }

    /// Classes whose names are all numbers, such as folders of ages, as targets.
    fn into_targets(self, origin: &Path) -> Self {
        let targets = match self {
            Self::InOrder(labels) => Assignment::of_labels(origin, &labels).numbers(),
            Self::Classes(classes) => classes.numbers(),
            _ => return self,
        };
        targets.map_or(Self::Nothing, Self::Targets)
    }
}

/// What a data set offers by way of labels.
#[derive(Default)]
pub(super) struct Clues {
    /// The names of all items, readable or not.
    pub(super) names: Vec<String>,
    /// Its `labels.csv`.
    pub(super) table: Option<PathBuf>,
    /// The folders inside it. Without this its items share one file, which gives them an order.
    pub(super) folders: Option<Vec<String>>,
    pub(super) owners: Option<Owners>,
    /// The outcome of reading the labels that its format provides for.
    pub(super) labels: Option<Result<Labels, Error>>,
    pub(super) properties: Properties,
}

impl Clues {
    pub(super) fn follow(&mut self, origin: &Path, options: &OpenOptions) -> Result<Found, Error> {
        let target = options.target.as_deref();
        if let Some(path) = options.labels.as_ref().or(self.table.as_ref()) {
            if let Some(found) = self.in_binary_file(path, options)? {
                return Ok(found);
            }
            let text = Delimited::read(path)?;
            let is_own = |name| self.properties.has(name) && !text.has_heading(name);
            if options.labels.is_some() || !target.is_some_and(is_own) {
                return self.in_table(&text, options);
            }
        }
        if target.is_some() || options.regress && self.properties.has_numbers() {
            return pick(origin, &self.properties, self.names.len(), options);
        }
        let mut found = match &self.folders {
            Some(folders) => class_folders::classes(origin, &self.names, folders)
                .map_or(Found::Nothing, Found::Classes),
            None => self.labels.take().transpose()?.map_or(Found::Nothing, Found::InOrder),
        };
        if matches!(found, Found::Nothing) {
            let classes = self.properties.classes(origin, self.names.len(), None)?;
            found = classes.map_or(Found::Nothing, Found::Classes);
        }
        Ok(if options.regress { found.into_targets(origin) } else { found })
    }

    fn in_binary_file(&self, path: &Path, options: &OpenOptions) -> Result<Option<Found>, Error> {
        let items = self.names.len();
        Ok(match self.folders {
            Some(_) => None,
            None if options.regress => binary_targets(path, items)?.map(Found::Targets),
            None => binary_labels(path, items)?.map(Found::InOrder),
        })
    }

    fn in_table(&self, text: &Delimited, options: &OpenOptions) -> Result<Found, Error> {
        // A row that names a whole file is for every item in it.
        let names_items = || {
            let mut lines = text.lines().map(|row| row.cell(0).to_lowercase());
            lines.any(|line| line.contains("xyz#") || line.contains("graphml#"))
        };
        let owners = self.owners.as_ref().filter(|_| !names_items());
        let names = owners.map_or(&self.names, |owners| &owners.names);
        let is_ordered = self.folders.is_none();
        let table = Keyed::new(text, names)?;
        let table = table.filter(|table| !is_ordered || table.is_convincing(names.len()));
        let found = match table {
            None if !is_ordered => {
                let cause = format!(
                    "has no rows that name a file, such as {}, and its label; the layout is \
                     `file,label`, `file,tags`, or `file` and a 0/1 column for each class",
                    names[0]
                );
                return Err(Error::in_file(text.path, cause));
            }
            table if options.picks_column() => {
                let columns =
                    Properties::of_table(text, table, names.len(), options.target.as_deref())?;
                pick(text.path, &columns, names.len(), options)?
            }
            Some(table) => Found::Classes(assign_labels(&table, names.len())?),
            None => Found::InOrder(label_lines(text, names.len())?),
        };
        match owners {
            Some(owners) => found.select(&owners.of_items),
            None => Ok(found),
        }
    }
}

fn pick(
    origin: &Path,
    properties: &Properties,
    items: usize,
    options: &OpenOptions,
) -> Result<Found, Error> {
    let target = options.target.as_deref();
    // Items to predict need not have the key that those of the training did, or say which it is.
    let is_clear =
        target.map_or_else(|| properties.has_plain_targets(), |name| properties.has(name));
    if options.labels_optional && options.labels.is_none() && !is_clear {
        return Ok(Found::Nothing);
    }
    Ok(match options.regress {
        true => Found::Targets(properties.targets(origin, items, target)?),
        false => properties.classes(origin, items, target)?.map_or(Found::Nothing, Found::Classes),
    })
}
