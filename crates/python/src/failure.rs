//! Rust's errors as Python's.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A `ValueError` with the message of `cause`. Items in memory are named by their index, which
/// would be cryptic alone at the start of a message.
pub fn refusal(cause: impl ToString) -> PyErr {
    let message = cause.to_string();
    let numbered = message.split_once(": ").is_some_and(|(name, _)| name.parse::<u64>().is_ok());
    PyValueError::new_err(if numbered { format!("item {message}") } else { message })
}
