//! A trained linear SVM: for class c, f(x) = ⟨weights(c), x⟩ + bias(c).

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Vectors;
use crate::error::{Error, finite_matrix, in_range, length};
use crate::solvers::margin::{Status, check_classes, dot};

/// One hyperplane for each class.
///
/// Deserialising checks the shapes and values, as [`LinearModel::from_parts`] does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct LinearModel {
    weights: Vec<f32>,
    biases: Vec<f64>,
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Parts {
    weights: Vec<f32>,
    biases: Vec<f64>,
    statuses: Vec<Status>,
}

impl TryFrom<Parts> for LinearModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        Self::from_parts(parts.weights, parts.biases, parts.statuses)
    }
}

impl LinearModel {
    /// Rebuilds a model from what its accessors gave, if the shapes agree and all is finite.
    pub fn from_parts(
        weights: Vec<f32>,
        biases: Vec<f64>,
        statuses: Vec<Status>,
    ) -> Result<Self, Error> {
        check_classes(&biases, &statuses)?;
        let dim = weights.len().div_ceil(biases.len()).max(1);
        finite_matrix("the weight matrix", &weights, biases.len(), dim)?;
        Ok(Self { weights, biases, statuses })
    }

    /// Number of classes.
    pub fn classes(&self) -> usize {
        self.biases.len()
    }

    /// Length of the vectors that it takes.
    pub fn dim(&self) -> usize {
        self.weights.len() / self.classes()
    }

    /// The weights, row-major, classes × dimension.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The bias of each class.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// How each class's solver ended.
    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    /// A vector's decision value for each class.
    pub fn decision_values(&self, vector: &[f32]) -> Result<Vec<f64>, Error> {
        length("values in a vector", self.dim(), vector.len())?;
        self.score(Vectors::new(vector, self.dim())?, &[0])
    }

    /// The decision values of all the vectors. A vector's values are the same as alone.
    pub fn decision_values_batch(&self, vectors: Vectors<'_>) -> Result<Vec<f64>, Error> {
        self.score(vectors, &Vec::from_iter(0..vectors.len()))
    }

    /// The decision values of the listed vectors.
    pub fn score(&self, vectors: Vectors<'_>, items: &[usize]) -> Result<Vec<f64>, Error> {
        length("values in a vector", self.dim(), vectors.dim())?;
        in_range("item", items, vectors.len())?;
        let decide = |&item: &usize| {
            let planes = self.weights.chunks_exact(self.dim()).zip(&self.biases);
            planes.map(move |(weights, bias)| dot(weights, vectors.row(item)) + bias)
        };
        Ok(items.par_iter().flat_map_iter(decide).collect())
    }
}
