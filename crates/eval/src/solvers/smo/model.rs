//! A trained kernel SVM: for class c, f(x) = Σₛ coefficient(c, s) · k(x, supportₛ) + bias(c).

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, finite_matrix, in_range};
use crate::solvers::kernel::Kernel;
use crate::solvers::margin::{Solution, Status, check_classes, dot};

/// One SVM for each class, over one shared list of support items.
///
/// Deserialising checks the shapes and values, as [`SvmModel::from_parts`] does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct SvmModel {
    support: Vec<usize>,
    coefficients: Vec<f64>,
    biases: Vec<f64>,
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Parts {
    support: Vec<usize>,
    coefficients: Vec<f64>,
    biases: Vec<f64>,
    statuses: Vec<Status>,
}

impl TryFrom<Parts> for SvmModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        Self::from_parts(parts.support, parts.coefficients, parts.biases, parts.statuses)
    }
}

impl SvmModel {
    /// Rebuilds a model from what its accessors gave, if the shapes agree and all is finite.
    pub fn from_parts(
        support: Vec<usize>,
        coefficients: Vec<f64>,
        biases: Vec<f64>,
        statuses: Vec<Status>,
    ) -> Result<Self, Error> {
        check_classes(&biases, &statuses)?;
        finite_matrix("the coefficient matrix", &coefficients, biases.len(), support.len())?;
        Ok(Self { support, coefficients, biases, statuses })
    }

    pub(super) fn from_solutions(
        train: &[usize],
        solutions: &[Solution<f64>],
    ) -> Result<Self, Error> {
        let used: Vec<usize> =
            (0..train.len()).filter(|&t| solutions.iter().any(|s| s.weights[t] != 0.0)).collect();
        Self::from_parts(
            used.iter().map(|&t| train[t]).collect(),
            solutions.iter().flat_map(|s| used.iter().map(|&t| s.weights[t])).collect(),
            solutions.iter().map(|s| s.bias).collect(),
            solutions.iter().map(|s| s.status).collect(),
        )
    }

    /// Number of classes.
    pub fn classes(&self) -> usize {
        self.biases.len()
    }

    /// The training items that some class needs, as the kernel numbers them, in training order.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// The signed coefficients, row-major, classes × support items.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The bias of each class.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// How each class's solver ended.
    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    /// An item's decision value for each class, from its kernel values with the support items.
    pub fn decision_values(&self, row: &[f64]) -> Result<Vec<f64>, Error> {
        self.decision_values_batch(row, 1)
    }

    /// The decision values of `items` items, from a row-major items × support matrix of kernel
    /// values. An item's values are the same as alone.
    pub fn decision_values_batch(&self, rows: &[f64], items: usize) -> Result<Vec<f64>, Error> {
        let width = self.support.len();
        finite_matrix("the kernel against the support items", rows, items, width)?;
        let row = |item: usize| &rows[item * width..][..width];
        self.checked(
            (0..items).into_par_iter().flat_map_iter(|item| self.decide(row(item))).collect(),
        )
    }

    /// The decision values of some items of the kernel that the model was trained on.
    pub fn score(&self, kernel: &impl Kernel, items: &[usize]) -> Result<Vec<f64>, Error> {
        in_range("item", items, kernel.items())?;
        in_range("support item", &self.support, kernel.items())?;
        let decide = |&item: &usize| {
            let mut row = vec![0.0; self.support.len()];
            kernel.row(item, &self.support, &mut row);
            self.decide(&row)
        };
        self.checked(items.par_iter().flat_map_iter(decide).collect())
    }

    fn decide(&self, row: &[f64]) -> Vec<f64> {
        let coefficients = |class: usize| &self.coefficients[class * row.len()..][..row.len()];
        self.biases
            .iter()
            .enumerate()
            .map(|(class, bias)| dot(coefficients(class), row) + bias)
            .collect()
    }

    fn checked(&self, scores: Vec<f64>) -> Result<Vec<f64>, Error> {
        finite_matrix(
            "the decision values",
            &scores,
            scores.len() / self.classes(),
            self.classes(),
        )?;
        Ok(scores)
    }
}
