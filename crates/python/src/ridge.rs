//! Ridge regression, on a Gram matrix or on vectors.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use setkern::eval::Relay;
use setkern::eval::regression::{self, Inputs, RidgeModel};

use crate::arrays::{Input, entries};
use crate::failure::refusal;
use crate::pickle::{self, Reduced};
use crate::watch::Watch;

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
    fn predict<'py>(
        &self,
        rows: PyReadonlyArray2<'py, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let values = entries(&rows)?;
        let predicted = rows.py().detach(|| self.0.predict(&values)).map_err(refusal)?;
        Ok(PyArray1::from_vec(rows.py(), predicted))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::dump(py, &self.0)?,)))
    }
}
