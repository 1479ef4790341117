//! Gram matrices and embeddings on disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::names::extension;
use crate::npy::{self, Array};
use crate::numbers::{Numbers, is_figure, is_number};
use crate::table::{Delimited, is_missing};
use crate::text::peek_magic;
use crate::{Error, Labels, atomic, write_atomically};

/// A dense matrix of finite numbers.
///
/// ```
/// use setkern_io::{read_matrix, write_matrix};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("gram.npy");
/// write_matrix(&path, 2, 2, &[1.0, 0.25, 0.25, 1.0], None)?;
///
/// let matrix = read_matrix(&path)?;
/// assert_eq!((matrix.rows, matrix.columns, matrix.values[1]), (2, 2, 0.25));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`read_matrix`] says what it refuses. It holds the whole matrix, at 8 bytes an entry.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Matrix {
    /// Number of rows.
    pub rows: usize,
    /// Number of columns.
    pub columns: usize,
    /// The entries, row after row.
    pub values: Vec<f64>,
}

/// A file format for matrices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixFormat {
    /// NumPy's `.npy`, written as f64.
    Npy,
    /// Numbers only, with all the digits needed to read the same bits back.
    Csv,
    /// LIBSVM's precomputed kernel, `label 0:i 1:K … L:K`. It is only written.
    Libsvm,
}

impl MatrixFormat {
    /// The format that a file's extension names. Standard output takes CSV.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match extension(&path.to_string_lossy()).as_str() {
            "npy" => Ok(Self::Npy),
            "csv" => Ok(Self::Csv),
            "libsvm" => Ok(Self::Libsvm),
            _ if atomic::is_stdout(path) || path == Path::new("/dev/null") => Ok(Self::Csv),
            _ => Err(Error::in_file(path, "a matrix file must end in .npy, .csv or .libsvm")),
        }
    }
}

/// Reads a two-dimensional `.npy` array of any real type and layout, or a text table of numbers.
///
/// A NaN or infinite entry is an error that names it. The matrix need not be square.
pub fn read_matrix(path: impl AsRef<Path>) -> Result<Matrix, Error> {
    let path = path.as_ref();
    let is_npy = peek_magic(path)?.starts_with(npy::MAGIC);
    let matrix = match MatrixFormat::from_path(path) {
        _ if is_npy => read_npy(path)?,
        Ok(MatrixFormat::Npy) => read_npy(path)?,
        Ok(MatrixFormat::Libsvm) => {
            return Err(Error::in_file(path, "LIBSVM files are not read; use .npy or .csv"));
        }
        _ => read_csv(path)?,
    };
    if matrix.values.is_empty() {
        return Err(Error::in_file(path, "holds no numbers"));
    }
    if let Some(at) = matrix.values.iter().position(|value| !value.is_finite()) {
        let (row, column, value) = (at / matrix.columns, at % matrix.columns, matrix.values[at]);
        let cause = format!("entry ({row}, {column}) is {value}, but all entries must be finite");
        return Err(Error::in_file(path, cause));
    }
    Ok(matrix)
}

fn read_npy(path: &Path) -> Result<Matrix, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    let array = Array::open(path.display().to_string(), file, size)?;
    let [rows, columns] = *array.shape() else {
        return Err(array.wrong_shape("a matrix of rows × columns"));
    };
    Ok(Matrix { rows, columns, values: array.numbers(|value| value)? })
}

