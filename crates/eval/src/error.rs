//! The crate's error, and the checks that several modules make.

/// Why options, data or a stored model were refused. Indices count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of its range.
    #[error("{name} must be {expected}, not {}", brief(*value))]
    Parameter {
        /// The option.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
    /// Two outcomes cannot be compared item by item.
    #[error("the outcomes have different labels or splits")]
    Unpaired,
    /// A list has the wrong length.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// What the list holds.
        what: &'static str,
        /// The length that the other arguments call for.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A matrix has the wrong number of values.
    #[error("{what} must be {rows} × {columns}, but has {found} values")]
    Shape {
        /// The matrix.
        what: &'static str,
        /// Rows expected.
        rows: usize,
        /// Columns expected.
        columns: usize,
        /// Number of values given.
        found: usize,
    },
    /// A matrix holds NaN or an infinity.
    #[error("entry ({row}, {column}) of {what} is {value}")]
    NotFinite {
        /// The matrix.
        what: &'static str,
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
        /// The entry.
        value: f64,
    },
    /// Two mirrored entries of a Gram matrix differ by more than rounding.
    #[error(
        "the Gram matrix is not symmetric: entry ({row}, {column}) is {} but ({column}, {row}) is {}",
        brief(*upper),
        brief(*lower)
    )]
    Asymmetric {
        /// Row of the entry above the diagonal.
        row: usize,
        /// Its column.
        column: usize,
        /// Its value.
        upper: f64,
        /// The value of its mirror image.
        lower: f64,
    },
    /// A solver met NaN, or its numbers overflowed.
    #[error(
        "the SVM for class {class:?} met NaN or overflowed: rescale the data or lower the cost"
    )]
    Overflow {
        /// The class being trained.
        class: String,
    },
    /// An index is past the end.
    #[error("there is no {what} {index} among {len}")]
    Index {
        /// What is indexed.
        what: &'static str,
        /// The index.
        index: usize,
        /// How many there are.
        len: usize,
    },
    /// Something that is needed is empty.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// Two classes have the same name.
    #[error("two classes are called {class:?}")]
    DuplicateClass {
        /// The name.
        class: String,
    },
    /// All items have the same label.
    #[error("every item is in one class, {class:?}: at least two classes are needed")]
    OneClass {
        /// That class.
        class: String,
    },
    /// A class cannot appear in every fold.
    #[error("class {class:?} has only {size} {unit}(s), too few for {folds} folds")]
    ClassSmallerThanFolds {
        /// The class.
        class: String,
        /// How many items, or groups, it has.
        size: usize,
        /// `"item"` or `"group"`.
        unit: &'static str,
        /// Number of folds.
        folds: usize,
    },
    /// A class cannot fill a hold-out's training part and still be tested.
    #[error(
        "class {class:?} has {size} item(s) in {groups} group(s): cannot train on {train} and test on others"
    )]
    ClassTooSmallToHoldOut {
        /// The class.
        class: String,
        /// How many items it has.
        size: usize,
        /// How many groups they lie in; without groups, each item is one.
        groups: usize,
        /// Training items asked for.
        train: usize,
    },
    /// An item is both trained and tested on.
    #[error("item {item} is in both the training and the test part of split {split}")]
    Overlap {
        /// The split.
        split: usize,
        /// The item.
        item: usize,
    },
    /// A score is NaN.
    #[error("the score of item {item} is NaN")]
    NanScore {
        /// The item.
        item: usize,
    },
    /// A ROC curve was asked of positives alone, or of negatives alone.
    #[error("error rates need both positives and negatives, not {positives} and {negatives}")]
    OneSided {
        /// Number of positive items.
        positives: usize,
        /// Number of negative items.
        negatives: usize,
    },
    /// Something that needs one class an item was given multi-label data.
    #[error("{0} needs single-label data")]
    MultiLabel(&'static str),
    /// An [`Observer`](crate::Observer) asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// With an exponent in place of a long run of zeros.
fn brief(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Parameter { name, expected: "positive and finite", value })
    }
}

pub(crate) fn length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn in_range(what: &'static str, indices: &[usize], len: usize) -> Result<(), Error> {
    match indices.iter().find(|&&index| index >= len) {
        Some(&index) => Err(Error::Index { what, index, len }),
        None => Ok(()),
    }
}

/// Checks that `values` is a row-major `rows` × `columns` matrix of finite numbers.
pub(crate) fn finite_matrix<T: Copy + Into<f64>>(
    what: &'static str,
    values: &[T],
    rows: usize,
    columns: usize,
) -> Result<(), Error> {
    if rows.checked_mul(columns) != Some(values.len()) {
        return Err(Error::Shape { what, rows, columns, found: values.len() });
    }
    for (row, values) in values.chunks(columns.max(1)).enumerate() {
        // The fold has no early exit, so it is vectorised.
        if !values.iter().fold(true, |all, &v| all & v.into().is_finite())
            && let Some(column) = values.iter().position(|&v| !v.into().is_finite())
        {
            return Err(Error::NotFinite { what, row, column, value: values[column].into() });
        }
    }
    Ok(())
}
