//! The three layouts of labels in a table: one class, a list of tags, or a 0/1 column per class.

use std::collections::HashSet;
use std::path::Path;

use super::lists;
use crate::Error;
use crate::error::{listed, quoted};
use crate::names::composed;
use crate::numbers::{flag, plain_number};
use crate::table::{Row, heading};

pub(super) const LABEL_HEADINGS: [&str; 13] = [
    "label",
    "tags",
    "labels",
    "class",
    "classes",
    "classname",
    "category",
    "categories",
    "tag",
    "classid",
    "species",
    "target",
    "y",
];
/// Beside one of these, a `label` is likely to be a prediction.
pub(crate) const TRUTH_HEADINGS: [&str; 14] = [
    "ytrue",
    "ytest",
    "true",
    "truelabel",
    "truelabels",
    "trueclass",
    "truth",
    "groundtruth",
    "gt",
    "gtlabel",
    "gold",
    "actual",
    "actuallabel",
    "actualclass",
];
pub(crate) const INDEX_HEADINGS: [&str; 7] = ["", "unnamed0", "index", "id", "row", "no", "nr"];

pub(super) struct RowLabels {
    /// The class names on each row.
    pub(super) tags: Vec<Vec<String>>,
    /// Classes that have a column, whether or not a row has them.
    pub(super) declared: Vec<String>,
    /// Whether the layout lets a row have any number of classes.
    pub(super) is_open: bool,
    pub(super) warnings: Vec<String>,
}

/// Reads the labels of `rows` from the columns other than `file_column`.
pub(super) fn read_columns(
    path: &Path,
    header: Option<&Row>,
    rows: &[Row],
    file_column: Option<usize>,
) -> Result<RowLabels, Error> {
    let title = |column: usize| header.map_or("", |header| header.cell(column));
    let width = header.into_iter().chain(rows).map(|row| row.cells.len()).max().unwrap_or(0);
    let is_used = |c: usize| !title(c).is_empty() || rows.iter().any(|row| !row.cell(c).is_empty());
    let mut columns: Vec<_> =
        (0..width).filter(|&c| Some(c) != file_column && is_used(c)).collect();
    let is_flags = |&column: &usize| rows.iter().all(|row| mark(row.cell(column)).is_some());
    if let [first, _, ..] = columns[..]
        && header.is_some()
        && INDEX_HEADINGS.contains(&heading(title(first)).as_str())
        && (title(first).is_empty() || !is_flags(&first))
    {
        columns.remove(0);
    }

    let named = header.and_then(|header| header.column(&LABEL_HEADINGS));
    let named = named.filter(|column| columns.contains(column));
    // Classes may be called `x` and `y`, or `target`.
    let is_class = |&column: &usize| {
        heading(title(column)) != "label" && columns.len() > 1 && columns.iter().all(is_flags)
    };
    match (named.filter(|column| !is_class(column)), &columns[..], header) {
        (Some(column), ..) | (None, &[column], _) => read_one_column(path, header, rows, column),
        (None, [_, _, ..], Some(header)) => read_flag_columns(path, header, rows, &columns),
        (None, [_, _, ..], None) => Err(Error::in_file(
            path,
            "has several columns but no header; add one: `file,label`, `file,tags`, or `file` \
             and the name of each class",
        )),
        (None, [], _) => Err(Error::in_file(path, "has no column of labels")),
    }
}

fn mark(cell: &str) -> Option<bool> {
    match cell {
        "" => Some(false),
        "x" | "X" | "✓" => Some(true),
        _ => flag(cell),
    }
}

fn read_one_column(
    path: &Path,
    header: Option<&Row>,
    rows: &[Row],
    column: usize,
) -> Result<RowLabels, Error> {
    let title = header.map_or(String::new(), |header| heading(header.cell(column)));
    let is_tags = title == "tags";
    let width = header.map_or(usize::MAX, |header| header.cells.len().max(column + 1));
    let mut cells = Vec::new();
    for row in rows {
        cells.push(match row.cells.len() > width {
            false => row.cell(column).to_owned(),
            // Tags whose commas were not quoted.
            true if (is_tags || row.cell(column).starts_with('[')) && column + 1 == width => {
                row.cells[column..].join(";")
            }
            true => {
                let cause = format!(
                    "has {} cells but the header has {width}; quote text that holds a delimiter, \
                     or head the last column `tags` for several labels",
                    row.cells.len()
                );
                return Err(Error::at_line(path, row.line, cause));
            }
        });
    }
    let mut labels = split_cells(path, &cells, &title);
    if let Some(header) = header
        && let Some(truth) = header.column(&TRUTH_HEADINGS).filter(|&truth| truth != column)
    {
        let [used, other] = [column, truth].map(|column| quoted(header.cell(column)));
        let doubt = format!("the labels are taken from {used}; for {other}, give --target {other}");
        labels.warnings.push(format!("{}: {doubt}", path.display()));
    }
    Ok(labels)
}

