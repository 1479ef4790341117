//! Labels in a NumPy array.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use super::Labels;
use crate::npy::Array;
use crate::{Error, brief};

pub(crate) fn read_label_array(path: &Path, bytes: &[u8], items: usize) -> Result<Labels, Error> {
    let array = Array::open(path.display().to_string(), bytes, bytes.len() as u64)?;
    labels_from_array(array, items, None)
}

/// Reads a vector of names or integers, or a 0/1 matrix. `classes` names the integers or columns.
pub(crate) fn labels_from_array(
    array: Array<impl Read>,
    items: usize,
    classes: Option<Vec<String>>,
) -> Result<Labels, Error> {
    let place = array.place().to_owned();
    let invalid = |cause: String| Error::invalid(&place, cause);
    let columns = match *array.shape() {
        [rows] if rows == items => None,
        [rows, 1] if rows == items && classes.as_ref().is_none_or(|names| names.len() != 1) => None,
        [rows, columns @ (1..)] if rows == items => Some(columns),
        _ => {
            return Err(
                array.wrong_shape(format_args!("a label or a 0/1 row for each of {items} items"))
            );
        }
    };
    let Some(columns) = columns else {
        let is_text = array.is_text();
        let name_of = |(at, label): (usize, String)| match (&classes, label.parse::<i128>()) {
            _ if is_text && label.is_empty() => Err(invalid(format!("label {at} is empty"))),
            _ if is_text => Ok(vec![label]),
            (_, Err(_)) => Err(invalid(format!(
                "label {at} is {label}, not an integer or a string; for numeric targets, add \
                     --regress"
            ))),
            (None, _) => Ok(vec![label]),
            (Some(classes), Ok(index)) => {
                match usize::try_from(index).ok().and_then(|i| classes.get(i)) {
                    Some(name) => Ok(vec![name.clone()]),
                    None => {
                        Err(invalid(format!("label {at} is {label}, not an index into `classes`")))
                    }
                }
            }
        };
        let labels = array.strings()?;
        // `classes` may list the labels' own values, as `numpy.unique(labels)` does.
        let known: HashSet<_> = classes.iter().flatten().collect();
        if classes.is_some() && labels.iter().all(|label| known.contains(label)) {
            return Ok(Labels::from_names(labels));
        }
        let tags = labels.into_iter().enumerate().map(name_of).collect::<Result<Vec<_>, _>>()?;
        return Ok(Labels::with_classes(&tags, &[]));
    };

    let classes = classes.unwrap_or_else(|| (0..columns).map(|c| c.to_string()).collect());
    if classes.len() != columns {
        return Err(invalid(format!(
            "has {columns} columns but `classes` {} names",
            classes.len()
        )));
    }
    let flags = array.numbers(|value| value)?;
    if let Some(at) = flags.iter().position(|&flag| flag != 0.0 && flag != 1.0) {
        let (row, column) = (at / columns, at % columns);
        return Err(invalid(format!(
            "entry ({row}, {column}) is {}, not 0 or 1",
            brief(flags[at])
        )));
    }
    let own = |row: &[f64]| {
        row.iter().zip(&classes).filter(|(flag, _)| **flag == 1.0).map(|(_, c)| c.clone()).collect()
    };
    Ok(Labels::with_classes(&flags.chunks_exact(columns).map(own).collect::<Vec<_>>(), &classes))
}
