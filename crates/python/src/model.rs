//! The classifiers that the binary trains and stores.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::classifier::{self, Examples};

use crate::arrays::{Matrix, entries, matrix};
use crate::batch::Batch;
use crate::failure::refusal;
use crate::options;
use crate::targets::Targets;
use crate::watch::Watch;

/// A fitted kernel with its SVMs.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Model(Arc<classifier::Model>);

#[pymethods]
impl Model {
    #[staticmethod]
    fn train(
        options: &Bound<'_, PyDict>,
        batch: &Batch,
        targets: Targets,
        watch: Watch,
    ) -> PyResult<Self> {
        let (py, options, held) = (options.py(), options::from_dict(options)?, batch.0.clone());
        watch.run(py, move |run| {
            let corpus = held.corpus()?;
            let options = corpus.planned(&options)?;
            if !options.is_embedded() {
                run.check_matrix(corpus.len(), corpus.len())?;
            }
            let corpus = corpus.select(&Vec::from_iter(0..corpus.len()))?;
            let examples = Examples::new(corpus, targets.labels_as_read()?)?;
            Ok(Self(Arc::new(classifier::Model::train(&options, &examples, run)?)))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| classifier::Model::load(path)).map_err(refusal)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(refusal)
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    fn with_network(&self, name: &str) -> PyResult<Self> {
        let model = classifier::Model::clone(&self.0);
        Ok(Self(Arc::new(model.with_network(name).map_err(refusal)?)))
    }

    fn weights(&self) -> Vec<(String, f64)> {
        self.0.weights().iter().map(|weight| (weight.name.clone(), weight.share)).collect()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn is_multi_label(&self) -> bool {
        self.0.is_multi_label()
    }

    fn decision_values<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f64>> {
        let (model, held) = (Arc::clone(&self.0), batch.0.clone());
        let scores = watch.run(py, move |run| Ok(model.decision_values(held.corpus()?, run)?))?;
        let shape = [scores.len() / self.0.classes().len(), self.0.classes().len()];
        matrix(py, scores, shape)
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        scores: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<Matrix<'py, f64>> {
        let values = self.0.probabilities(&entries(&scores)?).map_err(refusal)?;
        matrix(py, values, [scores.shape()[0], scores.shape()[1]])
    }
}
