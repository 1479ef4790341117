//! Why an input cannot be drawn.

/// Why an input cannot be drawn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two parts of the input disagree about a length.
    #[error("{what} has {found} entries, but {expected} were expected")]
    Length {
        /// The list that is too long or too short.
        what: String,
        /// The length that the rest of the input implies.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// An index refers to nothing.
    #[error("{what} is {index}, but must be below {len}")]
    Index {
        /// What the index stands for.
        what: String,
        /// The index.
        index: usize,
        /// The number of things that it could refer to.
        len: usize,
    },
    /// A value that the drawing cannot do without is unusable.
    #[error("{what} must be {requirement}")]
    Invalid {
        /// The value's name.
        what: &'static str,
        /// What it has to be.
        requirement: &'static str,
    },
    /// The chart library or the PNG encoder failed.
    #[error("drawing failed: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl std::fmt::Display) -> Self {
        Self::Drawing(cause.to_string())
    }
}

pub(crate) fn check_length(what: &str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected {
        return Ok(());
    }
    let what = what.to_owned();
    Err(Error::Length { what, expected, found })
}

pub(crate) fn check_index(what: &str, index: usize, len: usize) -> Result<(), Error> {
    if index < len {
        return Ok(());
    }
    let what = what.to_owned();
    Err(Error::Index { what, index, len })
}

pub(crate) fn require(
    holds: bool,
    what: &'static str,
    requirement: &'static str,
) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Invalid { what, requirement })
}
