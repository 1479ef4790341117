//! Labels in the order of their items, one a line.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Labels;
use super::array::read_label_array;
use super::columns::{LABEL_HEADINGS, read_columns, split_cells};
use super::keyed::FILE_HEADINGS;
use super::lists::indicated;
use crate::error::quoted;
use crate::names::has_picture_extension;
use crate::numbers::{flag, is_number};
use crate::table::{Delimited, Row, heading, words};
use crate::text::{peek_magic, read_bytes};
use crate::{Error, idx, npy};

/// Reads the labels of `items` items, one a line, as for the rows of a Gram matrix.
///
/// A header such as `label` and blank lines are passed over, and `;` or `|` parts several labels.
/// A table with a header, in any layout of `labels.csv`, is read in the order of its rows. So is
/// a `.npy` array or an IDX file of labels.
pub fn read_label_lines(path: impl AsRef<Path>, items: usize) -> Result<Labels, Error> {
    let path = path.as_ref();
    match binary_labels(path, items)? {
        Some(labels) => Ok(labels),
        None => label_lines(&Delimited::read(path)?, items),
    }
}

/// The labels of a `.npy` or IDX file, or `None` for any other file.
pub(crate) fn binary_labels(path: &Path, items: usize) -> Result<Option<Labels>, Error> {
    let magic = peek_magic(path)?;
    match magic {
        _ if magic.starts_with(npy::MAGIC) => {
            read_label_array(path, &read_bytes(path)?, items).map(Some)
        }
        _ if idx::is_idx(&magic) => idx::parse_labels(path, &read_bytes(path)?, items).map(Some),
        _ => Ok(None),
    }
}

pub(crate) fn label_lines(text: &Delimited, items: usize) -> Result<Labels, Error> {
    let path = text.path;
    let rows = match text.delimiter {
        Some(_) => text.rows().collect::<Result<Vec<_>, _>>()?,
        None => Vec::new(),
    };
    let is_header = |at: &usize| {
        let (row, below) = (&rows[*at], &rows[at + 1..]);
        let is_flags = |row: &Row| row.cells.iter().all(|cell| flag(cell).is_some());
        row.cells.len() > 1
            && (row.column(&LABEL_HEADINGS).or(row.column(&FILE_HEADINGS)).is_some()
                || !is_flags(row) && !below.is_empty() && below.iter().all(is_flags))
    };
    let (lines, labels) = match (0..rows.len().min(20)).find(is_header) {
        Some(at) => {
            let (header, rows) = (&rows[at], &rows[at + 1..]);
            check_count(path, rows.len(), items, "label")?;
            (rows.to_vec(), read_columns(path, Some(header), rows, header.column(&FILE_HEADINGS))?)
        }
        None => {
            let (title, lines) = value_lines(text, &LABEL_HEADINGS, items, "label")?;
            let split = |row: &Row| words(row.cell(0)).map(str::to_owned).collect();
            if let Some(tags) = indicated(&Vec::from_iter(lines.iter().map(split))) {
                return Ok(Labels::with_classes(&tags, &[]));
            }
            let cells: Vec<_> = lines.iter().map(|row| row.cell(0).to_owned()).collect();
            (lines, split_cells(path, &cells, &title))
        }
    };
    match labels.tags.iter().position(Vec::is_empty).filter(|_| !labels.is_open) {
        Some(at) => Err(Error::at_line(path, lines[at].line, "the label is missing")),
        None => Ok(Labels::with_classes(&labels.tags, &labels.declared)),
    }
}

/// The heading, if any, and exactly `items` lines that each hold one `what`.
pub(super) fn value_lines(
    text: &Delimited,
    headings: &[&str],
    items: usize,
    what: &str,
) -> Result<(String, Vec<Row>), Error> {
    let mut lines: Vec<_> = text.lines().collect();
    let mut counts = HashMap::new();
    lines.iter().for_each(|row| *counts.entry(row.cell(0)).or_insert(0) += 1);
    let is_heading = |row: &Row| {
        row.column(headings).is_some() && row.cell(0).len() > 1 && counts[row.cell(0)] == 1
    };
    let extra = lines.len().saturating_sub(items);
    let start = match lines.iter().take(extra.max(1)).position(is_heading) {
        Some(at) => at + 1,
        // Words above a column of numbers are its title.
        None if lines[extra..].iter().all(|row| is_number(row.cell(0))) => {
            lines[..extra].iter().take_while(|row| !is_number(row.cell(0))).count()
        }
        None => 0,
    };
    let title = lines.drain(..start).next_back().map_or(String::new(), |row| heading(row.cell(0)));
    if lines.len() > items {
        lines.retain(|row| !row.is_comment());
    }
    check_count(text.path, lines.len(), items, what)?;

    // The lines of a table without a header would each become a class of their own.
    let is_table = |row: &Row| {
        let line = row.cell(0);
        let is_named = line.split_once(' ').is_some_and(|(name, _)| has_picture_extension(name));
        let is_list = line.starts_with('[') || words(line).all(|word| flag(word).is_some());
        is_named || line.contains([',', ';', '\t']) && !is_number(line) && !is_list
    };
    if items > 1 && lines.iter().all(is_table) && are_distinct(&lines) {
        let cause = format!(
            "{} has several cells; give one {what} a line, or head its column `{what}`",
            quoted(lines[0].cell(0))
        );
        return Err(Error::at_line(text.path, lines[0].line, cause));
    }
    Ok((title, lines))
}

fn are_distinct(lines: &[Row]) -> bool {
    lines.iter().map(|row| row.cell(0)).collect::<HashSet<_>>().len() == lines.len()
}

pub(super) fn check_count(
    path: &Path,
    found: usize,
    items: usize,
    what: &str,
) -> Result<(), Error> {
    if found == items {
        return Ok(());
    }
    let cause = format!(
        "has {found} {what}s for {items} items; give one {what} a line, in the order of the items \
         (a header must read `{what}`), or a `file,{what}` table with both columns filled"
    );
    Err(Error::in_file(path, cause))
}
