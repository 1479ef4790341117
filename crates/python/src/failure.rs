//! Rust's errors as Python's.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A `ValueError` with the message of `cause`.
pub fn refusal(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}
