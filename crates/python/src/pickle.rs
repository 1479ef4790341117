//! Rust values as bytes, in the checksummed container of model files.

use std::path::Path;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde::Serialize;
use serde::de::DeserializeOwned;
use setkern::io::Archive;

use crate::failure::{Fallible, refusal};

const KIND: &str = "pickle";
const VERSION: u32 = 1;
pub const VALUE: &str = "value";

/// What `__reduce__` returns for a class whose constructor takes `A`, by default its bytes.
pub type Reduced<'py, A = (Bound<'py, PyBytes>,)> = (Bound<'py, PyType>, A);

pub fn write(
    py: Python<'_>,
    fill: impl FnOnce(&mut Archive) -> Fallible<()> + Send,
) -> PyResult<Bound<'_, PyBytes>> {
    let bytes = py.detach(|| -> Fallible<_> {
        let mut archive = Archive::default();
        let mut bytes = Vec::new();
        fill(&mut archive)?;
        archive.write_to(&mut bytes, KIND, VERSION)?;
        Ok(bytes)
    });
    Ok(PyBytes::new(py, &bytes.map_err(refusal)?))
}

pub fn read(bytes: &[u8]) -> PyResult<Archive> {
    Archive::from_bytes(bytes, Path::new("the pickle"), KIND, VERSION).map_err(refusal)
}

pub fn dump<'py>(
    py: Python<'py>,
    value: &(impl Serialize + Sync),
) -> PyResult<Bound<'py, PyBytes>> {
    write(py, |archive| Ok(archive.put(VALUE, value)?))
}

pub fn load<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    read(bytes)?.get(VALUE).map_err(refusal)
}
