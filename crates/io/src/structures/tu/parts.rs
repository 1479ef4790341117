//! One file of a TUDataset: a row for each node, edge or graph.

use std::path::Path;

use setkern_geometry::TextLabels;

use crate::error::quoted;
use crate::labels::class_name;
use crate::numbers::{Numbers, is_number};
use crate::table::{Delimited, Row};
use crate::{Error, limits};

/// How many rows a file must have, and the file that says so.
#[derive(Clone, Copy)]
pub(super) struct Expected<'a> {
    pub(super) count: usize,
    pub(super) what: &'static str,
    pub(super) source: &'a Path,
}

impl Expected<'_> {
    /// `lines` are those of the rows. An error names the first row too many, or else the last row.
    fn check(self, path: &Path, lines: impl ExactSizeIterator<Item = usize>) -> Result<(), Error> {
        let Self { count, what, source } = self;
        let found = lines.len();
        if found == count {
            return Ok(());
        }
        let fault = if found < count { "the file ends here" } else { "the file should have ended" };
        let source = source.file_name().unwrap_or_default().display();
        let cause = format!("{fault}: it has {found} rows, but {source} has {count} {what}");
        Err(Error::at_line(path, lines.take(count + 1).last().unwrap_or(1), cause))
    }
}

/// Visits the rows of a file of numbers, below any titles. All have the width of the first.
fn for_each_row(path: &Path, mut visit: impl FnMut(Row) -> Result<(), Error>) -> Result<(), Error> {
    let text = Delimited::read(path)?;
    let mut width = None;
    for row in text.rows() {
        let row = row?;
        if row.is_comment() || width.is_none() && row.is_title() {
            continue;
        }
        let width = *width.get_or_insert(row.cells.len());
        if row.cells.len() != width {
            let cause = format!("has {} values, but the rows above have {width}", row.cells.len());
            return Err(Error::at_line(path, row.line, cause));
        }
        visit(row)?;
    }
    Ok(())
}

/// Visits rows of `N` ids with their lines. The ids count from 1 in the file, and from 0 here.
pub(super) fn for_each_ids<const N: usize>(
    path: &Path,
    mut visit: impl FnMut([usize; N], usize) -> Result<(), Error>,
) -> Result<(), Error> {
    for_each_row(path, |row| {
        let fail = |cause: String| Error::at_line(path, row.line, cause);
        if row.cells.len() != N {
            return Err(fail(format!("has {} values, not {N}", row.cells.len())));
        }
        let mut ids = [0; N];
        for (id, cell) in ids.iter_mut().zip(&row.cells) {
            let whole = || class_name(cell).parse().ok().filter(|x: &f64| x.fract() == 0.0);
            let number = cell.parse::<usize>().ok().or_else(|| Some(whole()? as usize));
            *id = number.and_then(|number| number.checked_sub(1)).ok_or_else(|| {
                fail(format!("{} is not an id; nodes and graphs are numbered from 1", quoted(cell)))
            })?;
        }
        visit(ids, row.line)
    })
}

/// The values, row after row, and the width of a row.
pub(super) fn read_attributes(path: &Path, expected: Expected) -> Result<(Vec<f64>, usize), Error> {
    let mut numbers = Numbers::new(path);
    let mut values = Vec::new();
    let mut lines = Vec::new();
    for_each_row(path, |row| {
        limits::check(
            path.display(),
            "attributes",
            row.cells.len() as u64,
            limits::DESCRIPTOR_LENGTH,
        )?;
        for cell in &row.cells {
            values.push(numbers.single(cell, row.line)?);
        }
        lines.push(row.line);
        Ok(())
    })?;
    numbers.finish()?;
    expected.check(path, lines.iter().copied())?;
    let width = values.len().checked_div(lines.len()).unwrap_or(0);
    Ok((values, width))
}

/// Rows of any text. Words above the numbers are a title, if there are rows to spare.
pub(super) fn read_rows(path: &Path, expected: Expected) -> Result<Vec<Row>, Error> {
    let text = Delimited::read(path)?;
    let mut rows: Vec<_> = match text.delimiter {
        Some(_) => text.rows().collect::<Result<_, _>>()?,
        None => text.lines().collect(),
    };
    if rows.len() > expected.count {
        rows.retain(|row| !row.is_comment());
        let titles = rows.iter().take_while(|row| !is_number(row.cell(0))).count();
        if titles < rows.len() && titles + expected.count == rows.len() {
            rows.drain(..titles);
        }
    }
    expected.check(path, rows.iter().map(|row| row.line))?;
    Ok(rows)
}

/// A label for each row. Several columns together are one label.
pub(super) fn read_labels(path: &Path, expected: Expected) -> Result<TextLabels, Error> {
    let label =
        |row: &Row| row.cells.iter().map(|cell| class_name(cell)).collect::<Vec<_>>().join(",");
    Ok(read_rows(path, expected)?.iter().map(label).collect())
}
