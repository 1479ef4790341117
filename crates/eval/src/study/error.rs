//! The error of experiments, models and galleries.

/// Why an experiment, a model or a search failed. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request cannot be met, for the reason given.
    #[error("{0}")]
    Invalid(String),
    /// From labels, splits, metrics or an SVM.
    #[error(transparent)]
    Learning(crate::Error),
    /// From options, features or kernels.
    #[error(transparent)]
    Pipeline(#[from] setkern_pipeline::Error),
    /// From a file.
    #[error(transparent)]
    Io(#[from] setkern_io::Error),
    /// From drawing.
    #[error(transparent)]
    Report(#[from] setkern_report::Error),
    /// From a ridge regression, its targets or its folds.
    #[error(transparent)]
    Regression(crate::regression::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Checks that a list of `what` has one entry for each item.
pub(crate) fn one_each(what: &str, found: usize, items: usize) -> Result<()> {
    if found == items {
        Ok(())
    } else {
        Err(Error::Invalid(format!("there are {found} {what} for {items} items")))
    }
}

/// A cancelled job gives one error, whichever stage it was in.
impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Cancelled => setkern_kernels::Error::Cancelled.into(),
            other => Self::Learning(other),
        }
    }
}

impl From<crate::regression::Error> for Error {
    fn from(error: crate::regression::Error) -> Self {
        match error {
            crate::regression::Error::Cancelled => setkern_kernels::Error::Cancelled.into(),
            other => Self::Regression(other),
        }
    }
}

impl From<setkern_kernels::Error> for Error {
    fn from(error: setkern_kernels::Error) -> Self {
        Self::Pipeline(error.into())
    }
}
