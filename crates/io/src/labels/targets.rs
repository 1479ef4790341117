//! Numeric targets, or one named column of labels, in the order of their items.

use std::path::Path;

use super::{Assignment, Labels, Properties, binary_labels};
use crate::Error;
use crate::npy::{self, Array};
use crate::table::Delimited;
use crate::text::{peek_magic, read_bytes};

/// Reads a finite number for each of `items` items, in order, as for the rows of a Gram matrix.
///
/// The file has one number a line, under an optional header; or it is a `.npy` vector; or it is a
/// table, whose column is named by `target` if several hold numbers.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("y.csv");
/// std::fs::write(&path, "name,mass,charge\nproton,938.3,1\nneutron,939.6,0\n")?;
/// assert_eq!(setkern_io::read_targets(&path, 2, Some("mass"))?, [938.3, 939.6]);
/// assert!(setkern_io::read_targets(&path, 2, None).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_targets(
    path: impl AsRef<Path>,
    items: usize,
    target: Option<&str>,
) -> Result<Vec<f64>, Error> {
    let path = path.as_ref();
    let assignment = match binary_targets(path, items)? {
        Some(assignment) => assignment,
        None => Properties::of_table(&Delimited::read(path)?, None, items, target)?
            .targets(path, items, target)?,
    };
    complete(assignment, "target")
}

/// Reads the class labels of `items` items, in order, from the table column that is headed `column`.
pub fn read_label_column(
    path: impl AsRef<Path>,
    items: usize,
    column: &str,
) -> Result<Labels, Error> {
    let path = path.as_ref();
    let columns = Properties::of_table(&Delimited::read(path)?, None, items, Some(column))?;
    let found = columns.classes(path, items, Some(column))?;
    Ok(Labels::from_tags(found.map_or(Ok(Vec::new()), |found| complete(found, "label"))?))
}

fn complete<T>(assignment: Assignment<T>, what: &str) -> Result<Vec<T>, Error> {
    let missing = |item| {
        let cause = format!("the {what} of item {item}, counting from 0, is missing");
        Error::in_file(&assignment.origin, cause)
    };
    let values = assignment.values.into_iter().enumerate();
    values.map(|(item, value)| value.ok_or_else(|| missing(item))).collect()
}

/// The targets of a `.npy` or IDX file, or `None` for any other file. NaN is a missing one.
pub(crate) fn binary_targets(path: &Path, items: usize) -> Result<Option<Assignment<f64>>, Error> {
    if !peek_magic(path)?.starts_with(npy::MAGIC) {
        return Ok(binary_labels(path, items)?
            .and_then(|labels| Assignment::of_labels(path, &labels).numbers()));
    }
    let bytes = read_bytes(path)?;
    let array = Array::open(path.display().to_string(), &bytes[..], bytes.len() as u64)?;
    if array.shape() != [items] && array.shape() != [items, 1] {
        return Err(array.wrong_shape(format_args!("a number for each of {items} items")));
    }
    let values = array.numbers(|value| value)?;
    if let Some(at) = values.iter().position(|value| value.is_infinite()) {
        return Err(Error::in_file(path, format_args!("target {at} is not finite")));
    }
    let values = values.into_iter().map(|value| Some(value).filter(|value| !value.is_nan()));
    Ok(Some(Assignment::new(path, values.collect())))
}
