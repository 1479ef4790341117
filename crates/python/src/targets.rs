//! Labels, and the error rates of scores against them.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use setkern::eval::classifier::labels_from;
use setkern::eval::{Labels, Outcome, Roc, ScoredSplit, Split};
use setkern::io;

use crate::arrays::entries;
use crate::failure::{Fallible, refusal};
use crate::watch::Watch;

/// Class names, and each item's indices into them.
#[derive(FromPyObject)]
pub struct Targets {
    names: Vec<String>,
    per_item: Vec<Vec<usize>>,
    multi_label: bool,
}

impl Targets {
    /// With the classes in the given order.
    pub fn labels(&self) -> Fallible<Labels> {
        Ok(if self.multi_label {
            Labels::multi(self.names.clone(), self.per_item.clone())?
        } else {
            Labels::single(self.names.clone(), &self.per_item.concat())?
        })
    }

    /// As the readers of data sets would give them.
    pub fn as_read(&self) -> Fallible<io::Labels> {
        let labels = self.labels()?;
        let tags = |item| labels.of(item).iter().map(|&class| self.names[class].as_str());
        let read = io::Labels::from_tags((0..labels.len()).map(tags));
        Ok(if self.multi_label { read.aligned_to(&self.names) } else { read })
    }

    /// With the classes in the order that the binary would give them.
    pub fn labels_as_read(&self) -> Fallible<Labels> {
        if self.multi_label { self.labels() } else { Ok(labels_from(&self.as_read()?)?) }
    }
}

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
    let (own, other) = (outcome(&scores, &targets)?, outcome(&baseline, &targets)?);
    let found = watch.run(scores.py(), move |_| Ok(own.difference_from(&other)?))?;
    Ok([found.eer, found.accuracy].map(|by| [by.estimate, by.low, by.high]))
}
