//! The classifiers that the binary trains and stores.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::classifier::{self, Decision, Examples, Explanation, Predictions};
use setkern::io::write_atomically;
use setkern::pipeline::Run;

use crate::arrays::{Matrix, matrix};
use crate::batch::Batch;
use crate::failure::{Fallible, refusal};
use crate::options;
use crate::targets::Targets;
use crate::watch::Watch;

/// A fitted kernel with its SVMs.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Model(Arc<classifier::Model>);

/// A part's name, total, points, places and rest.
type Term = (String, f64, Vec<f64>, Vec<[f64; 2]>, f64);
/// A class, its decision value, its bias and its terms.
type Sum = (usize, f64, f64, Vec<Term>);
/// A training item's index and name, its classes and its similarity.
type Near = (Option<usize>, Option<String>, Vec<usize>, f64);

fn plain(Explanation { winner, runner_up, nearest, .. }: Explanation) -> (Sum, Sum, Vec<Near>) {
    let sum = |Decision { class, value, bias, parts, .. }| {
        let terms =
            parts.into_iter().map(|one| (one.part, one.total, one.points, one.places, one.rest));
        (class, value, bias, terms.collect())
    };
    let nearest = nearest.into_iter().map(|one| (one.item, one.name, one.classes, one.similarity));
    (sum(winner), sum(runner_up), nearest.collect())
}

impl Model {
    fn predict<T: Send + 'static>(
        &self,
        py: Python<'_>,
        batch: &Batch,
        watch: Watch,
        check: impl FnOnce(&classifier::Model, Run<'_>) -> Fallible<()> + Send + 'static,
        take: impl FnOnce(Predictions<'_>) -> Fallible<T> + Send + 'static,
    ) -> PyResult<T> {
        let model = Arc::clone(&self.0);
        let held = batch.0.clone();
        watch.run(py, move |run| {
            check(&model, run)?;
            take(model.predict(held.corpus()?, run)?)
        })
    }

    fn by_class<'py>(&self, py: Python<'py>, values: Vec<f64>) -> PyResult<Matrix<'py, f64>> {
        let shape = [values.len() / self.0.classes().len(), self.0.classes().len()];
        matrix(py, values, shape)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn train(
        options: &Bound<'_, PyDict>,
        batch: &Batch,
        targets: Targets,
        class_type: Option<String>,
        watch: Watch,
    ) -> PyResult<Self> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = batch.0.clone();
        watch.run(py, move |run| {
            let corpus = held.corpus()?;
            let options = corpus.planned(&options)?;
            if !options.is_embedded() {
                run.check_matrix(corpus.len(), corpus.len())?;
            }
            let examples = Examples::new(held.owned()?, targets.labels_as_read()?)?;
            let model = classifier::Model::train(&options, &examples, run)?;
            Ok(Self(Arc::new(model.with_class_type(class_type))))
        })
    }

    fn with_thumbnails(
        &self,
        py: Python<'_>,
        batch: &Batch,
        names: Option<Vec<String>>,
        watch: Watch,
    ) -> PyResult<Self> {
        let model = classifier::Model::clone(&self.0);
        let held = batch.0.clone();
        watch.run(py, move |run| {
            let items = held.corpus()?.items();
            let names = names.as_deref().unwrap_or(items.names());
            Ok(Self(Arc::new(model.with_thumbnails(items, names, run)?)))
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

    fn class_type(&self) -> Option<&str> {
        self.0.class_type()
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
        self.by_class(py, self.predict(py, batch, watch, |_, _| Ok(()), |all| Ok(all.scores))?)
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f64>> {
        let check =
            |model: &classifier::Model, _: Run<'_>| Ok(model.probabilities(&[]).map(drop)?);
        self.by_class(py, self.predict(py, batch, watch, check, |all| Ok(all.probabilities()?))?)
    }

    /// The decision values, each item's familiarity, and whether it is refused at `rate`.
    fn judge<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        rate: f64,
        watch: Watch,
    ) -> PyResult<(Matrix<'py, f64>, Vec<f64>, Vec<bool>)> {
        let check =
            move |model: &classifier::Model, run: Run<'_>| Ok(model.check_rejection(rate, run)?);
        let take =
            move |all: Predictions<'_>| Ok((all.familiarity()?, all.refused(rate)?, all.scores));
        let (familiarity, refused, scores) = self.predict(py, batch, watch, check, take)?;
        Ok((self.by_class(py, scores)?, familiarity, refused))
    }

    fn explain(
        &self,
        py: Python<'_>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<Vec<(Sum, Sum, Vec<Near>)>> {
        let model = Arc::clone(&self.0);
        let held = batch.0.clone();
        watch.run(py, move |run| {
            Ok(model.explain(held.corpus()?, run)?.into_iter().map(plain).collect())
        })
    }

    fn write_explanations(
        &self,
        py: Python<'_>,
        batch: &Batch,
        path: PathBuf,
        names: Option<Vec<String>>,
        reject: Option<f64>,
        watch: Watch,
    ) -> PyResult<()> {
        let model = Arc::clone(&self.0);
        let held = batch.0.clone();
        watch.run(py, move |run| {
            setkern::io::check_writable(&path)?;
            let corpus = held.corpus()?;
            let names = names.as_deref().unwrap_or(corpus.items().names());
            let page = model.explanation_report(corpus, names, reject, run)?.to_html()?;
            Ok(write_atomically(path, |out| out.write_all(page.as_bytes()))?)
        })
    }
}
