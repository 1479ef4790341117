//! Probabilities from decision values f, fitted by maximum likelihood on held-out items.
//!
//! - Single-label: p = softmax(a f), with one a > 0, so the classes keep their order.
//! - Multi-label: p = 1 / (1 + exp(−(a f + b))), with a ≥ 0 and b for each class (Platt, 1999).
//!
//! As Platt does, the targets are softened by the rule of succession: m items of a kind give
//! (m + 1) / (m + 2) in place of 1. That keeps the fit finite on separable data.

use serde::{Deserialize, Serialize};

use crate::error::{Error, finite_matrix, length, positive};
use crate::labels::Labels;
use crate::metrics::accuracy::rows;
use crate::metrics::outcome::Outcome;

/// A map from an item's decision values to probabilities. Deserialising checks it.
///
/// ```
/// use setkern_eval::{Calibration, Labels};
///
/// let held_out = [1.0, -1.0, 0.8, -0.8, -1.2, 1.2, -0.9, 0.9];
/// let calibration = Calibration::fit(&held_out, &Labels::from_ids(&[0, 0, 1, 1]))?;
/// let p = calibration.probabilities(&[0.5, -0.5])?;
/// assert!(p[0] > p[1] && (p[0] + p[1] - 1.0).abs() < 1e-12);
/// # Ok::<(), setkern_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map", into = "Map")]
pub struct Calibration(Map);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Map {
    Softmax {
        classes: usize,
        slope: f64,
    },
    /// The slope and intercept of each class.
    Sigmoids(Vec<[f64; 2]>),
}

impl From<Calibration> for Map {
    fn from(calibration: Calibration) -> Self {
        calibration.0
    }
}

impl TryFrom<Map> for Calibration {
    type Error = Error;

    fn try_from(map: Map) -> Result<Self, Error> {
        match &map {
            Map::Softmax { slope, .. } => positive("the softmax's slope", *slope).map(drop)?,
            Map::Sigmoids(lines) => {
                finite_matrix("the sigmoids", lines.as_flattened(), lines.len(), 2)?
            }
        }
        let calibration = Self(map);
        positive("the number of classes", calibration.classes() as f64)?;
        Ok(calibration)
    }
}

impl Calibration {
    /// Fits to row-major items × classes decision values of items that were not trained on.
    pub fn fit(scores: &[f64], labels: &Labels) -> Result<Self, Error> {
        let rows: Vec<&[f64]> = rows(scores, labels)?.collect();
        let classes = labels.classes().len();
        let sigmoid = |class: usize| {
            let pairs =
                rows.iter().enumerate().map(|(item, row)| (row[class], labels.has(item, class)));
            fit_sigmoid(&Vec::from_iter(pairs))
        };
        Self::try_from(if labels.is_multi_label() {
            Map::Sigmoids((0..classes).map(sigmoid).collect())
        } else {
            Map::Softmax { classes, slope: fit_softmax(&rows, labels) }
        })
    }

    /// Fits to the test items of all the splits of an experiment.
    pub fn from_outcome(outcome: &Outcome) -> Result<Self, Error> {
        let (scores, labels) = outcome.pooled()?;
        Self::fit(&scores, &labels)
    }

    /// Number of classes.
    pub fn classes(&self) -> usize {
        match &self.0 {
            Map::Softmax { classes, .. } => *classes,
            Map::Sigmoids(lines) => lines.len(),
        }
    }

    /// One item's probability of each class. They sum to 1 if the labels were single.
    pub fn probabilities(&self, scores: &[f64]) -> Result<Vec<f64>, Error> {
        length("decision values", self.classes(), scores.len())?;
        finite_matrix("the decision values", scores, 1, scores.len())?;
        Ok(match &self.0 {
            Map::Softmax { slope, .. } => softmax(scores, *slope),
            Map::Sigmoids(lines) => {
                lines.iter().zip(scores).map(|([a, b], f)| logistic(a * f + b)).collect()
            }
        })
    }
}

