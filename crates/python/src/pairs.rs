//! Same or different, as `setkern eval --pairs` measures it.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::classifier::Examples;
use setkern::eval::verification::{Experiment, Pair};

use crate::arrays::matrix;
use crate::batch::Batch;
use crate::options;
use crate::targets::Targets;
use crate::watch::Watch;

/// The fields of a `Verification`.
#[pyfunction]
pub fn verify_pairs<'py>(
    options: &Bound<'py, PyDict>,
    batch: &Batch,
    targets: Targets,
    folds: Option<usize>,
    watch: Watch,
) -> PyResult<Bound<'py, PyDict>> {
    let py = options.py();
    let options = options::from_dict(options)?;
    let held = batch.0.clone();
    let trial = watch.run(py, move |run| {
        let examples = Examples::new(held.owned()?, targets.labels_as_read()?)?;
        let folds = folds.unwrap_or_else(|| Experiment::default_folds(&examples));
        let experiment = Experiment::by_class(&examples, folds, options.seed.unwrap_or_default())?;
        Ok(experiment.run(&[vec![options]], run)?.remove(0))
    })?;
    let outcome = &trial.outcome;
    let pairs = trial.outcome.pairs();
    let curve = outcome.curve();
    let rows =
        curve.iter().map(|at| [at.threshold, at.false_positive_rate, 1.0 - at.true_positive_rate]);
    let items = pairs.iter().flat_map(|pair| pair.items).map(|item| item as i64);
    let weights = Vec::from_iter(trial.weights.iter().map(|weight| (&weight.name, weight.share)));

    let fields = PyDict::new(py);
    fields.set_item("eer", outcome.eer().rate)?;
    fields.set_item("eer_sd", outcome.eer_sd())?;
    fields.set_item("threshold", outcome.eer().threshold)?;
    fields.set_item("auc", outcome.roc().auc())?;
    fields.set_item("det", matrix(py, rows.flatten().collect(), [curve.len(), 3])?)?;
    fields.set_item("pairs", matrix(py, items.collect(), [pairs.len(), 2])?)?;
    fields.set_item("same", Vec::from_iter(pairs.iter().map(Pair::is_same)).into_pyarray(py))?;
    let similarities = Vec::from_iter(pairs.iter().map(|pair| pair.similarity));
    fields.set_item("similarities", similarities.into_pyarray(py))?;
    fields.set_item("weights", PyDict::from_sequence(&weights.into_pyobject(py)?)?)?;
    fields.set_item("options", options::to_dict(py, &trial.options)?)?;
    Ok(fields)
}
