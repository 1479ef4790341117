//! How well predictions agree with their targets.

use serde::Serialize;

use super::error::Result;
use super::inputs::centred;
use crate::error::length;

/// The errors of some predictions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The mean absolute error.
    pub mae: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// 1 less the ratio of the mean squared error to the targets' variance. For targets that are
    /// all equal it is 1 if there is no error, and otherwise 0.
    pub r2: f64,
}

impl Metrics {
    /// Compares `predictions` with `targets`. The lists must be equally long, and not empty.
    pub fn new(targets: &[f64], predictions: &[f64]) -> Result<Self> {
        length("predictions", targets.len(), predictions.len())?;
        let Some(first) = targets.first() else {
            return Err(crate::Error::Empty("targets").into());
        };
        let count = targets.len() as f64;
        let errors = || targets.iter().zip(predictions).map(|(y, f)| (y - f).abs());
        let squared: f64 = errors().map(|error| error * error).sum();
        // Measured from the first, equal targets have a spread of exactly 0.
        let (_, deviations) = centred(targets.iter().map(|y| y - first));
        let spread: f64 = deviations.iter().map(|d| d * d).sum();
        Ok(Self {
            mae: errors().sum::<f64>() / count,
            rmse: (squared / count).sqrt(),
            r2: if spread == 0.0 { f64::from(squared == 0.0) } else { 1.0 - squared / spread },
        })
    }
}

/// The test part of one split.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PredictedSplit {
    /// The test items.
    pub test: Vec<usize>,
    /// The prediction for each of them.
    pub predictions: Vec<f64>,
    /// The λ of this split's model.
    pub lambda: f64,
    /// The errors on this split alone.
    pub metrics: Metrics,
}

/// The result of [`Ridge::evaluate`](super::Ridge::evaluate).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The errors of all splits' predictions together.
    pub metrics: Metrics,
    /// Each split, in order.
    pub splits: Vec<PredictedSplit>,
}