fn logistic(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

fn softmax(scores: &[f64], slope: f64) -> Vec<f64> {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut weights: Vec<f64> = scores.iter().map(|score| (slope * (score - top)).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// The loss is convex in the slope, so bisection finds where its derivative changes sign.
fn fit_softmax(rows: &[&[f64]], labels: &Labels) -> f64 {
    let spread =
        rows.iter().flat_map(|row| row.iter().map(|f| (f - row[0]).abs())).fold(0.0, f64::max);
    if !spread.is_normal() {
        return 1.0;
    }
    let doubt = 1.0 / (rows.len() + 2) as f64;
    let wrong = doubt / (labels.classes().len() - 1) as f64;
    let derivative = |slope: f64| {
        let mut sum = 0.0;
        for (item, row) in rows.iter().enumerate() {
            for (class, p) in softmax(row, slope).into_iter().enumerate() {
                let target = if labels.has(item, class) { 1.0 - doubt } else { wrong };
                sum += (p - target) * (row[class] - row[0]);
            }
        }
        sum
    };
    let (mut low, mut high) = (1e-6_f64, 1e6);
    for _ in 0..32 {
        let middle = (low * high).sqrt();
        if derivative(middle / spread) < 0.0 { low = middle } else { high = middle }
    }
    low / spread
}

/// Newton's method with a backtracking line search, on scores mapped into [−1, 1].
fn fit_sigmoid(items: &[(f64, bool)]) -> [f64; 2] {
    /// Keeps the Hessian invertible when all scores are equal.
    const RIDGE: f64 = 1e-10;

    let count = items.len() as f64;
    let positives = items.iter().filter(|item| item.1).count() as f64;
    let (yes, no) = ((positives + 1.0) / (positives + 2.0), 1.0 / (count - positives + 2.0));
    let (low, high) = items
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), item| (item.0.min(low), item.0.max(high)));
    let centre = low.midpoint(high);
    let radius = if (high - centre).is_normal() { high - centre } else { 1.0 };
    let points: Vec<(f64, f64)> = items
        .iter()
        .map(|&(f, positive)| ((f - centre) / radius, if positive { yes } else { no }))
        .collect();
    let loss = |a: f64, b: f64| -> f64 {
        let term = |z: f64, target: f64| z.max(0.0) + (-z.abs()).exp().ln_1p() - target * z;
        points.iter().map(|&(x, target)| term(a * x + b, target)).sum()
    };

    let prior = ((positives + 1.0) / (count - positives + 1.0)).ln();
    let (mut a, mut b) = (0.0, prior);
    for _ in 0..100 {
        let (mut ga, mut gb, mut haa, mut hab, mut hbb) = (0.0, 0.0, RIDGE, 0.0, RIDGE);
        for &(x, target) in &points {
            let p = logistic(a * x + b);
            let (error, weight) = (p - target, p * (1.0 - p));
            (ga, gb) = (ga + error * x, gb + error);
            (haa, hab, hbb) = (haa + weight * x * x, hab + weight * x, hbb + weight);
        }
        let determinant = haa * hbb - hab * hab;
        let (da, db) = ((hab * gb - hbb * ga) / determinant, (hab * ga - haa * gb) / determinant);
        let (before, promised) = (loss(a, b), -(ga * da + gb * db));
        let pays =
            |step: &f64| loss(a + step * da, b + step * db) < before - 1e-4 * step * promised;
        let Some(step) = (0..40).map(|k| 0.5_f64.powi(k)).find(pays) else {
            break;
        };
        (a, b) = (a + step * da, b + step * db);
        if promised < 1e-12 * count {
            break;
        }
    }
    // Scores below chance on a few held-out items must not turn the probabilities upside down.
    if a < 0.0 { [0.0, prior] } else { [a / radius, b - a * centre / radius] }
}
