//! The error rates of scores against labels.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use setkern::eval::{Outcome, Roc, ScoredSplit, Split};
use setkern::io;

use crate::arrays::entries;
use crate::failure::refusal;
use crate::targets::Targets;
use crate::watch::Watch;

/// The equal error rate of two classes, and its threshold. The second is the positive one, unless
/// `by_name` lets names such as `genuine` and `impostor` decide, as they do in a score file.
#[pyfunction]
pub fn eer(
    scores: PyReadonlyArray1<'_, f64>,
    targets: Targets,
    by_name: bool,
) -> PyResult<(f64, f64)> {
    let sides = Vec::from_iter(targets.names.iter().map(|name| io::polarity(name)));
    let positive = usize::from(!(by_name && sides == [Some(true), Some(false)]));
    let is_positive = Vec::from_iter(targets.per_item.iter().map(|own| own.contains(&positive)));
    let found = Roc::new(&entries(&scores)?, &is_positive).map_err(refusal)?.eer();
    Ok((found.rate, found.threshold))
}

/// All items as one test set.
fn outcome(scores: &PyReadonlyArray2<'_, f64>, targets: &Targets) -> PyResult<Outcome> {
    let labels = targets.labels().map_err(refusal)?;
    let split = Split { train: Vec::new(), test: Vec::from_iter(0..labels.len()) };
    Outcome::new(&labels, vec![ScoredSplit::new(split, entries(scores)?)]).map_err(refusal)
}

/// The mean equal error rate of the classes, each against the rest.
#[pyfunction]
pub fn mean_eer(scores: PyReadonlyArray2<'_, f64>, targets: Targets) -> PyResult<f64> {
    Ok(outcome(&scores, &targets)?.eer())
}

/// The estimate and the two ends of its paired interval, for the EER and for the accuracy.
#[pyfunction]
pub fn difference(
    scores: PyReadonlyArray2<'_, f64>,
    baseline: PyReadonlyArray2<'_, f64>,
    targets: Targets,
    watch: Watch,
) -> PyResult<[[f64; 3]; 2]> {
    let own = outcome(&scores, &targets)?;
    let other = outcome(&baseline, &targets)?;
    let found = watch.run(scores.py(), move |_| Ok(own.difference_from(&other)?))?;
    Ok([found.eer, found.accuracy].map(|by| [by.estimate, by.low, by.high]))
}
