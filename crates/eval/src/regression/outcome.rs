//! How well predictions agree with their targets.

use serde::Serialize;

use super::error::Result;
use super::inputs::centred;
use crate::Interval;
use crate::error::length;
use crate::metrics::difference::NORMAL_QUANTILE;
use crate::metrics::outcome::{deviation, mean};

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
    /// The target of each of them.
    pub truth: Vec<f64>,
    /// The prediction for each of them.
    pub predictions: Vec<f64>,
    /// The λ of this split's model.
    pub lambda: f64,
    /// The errors on this split alone.
    pub metrics: Metrics,
}

impl PredictedSplit {
    /// `targets` are those of all items.
    pub(crate) fn new(
        test: &[usize],
        predictions: Vec<f64>,
        lambda: f64,
        targets: &[f64],
    ) -> Result<Self> {
        let truth = Vec::from_iter(test.iter().map(|&item| targets[item]));
        let metrics = Metrics::new(&truth, &predictions)?;
        Ok(Self { test: test.to_vec(), truth, predictions, lambda, metrics })
    }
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

impl Outcome {
    pub(crate) fn new(splits: Vec<PredictedSplit>) -> Result<Self> {
        let truth = Vec::from_iter(splits.iter().flat_map(|split| &split.truth).copied());
        let predicted = Vec::from_iter(splits.iter().flat_map(|split| &split.predictions).copied());
        Ok(Self { metrics: Metrics::new(&truth, &predicted)?, splits })
    }

    /// Every prediction, split after split.
    pub fn predictions(&self) -> impl Iterator<Item = Prediction> {
        self.splits.iter().enumerate().flat_map(|(split, own)| {
            own.test.iter().enumerate().map(move |(at, &item)| Prediction {
                item,
                split,
                truth: own.truth[at],
                value: own.predictions[at],
            })
        })
    }

    /// The standard deviation of the splits' mean absolute errors; 0 for one split.
    pub fn mae_sd(&self) -> f64 {
        deviation(self.splits.iter().map(|split| split.metrics.mae))
    }

    /// The median of the splits' λ.
    pub fn lambda(&self) -> f64 {
        let mut lambdas = Vec::from_iter(self.splits.iter().map(|split| split.lambda));
        lambdas.sort_by(f64::total_cmp);
        lambdas[lambdas.len() / 2]
    }

    /// The mean absolute error less that of `other`, with a 95% interval from the standard error of
    /// the test items' paired differences. `None` unless both tested the same items in order.
    pub fn mae_difference_from(&self, other: &Self) -> Option<Interval> {
        let item = |prediction: Prediction| prediction.item;
        if !self.predictions().map(item).eq(other.predictions().map(item)) {
            return None;
        }
        let pairs = self.predictions().zip(other.predictions());
        let differences = Vec::from_iter(pairs.map(|(a, b)| a.error() - b.error()));
        let estimate = mean(differences.iter().copied());
        let sd = deviation(differences.iter().copied());
        let margin = NORMAL_QUANTILE * sd / (differences.len() as f64).sqrt();
        Some(Interval { estimate, low: estimate - margin, high: estimate + margin })
    }
}

/// What was predicted for one test item.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The item.
    pub item: usize,
    /// The split that tested it.
    pub split: usize,
    /// Its target.
    pub truth: f64,
    /// The predicted value.
    pub value: f64,
}

impl Prediction {
    /// How far the value is from the truth, on either side.
    pub fn error(&self) -> f64 {
        (self.value - self.truth).abs()
    }
}
