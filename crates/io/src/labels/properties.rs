//! Named values that items carry, and picking those that are their labels or targets.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Assignment;
use super::columns::{INDEX_HEADINGS, LABEL_HEADINGS, split_cells};
use crate::Error;
use crate::error::{listed, quoted};
use crate::numbers::{Numbers, is_figure};
use crate::table::{heading, is_missing};

/// Among several columns of numbers, one of these is meant.
const TARGET_HEADINGS: [&str; 4] = ["target", "targets", "y", "graphattributes"];

/// Where a value was written.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) path: Arc<Path>,
    /// 0 in a file that has no lines.
    pub(crate) line: usize,
}

impl Place {
    pub(crate) fn new(path: &Arc<Path>, line: usize) -> Self {
        Self { path: Arc::clone(path), line }
    }

    pub(crate) fn whole(path: &Arc<Path>) -> Self {
        Self::new(path, 0)
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, self.line, cause)
    }
}

struct Cell {
    item: usize,
    place: Place,
    text: String,
}

struct Property {
    name: String,
    cells: Vec<Cell>,
}

impl Property {
    fn has_target_heading(&self) -> bool {
        TARGET_HEADINGS.contains(&heading(&self.name).as_str())
    }

    /// Whether most of its values are numbers, and it does not merely number the items. Under the
    /// heading of targets, misspelt numbers count, lest another column be taken in their place.
    fn could_be_targets(&self) -> bool {
        let filled = self.cells.iter().filter(|cell| !is_missing(&cell.text));
        let is_meant = self.has_target_heading();
        let is_numeric = |cell: &&Cell| {
            is_figure(&cell.text) || is_meant && cell.text.contains(char::is_numeric)
        };
        let name = heading(&self.name);
        2 * filled.clone().filter(is_numeric).count() > filled.count()
            && name != "name"
            && !INDEX_HEADINGS.contains(&name.as_str())
    }
}

/// The columns of a table, the keys of XYZ comments or GraphML graphs, or the like.
#[derive(Default)]
pub(crate) struct Properties {
    all: Vec<Property>,
    by_name: HashMap<String, usize>,
    /// Rows that name no item.
    pub(super) orphans: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Properties {
    pub(crate) fn push(&mut self, name: &str, item: usize, place: Place, text: String) {
        let at = self.by_name.get(name).copied().unwrap_or_else(|| {
            self.by_name.insert(name.to_owned(), self.all.len());
            self.all.push(Property { name: name.to_owned(), cells: Vec::new() });
            self.all.len() - 1
        });
        self.all[at].cells.push(Cell { item, place, text });
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|property| property.name.as_str())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.named(name).is_some()
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.all.iter().any(Property::could_be_targets)
    }

    /// Whether [`targets`](Self::targets) can do without a name.
    pub(crate) fn has_plain_targets(&self) -> bool {
        self.only_targets(Path::new("")).is_ok()
    }

    /// The class names under `name` or, without one, under a name such as `label` if there is one.
    pub(crate) fn classes(
        &self,
        origin: &Path,
        items: usize,
        name: Option<&str>,
    ) -> Result<Option<Assignment<Vec<String>>>, Error> {
        let mut usual = ["graphlabels", "graphlabel"].iter().chain(&LABEL_HEADINGS);
        let property = match name {
            Some(name) => self.required(origin, name)?,
            None => match usual.find_map(|name| self.named(name)) {
                Some(property) => property,
                None => return Ok(None),
            },
        };
        let cells = self.cells(property, items);
        let texts: Vec<_> = cells.iter().map(|cell| cell.text.clone()).collect();
        let labels = split_cells(origin, &texts, &heading(&property.name));
        let filled = cells
            .into_iter()
            .zip(labels.tags)
            .filter(|(_, tags)| labels.is_open || !tags.is_empty());
        let mut assignment = self.assign(origin, items, filled)?;
        assignment.warnings.extend(labels.warnings);
        Ok(Some(assignment))
    }

