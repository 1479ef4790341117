//! The SVMs, on a Gram matrix or on vectors.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};
use setkern::eval::{
    ClassWeights, LinearModel, LinearSvm, Precomputed, Relay, Stop, Svm, SvmModel, Vectors,
};

use crate::arrays::{Input, Matrix, matrix};
use crate::failure::refusal;
use crate::options;
use crate::pickle::{self, Reduced};
use crate::targets::Targets;
use crate::watch::Watch;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Trained {
    Kernel(SvmModel),
    Linear(LinearModel),
}

/// One trained SVM for each class.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Machine(Arc<Trained>);

#[pymethods]
impl Machine {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(pickle::load(pickled)?)))
    }

    #[staticmethod]
    fn train(
        options: &Bound<'_, PyDict>,
        values: &Bound<'_, PyAny>,
        targets: Targets,
        watch: Watch,
    ) -> PyResult<Self> {
        let options = options::from_dict(options)?.resolved_for_matrix().map_err(refusal)?;
        let (input, [rows, columns]) = Input::with_shape(values)?;
        watch.run(values.py(), move |run| {
            let labels = targets.labels()?;
            let all = Vec::from_iter(0..rows);
            let observer = Relay::as_stage("SVM", run.monitor);
            let cost = options.cost.unwrap_or(Svm::default().cost());
            let balanced = options.balanced == Some(true);
            let weights = if balanced { ClassWeights::Balanced } else { ClassWeights::Equal };
            Ok(Self(Arc::new(match input {
                Input::Kernel(values) => {
                    let gram = Precomputed::new(&values, rows)?.rescaled();
                    let svm = Svm::new(cost)?.with_weights(weights)?;
                    Trained::Kernel(svm.train_observed(&gram, &labels, &all, &observer)?)
                }
                Input::Vectors(values) => {
                    let vectors = Vectors::new(&values, columns)?;
                    let svm = LinearSvm::new(cost)?.with_weights(weights)?;
                    let svm = svm.with_seed(options.seed.unwrap_or_default());
                    Trained::Linear(svm.train_observed(vectors, &labels, &all, &observer)?)
                }
            })))
        })
    }

    /// The training items that a kernel SVM needs; `None` for a linear one.
    fn support(&self) -> Option<Vec<usize>> {
        match &*self.0 {
            Trained::Kernel(model) => Some(model.support().to_vec()),
            Trained::Linear(_) => None,
        }
    }

    /// For each class, whether its solver stopped at the iteration cap.
    fn capped(&self) -> Vec<bool> {
        let statuses = match &*self.0 {
            Trained::Kernel(model) => model.statuses(),
            Trained::Linear(model) => model.statuses(),
        };
        statuses.iter().map(|status| status.stop == Stop::IterationCap).collect()
    }

    /// From vectors, or from kernel values against the support items.
    fn decision_values<'py>(
        &self,
        values: &Bound<'py, PyAny>,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f64>> {
        let trained = Arc::clone(&self.0);
        let (input, [rows, columns]) = Input::with_shape(values)?;
        let (scores, classes) = watch.run(values.py(), move |_| match (&*trained, input) {
            (Trained::Kernel(model), Input::Kernel(values)) => {
                Ok((model.decision_values_batch(&values, rows)?, model.classes()))
            }
            (Trained::Linear(model), Input::Vectors(values)) => {
                Ok((model.decision_values_batch(Vectors::new(&values, columns)?)?, model.classes()))
            }
            _ => Err("the SVM was trained on another kind of input".into()),
        })?;
        matrix(values.py(), scores, [rows, classes])
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::dump(py, &*self.0)?,)))
    }
}
