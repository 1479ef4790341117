//! Why a regression failed.

use crate::Observer;

/// Why a regression could not be trained or used. Indices count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option, a matrix or a list of items was refused.
    #[error(transparent)]
    Input(#[from] crate::Error),
    /// A target is NaN, infinite or too large to square.
    #[error("the target of item {item} is {value:e}, which is not a usable number")]
    Target {
        /// The item.
        item: usize,
        /// Its target.
        value: f64,
    },
    /// There are not enough items, or groups, for every fold to have one.
    #[error("{size} {unit}(s) are too few for {folds} folds")]
    FewerThanFolds {
        /// How many items, or groups, there are.
        size: usize,
        /// `"item"` or `"group"`.
        unit: &'static str,
        /// Number of folds.
        folds: usize,
    },
    /// The λ that was given does not make up for the matrix's negative or zero eigenvalues.
    #[error(
        "the Gram matrix is indefinite or singular, and lambda = {lambda:e} is too small to mend that: raise it, or leave it to be chosen"
    )]
    Indefinite {
        /// That λ.
        lambda: f64,
    },
    /// The solver's numbers overflowed.
    #[error("the regression overflowed: rescale the kernel or the targets")]
    Overflow,
    /// An [`Observer`] asked to stop.
    #[error("cancelled")]
    Cancelled,
}

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Fails if `observer` asks to stop.
pub(super) fn proceed(observer: &dyn Observer) -> Result<()> {
    if observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