    /// The numbers under `name`, which is needed unless it is plain which they are.
    pub(crate) fn targets(
        &self,
        origin: &Path,
        items: usize,
        name: Option<&str>,
    ) -> Result<Assignment<f64>, Error> {
        let property = match name {
            Some(name) => self.required(origin, name)?,
            None => self.only_targets(origin)?,
        };
        let mut cells = self.cells(property, items);
        cells.retain(|cell| !is_missing(&cell.text));
        let mut values = Vec::new();
        for in_file in cells.chunk_by(|a, b| a.place.path == b.place.path) {
            let mut numbers = Numbers::new(&in_file[0].place.path);
            for &cell in in_file {
                values.push((cell, numbers.finite(&cell.text, cell.place.line)?));
            }
            numbers.finish()?;
        }
        Ok(Assignment { key: Some(property.name.clone()), ..self.assign(origin, items, values)? })
    }

    fn named(&self, name: &str) -> Option<&Property> {
        let plain = heading(name);
        let exact = self.by_name.get(name).map(|&at| &self.all[at]);
        exact.or_else(|| self.all.iter().find(|other| heading(&other.name) == plain))
    }

    fn required(&self, origin: &Path, name: &str) -> Result<&Property, Error> {
        self.named(name).ok_or_else(|| {
            let advice = match &self.names().collect::<Vec<_>>()[..] {
                [] => "--target needs a table with a header, given by --labels".into(),
                names => format!("--target can name {}", listed(names)),
            };
            Error::in_file(origin, format_args!("has no column or key {}; {advice}", quoted(name)))
        })
    }

    fn only_targets(&self, origin: &Path) -> Result<&Property, Error> {
        let numeric: Vec<_> =
            self.all.iter().filter(|property| property.could_be_targets()).collect();
        let usual: Vec<_> = numeric.iter().copied().filter(|p| p.has_target_heading()).collect();
        let cause = match (&usual[..], &numeric[..]) {
            ([property], _) | (_, [property]) => return Ok(property),
            // Reading its cells will say which of them is no number.
            (_, []) if self.all.len() == 1 => return Ok(&self.all[0]),
            (_, []) => format!(
                "has no column of numbers for --regress; --target can name {}",
                listed(&self.names().collect::<Vec<_>>())
            ),
            _ => format!(
                "any of {} could hold the targets; name one with --target",
                listed(&numeric.iter().map(|property| &property.name).collect::<Vec<_>>())
            ),
        };
        Err(Error::in_file(origin, cause))
    }

    /// The property's cells, and for items without one, those of its name in another letter case.
    fn cells<'a>(&'a self, property: &'a Property, items: usize) -> Vec<&'a Cell> {
        let mut has_own = vec![false; items];
        property.cells.iter().for_each(|cell| has_own[cell.item] = true);
        let alike = self.all.iter().filter(|other| other.name.eq_ignore_ascii_case(&property.name));
        let others = alike.flat_map(|other| &other.cells).filter(|cell| !has_own[cell.item]);
        property.cells.iter().chain(others).collect()
    }

    fn assign<'a, T: PartialEq>(
        &self,
        origin: &Path,
        items: usize,
        values: impl IntoIterator<Item = (&'a Cell, T)>,
    ) -> Result<Assignment<T>, Error> {
        let mut found: Vec<Option<(&Cell, T)>> = (0..items).map(|_| None).collect();
        for (cell, value) in values {
            match &mut found[cell.item] {
                Some((earlier, other)) if *other != value => {
                    return Err(cell.place.error(format_args!(
                        "one item has {} here but {} on line {}; remove one",
                        quoted(&cell.text),
                        quoted(&earlier.text),
                        earlier.place.line
                    )));
                }
                slot => *slot = Some((cell, value)),
            }
        }
        let values = found.into_iter().map(|found| found.map(|(_, value)| value)).collect();
        Ok(Assignment {
            orphans: self.orphans.clone(),
            warnings: self.warnings.clone(),
            ..Assignment::new(origin, values)
        })
    }
}
