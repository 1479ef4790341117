//! Tables whose rows are keyed by file name: finding that column, the header and each row's item.

use std::collections::HashSet;
use std::path::Path;

use crate::Error;
use crate::error::quoted;
use crate::lookup::{Lookup, NameIndex};
use crate::names::{Structure, has_picture_extension};
use crate::table::{Delimited, Row, heading};

pub(super) const FILE_HEADINGS: [&str; 15] = [
    "file",
    "filename",
    "filepath",
    "path",
    "image",
    "imagename",
    "imagefile",
    "imagepath",
    "img",
    "fname",
    "name",
    "imageid",
    "photo",
    "picture",
    "id",
];

pub(crate) struct Keyed<'a> {
    pub(super) path: &'a Path,
    pub(super) header: Option<Row>,
    pub(super) file_column: usize,
    pub(super) rows: Vec<Row>,
    /// The item of each row, if there is one.
    pub(super) items: Vec<Option<usize>>,
}

impl<'a> Keyed<'a> {
    /// `None` if the text is not a table with a column of these names.
    pub(crate) fn new(text: &Delimited<'a>, names: &[String]) -> Result<Option<Self>, Error> {
        let mut rows = text.rows().collect::<Result<Vec<_>, _>>()?;
        let index = NameIndex::new(names);
        let is_known = |cell: &str| !matches!(index.find(cell), Lookup::Missing);
        let Some(file_column) = find_file_column(&rows, &index) else {
            return Ok(None);
        };

        let heads_files =
            |row: &Row| FILE_HEADINGS.contains(&heading(row.cell(file_column)).as_str());
        let is_entry = |row: &Row| {
            let cell = row.cell(file_column);
            // The heading `image` does not mean the file image.jpg.
            let is_file = has_picture_extension(cell) || Structure::of(cell).is_some();
            is_known(cell) && !heads_files(row) || is_file && !row.is_comment()
        };
        let above = &rows[..rows.iter().position(is_entry).unwrap_or(0)];
        let named = above.iter().rposition(|row| row.cells.len() > 1 && heads_files(row));
        let header =
            named.or(above.iter().rposition(|row| row.cells.len() > 1 && !row.is_comment()));
        let start = named.map_or(above.len(), |at| at + 1);
        let header = header.map(|at| rows[at].clone());
        rows.drain(..start);
        rows.retain(|row| is_entry(row) || !row.is_comment() && !row.repeats(header.as_ref()));

        let item_of = |row: &Row| match index.find(row.cell(file_column)) {
            Lookup::Found(item) => Ok(Some(item)),
            Lookup::Missing => Ok(None),
            Lookup::Ambiguous(a, b) => {
                let (entry, a, b) = (quoted(row.cell(file_column)), &names[a], &names[b]);
                let cause = format!("{entry} could be {a} or {b}; give its whole path");
                Err(Error::at_line(text.path, row.line, cause))
            }
        };
        let items = rows.iter().map(item_of).collect::<Result<_, _>>()?;
        Ok(Some(Self { path: text.path, header, file_column, rows, items }))
    }

    /// The entries that name no item.
    pub(super) fn orphans(&self) -> Vec<String> {
        let rows = self.rows.iter().zip(&self.items).filter(|(_, item)| item.is_none());
        let describe = |row: &Row| match row.cell(self.file_column) {
            "" => format!("an empty name (line {})", row.line),
            entry => format!("{entry} (line {})", row.line),
        };
        rows.map(|(row, _)| describe(row)).collect()
    }

    /// Whether most rows are different items. Where items are named `0`, `1`, …, a column of class
    /// numbers matches a few of them by chance.
    pub(crate) fn is_convincing(&self, items: usize) -> bool {
        let distinct: HashSet<_> = self.items.iter().flatten().collect();
        distinct.len() * 2 > self.rows.len().min(items)
    }
}

/// The column that names the most different items; whole file names count for more than numbers.
fn find_file_column(rows: &[Row], index: &NameIndex) -> Option<usize> {
    const WIDEST: usize = 1000;
    if rows.iter().filter(|row| row.cells.len() > 1).count() * 4 <= rows.len() {
        return None;
    }
    let width = rows.iter().map(|row| row.cells.len()).max()?.min(WIDEST);
    let named = Vec::from_iter(rows.iter().take(20).filter_map(|row| row.column(&FILE_HEADINGS)));
    let evidence = |column: usize| {
        let cells: HashSet<_> = rows.iter().map(|row| row.cell(column)).collect();
        let known = cells.into_iter().filter(|cell| !matches!(index.find(cell), Lookup::Missing));
        let (count, files) = known.fold((0, 0), |(count, files), cell| {
            (count + 1, files + usize::from(cell.parse::<f64>().is_err()))
        });
        let is_named = named.contains(&column);
        (count > 0).then_some(((is_named && files > 0, files, is_named, count), column))
    };
    (0..width)
        .rev()
        .filter_map(evidence)
        .max_by_key(|&(weight, _)| weight)
        .map(|(_, column)| column)
}
