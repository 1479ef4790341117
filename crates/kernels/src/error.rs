/// Why a kernel could not be built, fitted or evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of its range.
    #[error("{name} must be {expected}, not {}", brief(*value))]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// Its range, in words.
        expected: String,
        /// The value given.
        value: f64,
    },
    /// Two operands do not fit together.
    #[error("expected {expected} {what}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count that fits.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// One set of a batch is at fault.
    #[error("set {index}: {cause}")]
    Set {
        /// Its position in the batch.
        index: usize,
        /// Whether it is among the columns of a rectangular Gram matrix.
        column: bool,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A descriptor cannot be used.
    #[error("the descriptor of point {point} {cause}")]
    Descriptor {
        /// The point.
        point: usize,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The kernel's value for a pair of sets is infinite or NaN.
    #[error(
        "the kernel overflows on sets {row} and {column}; lower alpha/beta or normalise the descriptors"
    )]
    Overflow {
        /// One set.
        row: usize,
        /// The other.
        column: usize,
    },
    /// An entry of a given matrix is infinite or NaN.
    #[error("entry ({row}, {column}) of the matrix is {value}")]
    NotFinite {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// Its value.
        value: f64,
    },
    /// A given matrix is not symmetric, beyond rounding noise.
    #[error(
        "the matrix is not symmetric: entry ({row}, {column}) is {} but ({column}, {row}) is {}", brief(*value), brief(*mirror)
    )]
    Asymmetric {
        /// The row of the worst entry, from 0.
        row: usize,
        /// Its column.
        column: usize,
        /// Its value.
        value: f64,
        /// The value across the diagonal.
        mirror: f64,
    },
    /// The request makes no sense, for the reason given.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// From a constellation or partition.
    #[error(transparent)]
    Geometry(#[from] setkern_geometry::Error),
    /// From an adjacency stack.
    #[error(transparent)]
    Sparse(#[from] setkern_sparse::Error),
    /// From a user's own kernel or tile store.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn in_set(self, index: usize) -> Self {
        Self::Set { index, column: false, cause: Box::new(self) }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn expect(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Mismatch { what, expected, found }) }
}

/// Refuses NaN as well.
pub(crate) fn within(name: &'static str, value: f64, low: f64, high: f64) -> Result<()> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    let show = |bound: f64| {
        if bound == 0.0 || (1e-3..1e7).contains(&bound) {
            bound.to_string()
        } else {
            format!("{bound:e}")
        }
    };
    Err(Error::Parameter { name, expected: format!("from {} to {}", show(low), show(high)), value })
}

/// With an exponent in place of a long run of zeros.
fn brief(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}
