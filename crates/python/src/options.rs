//! The pipeline's options as dictionaries.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::pipeline::{Options, ValueKind};

use crate::failure::refusal;

const PARTS: &str = "parts";

/// Reads each value as the binary reads a flag's. `None` leaves the default.
pub fn from_dict(dict: &Bound<'_, PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    for (name, value) in dict.iter().filter(|(_, value)| !value.is_none()) {
        let name: String = name.extract()?;
        if name == PARTS {
            let parts: Vec<Bound<'_, PyDict>> = value.extract()?;
            options.parts = parts.iter().map(from_dict).collect::<PyResult<_>>()?;
        } else {
            options = options.with(&name, &value.str()?.to_cow()?).map_err(refusal)?;
        }
    }
    Ok(options)
}

pub fn to_dict<'py>(py: Python<'py>, options: &Options) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for spec in Options::SPECS {
        let Some(text) = options.get(spec.name) else { continue };
        match spec.kind {
            ValueKind::Real => dict.set_item(spec.name, text.parse::<f64>()?),
            ValueKind::Count => dict.set_item(spec.name, text.parse::<u64>()?),
            ValueKind::Flag => dict.set_item(spec.name, text == "true"),
            _ => dict.set_item(spec.name, text),
        }?;
    }
    if !options.parts.is_empty() {
        let parts = options.parts.iter().map(|part| to_dict(py, part));
        dict.set_item(PARTS, parts.collect::<PyResult<Vec<_>>>()?)?;
    }
    Ok(dict)
}

/// Each option's name, its help and its choices, if it is a word.
#[pyfunction]
pub fn option_help() -> Vec<(&'static str, &'static str, Vec<&'static str>)> {
    let choices = |kind| if let ValueKind::Choice(words) = kind { words.to_vec() } else { vec![] };
    Options::SPECS.iter().map(|spec| (spec.name, spec.help, choices(spec.kind))).collect()
}

/// A size such as `8G`, in bytes.
#[pyfunction]
pub fn parse_memory(text: &str) -> PyResult<u64> {
    setkern::pipeline::parse_memory(text).map_err(refusal)
}
