//! The regressors that the binary trains and stores.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::regressor;

use crate::arrays::entries;
use crate::batch::Batch;
use crate::failure::refusal;
use crate::options;
use crate::watch::Watch;

/// A fitted kernel with its ridge regression.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct RegressionModel(Arc<regressor::Model>);

#[pymethods]
impl RegressionModel {
    #[staticmethod]
    fn train(
        options: &Bound<'_, PyDict>,
        batch: &Batch,
        targets: PyReadonlyArray1<'_, f64>,
        watch: Watch,
    ) -> PyResult<Self> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = batch.0.clone();
        let targets = entries(&targets)?;
        watch.run(py, move |run| {
            Ok(Self(Arc::new(regressor::Model::train(&options, held.corpus()?, &targets, run)?)))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| regressor::Model::load(path)).map_err(refusal)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(refusal)
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    fn penalty(&self) -> f64 {
        self.0.lambda()
    }

    fn with_network(&self, name: &str) -> PyResult<Self> {
        let model = regressor::Model::clone(&self.0);
        Ok(Self(Arc::new(model.with_network(name).map_err(refusal)?)))
    }

    fn weights(&self) -> Vec<(String, f64)> {
        self.0.weights().iter().map(|weight| (weight.name.clone(), weight.share)).collect()
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let model = Arc::clone(&self.0);
        let held = batch.0.clone();
        let values = watch.run(py, move |run| Ok(model.predict(held.corpus()?, run)?))?;
        Ok(PyArray1::from_vec(py, values))
    }
}
