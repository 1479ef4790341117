//! Giving the labels of a table to the items of a data set.

use super::columns::read_columns;
use super::{Assignment, Keyed};
use crate::Error;
use crate::error::quoted;

pub(crate) fn assign_labels(table: &Keyed, items: usize) -> Result<Assignment<Vec<String>>, Error> {
    let Keyed { path, header, file_column, rows, .. } = table;
    let labels = read_columns(path, header.as_ref(), rows, Some(*file_column))?;
    let is_tags = header.as_ref().is_some_and(|header| header.column(&["tags"]).is_some());
    let mut found: Vec<Option<(usize, Vec<String>)>> = vec![None; items];
    for ((row, item), tags) in rows.iter().zip(&table.items).zip(labels.tags) {
        let entry = row.cell(*file_column);
        let Some(item) = *item else {
            continue;
        };
        match &mut found[item] {
            _ if tags.is_empty() && !labels.is_open => {}
            Some((_, earlier)) if is_tags => earlier.extend(tags),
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
        key: None,
        origin: path.to_path_buf(),
        values: found.into_iter().map(|found| found.map(|(_, tags)| tags)).collect(),
        declared: labels.declared,
        orphans: table.orphans(),
        warnings: labels.warnings,
    })
}
