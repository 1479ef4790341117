//! Kernel ridge regression: the models that the binary stores, and the solver alone.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::regression::{self, Inputs, RidgeModel};
use setkern::eval::{Relay, regressor};

use crate::arrays::{Input, entries};
use crate::batch::Batch;
use crate::failure::refusal;
use crate::options;
use crate::pickle::{self, Reduced};
use crate::watch::Watch;

type Predictions<'py> = Bound<'py, PyArray1<f64>>;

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
    ) -> PyResult<Predictions<'py>> {
        let model = Arc::clone(&self.0);
        let held = batch.0.clone();
        let values = watch.run(py, move |run| Ok(model.predict(held.corpus()?, run)?))?;
        Ok(PyArray1::from_vec(py, values))
    }
}

/// A regression on a Gram matrix or on vectors.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct RidgeFit(RidgeModel);

#[pymethods]
impl RidgeFit {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        Ok(Self(pickle::load(pickled)?))
    }

    #[staticmethod]
    fn train(
        values: &Bound<'_, PyAny>,
        targets: PyReadonlyArray1<'_, f64>,
        penalty: Option<f64>,
        watch: Watch,
    ) -> PyResult<Self> {
        let (input, [rows, columns]) = Input::with_shape(values)?;
        let targets = entries(&targets)?;
        watch.run(values.py(), move |run| {
            let inputs = match &input {
                Input::Kernel(values) => Inputs::gram(values, rows)?,
                Input::Vectors(values) => Inputs::vectors(values, columns)?,
            };
            let ridge = regression::Ridge::default();
            let ridge = penalty.map_or(Ok(ridge), |lambda| ridge.with_lambda(lambda))?;
            let observer = Relay::only_cancelling(run.monitor);
            run.monitor.start("Ridge regression", 1);
            let all = Vec::from_iter(0..rows);
            let model = ridge.train_observed(inputs, &targets, &all, &observer)?;
            run.monitor.advance(1);
            Ok(Self(model))
        })
    }

    fn penalty(&self) -> f64 {
        self.0.lambda()
    }

    /// From vectors, or from kernel values against the training items.
    fn predict<'py>(&self, rows: PyReadonlyArray2<'py, f64>) -> PyResult<Predictions<'py>> {
        let values = entries(&rows)?;
        let predicted = rows.py().detach(|| self.0.predict(&values)).map_err(refusal)?;
        Ok(PyArray1::from_vec(rows.py(), predicted))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::dump(py, &self.0)?,)))
    }
}