/// Turns each row's cell into class names. `title` is the column's heading.
pub(super) fn split_cells(path: &Path, cells: &[String], title: &str) -> RowLabels {
    let is_tags = title == "tags";
    let is_plural = ["labels", "classes", "categories"].contains(&title);
    let has = |marks: &[char]| cells.iter().any(|cell| cell.contains(marks));
    // "red oak" is one class, but "sea sunset" is two where "sea" and "sunset" also stand alone.
    let joins_classes = |mark: char| {
        let alone: HashSet<_> = cells.iter().map(String::as_str).collect();
        alone
            .iter()
            .any(|c| c.contains(mark) && c.split(mark).all(|part| alone.contains(part.trim())))
    };
    let separators: &[char] = match () {
        _ if has(&[';', '|']) => &[';', '|'],
        _ if has(&[',']) && (is_tags || is_plural && joins_classes(',')) => &[','],
        _ if is_tags || is_plural && joins_classes(' ') => &[' '],
        _ => &[],
    };
    let split = |cell: &String| {
        let names = cell.split(separators).map(str::trim);
        names.filter(|name| !name.is_empty()).map(class_name).collect()
    };
    let named = |list: Vec<String>| list.iter().map(|name| class_name(name)).collect();
    let tags: Vec<Vec<_>> = match lists::members(cells, is_tags || is_plural) {
        Some(lists) => lists.into_iter().map(named).collect(),
        None => cells.iter().map(split).collect(),
    };
    let several = tags.iter().position(|own| own.len() > 1);
    let warnings = several
        .filter(|_| !is_tags)
        .map(|at| format!("{}: {} is read as several labels", path.display(), quoted(&cells[at])));
    let is_open = is_tags || several.is_some();
    RowLabels { tags, declared: Vec::new(), is_open, warnings: warnings.into_iter().collect() }
}

/// `7.0`, NumPy's `7.000e+00` and a spreadsheet's `7E+00` are the class `7`. `007`, `+1`, `1.10`
/// and `7E2` stay as they are.
pub fn class_name(cell: &str) -> String {
    let is_float = cell.contains(['.', ',', '+', '−']) && !cell.starts_with('+');
    let is_grouped = cell.ends_with(",000");
    match plain_number(cell).parse::<f64>() {
        Ok(value) if is_float && !is_grouped && value.fract() == 0.0 && value.abs() < 1e15 => {
            (value as i64).to_string()
        }
        _ => composed(cell),
    }
}

fn read_flag_columns(
    path: &Path,
    header: &Row,
    rows: &[Row],
    columns: &[usize],
) -> Result<RowLabels, Error> {
    let has_flags = |&column: &usize| {
        let mut filled = rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        filled.clone().next().is_none() || filled.any(|cell| mark(cell).is_some())
    };
    let (classes, others): (Vec<usize>, Vec<usize>) = columns.iter().partition(|c| has_flags(c));
    let titles = |columns: &[usize]| {
        listed(&columns.iter().map(|&column| quoted(header.cell(column))).collect::<Vec<_>>())
    };
    if classes.len() < 2 {
        let cause = format!("any of {} could hold the labels; head one `label`", titles(columns));
        return Err(Error::at_line(path, header.line, cause));
    }
    let declared: Vec<_> = classes.iter().map(|&column| composed(header.cell(column))).collect();
    let mut seen = HashSet::new();
    if let Some(at) = declared.iter().position(|name| name.is_empty() || !seen.insert(name)) {
        let cause = format!("column {} needs a class name of its own", classes[at] + 1);
        return Err(Error::at_line(path, header.line, cause));
    }
    // A blank means 0 only in a table that has no other way to say it.
    let mut cells = rows.iter().flat_map(|row| classes.iter().map(|&column| row.cell(column)));
    let spells_zero = cells.any(|cell| flag(cell) == Some(false));
    let read =
        if spells_zero { |cell: &str| mark(cell).filter(|_| !cell.is_empty()) } else { mark };
    let mut tags = vec![Vec::new(); rows.len()];
    for (row, own) in rows.iter().zip(&mut tags) {
        for (&column, name) in classes.iter().zip(&declared) {
            let Some(is_set) = read(row.cell(column)) else {
                let cause = format!(
                    "{} under {} is not 0 or 1; use a 0/1 column for each class, or head one \
                     column `label`",
                    quoted(row.cell(column)),
                    quoted(name)
                );
                return Err(Error::at_line(path, row.line, cause));
            };
            own.extend(is_set.then(|| name.clone()));
        }
    }
    let ignored = format!("{}: ignored {}, not being 0/1 columns", path.display(), titles(&others));
    let warnings = if others.is_empty() { Vec::new() } else { vec![ignored] };
    Ok(RowLabels { tags, declared, is_open: true, warnings })
}
