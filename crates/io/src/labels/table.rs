//! Giving the labels of a table to the items of a data set.

use std::path::PathBuf;

use super::columns::read_columns;
use super::{Keyed, Labels};
use crate::Error;
use crate::error::{listed, quoted};

/// Labels for items, before it is known that every item has one and every label an item.
pub(crate) struct Assignment {
    /// The label file, or the folder of class folders.
    pub(crate) origin: PathBuf,
    /// The class names of each item.
    pub(crate) tags: Vec<Option<Vec<String>>>,
    pub(crate) declared: Vec<String>,
    /// Entries that name no item.
    pub(crate) orphans: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl Assignment {
    pub(crate) const ADVICE: &str = ". Mend them, or leave them out with --skip-bad";

    /// The labels, and the items that they are for. Items without a label and labels without an
    /// item are an error or, with `skip_bad`, a warning.
    pub(crate) fn settle(
        self,
        names: &[String],
        skip_bad: bool,
        warnings: &mut Vec<String>,
    ) -> Result<(Labels, Vec<usize>), Error> {
        let (kept, dropped): (Vec<_>, Vec<_>) =
            (0..names.len()).partition(|&i| self.tags[i].is_some());
        let dropped: Vec<_> = dropped.into_iter().map(|item| names[item].clone()).collect();
        let faults = [("files without a label", dropped), ("labels without a file", self.orphans)];
        let faults = faults.iter().filter(|(_, entries)| !entries.is_empty());
        if faults.clone().next().is_some() && (!skip_bad || kept.is_empty()) {
            let faults: Vec<_> =
                faults.map(|(what, all)| format!("{what}: {}", listed(all))).collect();
            let cause = faults.join("; ") + Self::ADVICE;
            return Err(Error::in_file(&self.origin, cause));
        }
        warnings.extend(self.warnings);
        warnings.extend(faults.map(|(what, all)| format!("skipped {what}: {}", all.join(", "))));
        let tags: Vec<_> = self.tags.into_iter().flatten().collect();
        Ok((Labels::with_classes(&tags, &self.declared), kept))
    }
}

pub(crate) fn assign_labels(table: &Keyed, items: usize) -> Result<Assignment, Error> {
    let Keyed { path, header, file_column, rows, .. } = table;
    let labels = read_columns(path, header.as_ref(), rows, Some(*file_column))?;
    let title = header.as_ref().and_then(|header| header.column(&["tags"]));
    let mut found: Vec<Option<(usize, Vec<String>)>> = vec![None; items];
    let mut orphans = Vec::new();
    for ((row, item), tags) in rows.iter().zip(&table.items).zip(labels.tags) {
        let entry = row.cell(*file_column);
        let Some(item) = *item else {
            let entry = if entry.is_empty() { "an empty name" } else { entry };
            orphans.push(format!("{entry} (line {})", row.line));
            continue;
        };
        match &mut found[item] {
            _ if tags.is_empty() && !labels.is_open => {}
            Some((_, earlier)) if title.is_some() => earlier.extend(tags),
            Some((line, earlier)) if *earlier != tags => {
                let cause = format!(
                    "{} is labelled {tags:?} here but {earlier:?} on line {line}; remove one row, \
                     or head the column `tags` if both are meant",
                    quoted(entry)
                );
                return Err(Error::at_line(path, row.line, cause));
            }
            slot => *slot = Some((row.line, tags)),
        }
    }
    Ok(Assignment {
        origin: path.to_path_buf(),
        tags: found.into_iter().map(|found| found.map(|(_, tags)| tags)).collect(),
        declared: labels.declared,
        orphans,
        warnings: labels.warnings,
    })
}