fn read_csv(path: &Path) -> Result<Matrix, Error> {
    let text = Delimited::read(path)?;
    let mut matrix = Matrix { rows: 0, columns: 0, values: Vec::new() };
    let mut numbers = Numbers::new(path);
    let mut row_names = 0;
    let mut headings = None;
    for row in text.rows() {
        let row = row?;
        let are_names =
            |cells: &[String]| cells.iter().all(|c| !is_number(c) || c.parse::<u64>().is_ok());
        if matrix.rows == 0 && row.cell(0).is_empty() && are_names(&row.cells) {
            // pandas and R head a column of row names with an empty cell.
            row_names = 1;
        } else if matrix.rows == 0 && !row.cells.iter().any(|cell| is_figure(cell)) {
            headings = Some(row.cells.len()).filter(|&count| count > 1 && !row.is_comment());
        } else if !row.is_comment() {
            if let Some(headings) = headings.filter(|_| matrix.rows == 0) {
                // R gives a column of row names no heading, and others give it one.
                let is_named = row.cells.len() == headings + 1 || !is_figure(row.cell(0));
                row_names |= usize::from(is_named && !is_missing(row.cell(0)));
            }
            let cells = &row.cells[row_names..];
            if matrix.rows > 0 && cells.len() != matrix.columns {
                let (found, expected) = (cells.len(), matrix.columns);
                let cause = format!("has {found} values, but the rows above have {expected}");
                return Err(Error::at_line(path, row.line, cause));
            }
            for cell in cells {
                matrix.values.push(numbers.parse(cell, row.line)?);
            }
            (matrix.rows, matrix.columns) = (matrix.rows + 1, cells.len());
        }
    }
    numbers.finish()?;
    // Without row names, pandas still heads the columns of a square matrix 0, 1, 2 and so on.
    let counts_up = (0..matrix.columns).all(|column| matrix.values[column] == column as f64);
    if matrix.rows == matrix.columns + 1 && matrix.columns > 1 && counts_up {
        matrix.values.drain(..matrix.columns);
        matrix.rows -= 1;
    }
    Ok(matrix)
}

/// Writes `values`, row after row, in the format that the extension of `path` names.
///
/// Only LIBSVM uses `labels`, one for each row. Classes named by integers keep them; other classes
/// are numbered from 1 in the order of [`Labels::classes`], so pass test labels through
/// [`Labels::aligned_to`]. Several labels are joined by commas and no label is 0.
pub fn write_matrix(
    path: impl AsRef<Path>,
    rows: usize,
    columns: usize,
    values: &[f64],
    labels: Option<&Labels>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let format = MatrixFormat::from_path(path)?;
    if rows.checked_mul(columns) != Some(values.len()) {
        let cause = format!("{} values do not fill a {rows} × {columns} matrix", values.len());
        return Err(Error::in_file(path, cause));
    }
    if let Some(labels) = labels.filter(|labels| labels.len() != rows) {
        return Err(Error::in_file(path, format_args!("{} labels for {rows} rows", labels.len())));
    }
    let mut each_row = values.chunks_exact(columns.max(1));
    write_atomically(path, |out| match format {
        MatrixFormat::Npy => npy::write(out, "<f8", &[rows, columns], values.iter().copied()),
        MatrixFormat::Csv => each_row.try_for_each(|row| {
            write!(out, "{:?}", row[0])?;
            row[1..].iter().try_for_each(|value| write!(out, ",{value:?}"))?;
            writeln!(out)
        }),
        MatrixFormat::Libsvm => write_libsvm(out, each_row, labels),
    })
}

fn write_libsvm<'a>(
    out: &mut dyn Write,
    rows: impl Iterator<Item = &'a [f64]>,
    labels: Option<&Labels>,
) -> io::Result<()> {
    let classes = labels.map_or(&[][..], Labels::classes);
    let mut codes: Vec<i32> = classes.iter().filter_map(|name| name.parse().ok()).collect();
    if codes.iter().collect::<HashSet<_>>().len() != classes.len() {
        codes = (1..).take(classes.len()).collect();
    }
    let codes: Vec<String> = match labels.and_then(Labels::example_of_target) {
        Some(_) => classes.iter().map(|target| target.replace(',', ".")).collect(),
        None => codes.iter().map(i32::to_string).collect(),
    };
    for (index, row) in rows.enumerate() {
        let own = labels.map_or(&[][..], |labels| &labels.per_item()[index]);
        let own: Vec<_> = own.iter().map(|&class| codes[class].as_str()).collect();
        write!(out, "{} 0:{}", if own.is_empty() { "0".into() } else { own.join(",") }, index + 1)?;
        // LIBSVM finds entries by position, so zeros stay; it rejects subnormal numbers.
        for (column, &value) in (1..).zip(row) {
            write!(out, " {column}:{:?}", if value.is_subnormal() { 0.0 } else { value })?;
        }
        writeln!(out)?;
    }
    Ok(())
}
