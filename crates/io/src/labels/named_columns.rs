//! A table as named columns, among which the labels or targets are still to be picked.

use std::sync::Arc;

use super::keyed::FILE_HEADINGS;
use super::lines::check_count;
use super::{Keyed, Place, Properties};
use crate::Error;
use crate::error::quoted;
use crate::numbers::is_number;
use crate::table::{Delimited, Row, heading};

impl Properties {
    /// The columns of a table whose rows are `keyed` by name or else in the order of the items.
    pub(crate) fn of_table(
        text: &Delimited,
        keyed: Option<Keyed>,
        items: usize,
        target: Option<&str>,
    ) -> Result<Self, Error> {
        let mut properties = Self::default();
        // Whole numbers may match the items' indices by chance.
        let is_target = |table: &Keyed| {
            let titles = table.header.as_ref().zip(target);
            titles.is_some_and(|(header, name)| {
                heading(header.cell(table.file_column)) == heading(name)
            })
        };
        let (header, rows, owners, file_column) = match keyed.filter(|table| !is_target(table)) {
            Some(table) => {
                properties.orphans = table.orphans();
                (table.header, table.rows, table.items, Some(table.file_column))
            }
            None => {
                let (header, rows) = rows_in_order(text, target)?;
                if let Some(header) = &header
                    && header.cells.len() == 1
                    && rows.len() + 1 == items
                {
                    let cause = format!(
                        "{} is not a plain number; as a header, it leaves {} targets for {items} items",
                        quoted(header.cell(0)),
                        rows.len()
                    );
                    return Err(Error::at_line(text.path, header.line, cause));
                }
                check_count(text.path, rows.len(), items, "target")?;
                if header.as_ref().is_some_and(|header| header.column(&FILE_HEADINGS).is_some()) {
                    let cause =
                        "its names are not those of the items, so its rows are taken in order";
                    properties.warnings.push(format!("{}: {cause}", text.path.display()));
                }
                (header, rows, (0..items).map(Some).collect(), None)
            }
        };
        let width = match &header {
            Some(header) => header.cells.len(),
            None => rows.first().map_or(0, |row| row.cells.len()).max(file_column.map_or(0, |_| 2)),
        };
        let title = |column: usize| match &header {
            Some(header) => header.cell(column).to_owned(),
            None => format!("column {}", column + 1),
        };
        let titles: Vec<_> = (0..width).map(title).collect();
        let path = Arc::from(text.path);
        for (row, item) in rows.into_iter().zip(owners) {
            let place = Place::new(&path, row.line);
            if row.cells.len() > width {
                return Err(place.error(format_args!(
                    "has {} cells, not {width}; write numbers with a decimal point and no separators",
                    row.cells.len()
                )));
            }
            let Some(item) = item else { continue };
            for (column, cell) in row.cells.into_iter().enumerate() {
                if Some(column) != file_column && !titles[column].is_empty() {
                    properties.push(&titles[column], item, place.clone(), cell);
                }
            }
        }
        Ok(properties)
    }
}

/// The header and the rows below it. In a file of one column, a comma is a decimal mark.
fn rows_in_order(text: &Delimited, target: Option<&str>) -> Result<(Option<Row>, Vec<Row>), Error> {
    let (header, rows) = split_header(text.rows().collect::<Result<_, _>>()?, target);
    let (title, lines) = split_header(text.lines().collect(), target);
    let is_table = match &header {
        _ if rows.iter().all(|row| row.cells.len() == 1) && text.delimiter.is_none() => false,
        Some(header) => header.cells.len() > 1,
        None => !lines.last().is_some_and(|line| is_number(line.cell(0))),
    };
    Ok(if is_table { (header, rows) } else { (title, lines) })
}

fn split_header(mut rows: Vec<Row>, target: Option<&str>) -> (Option<Row>, Vec<Row>) {
    let target = target.map(heading);
    let named =
        target.and_then(|name| rows.iter().take(20).position(|row| row.column(&[&name]).is_some()));
    // pandas heads its index with an empty cell, and may number its columns.
    let is_words = |row: &&Row| row.cell(0).is_empty() || row.is_comment() || row.is_title();
    let above = &rows[..rows.iter().take_while(is_words).count()];
    let above = if above.len() == rows.len() { &above[..above.len().min(1)] } else { above };
    let at =
        named.or(above.iter().rposition(|row| !row.is_comment())).or(above.len().checked_sub(1));
    let mut header = at.and_then(|at| rows.drain(..=at).next_back());
    rows.retain(|row| !row.is_comment() && !row.repeats(header.as_ref()));
    // numpy.savetxt puts `#` before the header.
    if let Some(header) = header.as_mut().filter(|header| header.cell(0) == "#") {
        header.cells.remove(0);
    }
    (header, rows)
}
