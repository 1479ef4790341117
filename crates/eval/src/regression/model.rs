//! A trained regression.

use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::inputs::{Form, Inputs};
use crate::Kernel;
use crate::error::{finite_matrix, in_range, length};

/// What [`Ridge`](super::Ridge) learns. A prediction is the bias plus the dot product of the
/// coefficients with a *row*.
///
/// Trained on a Gram matrix, it has a coefficient for each training item, in the order in which
/// they were listed, and a row holds an item's kernel values with those. Trained on vectors, it
/// has a coefficient for each value, and a row is an item's vector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RidgeModel {
    coefficients: Vec<f64>,
    bias: f64,
    lambda: f64,
    left_out_error: Option<f64>,
}

fn dot<T: Copy + Into<f64>>(coefficients: &[f64], row: &[T]) -> f64 {
    coefficients.iter().zip(row).map(|(c, &value)| c * value.into()).sum()
}

impl RidgeModel {
    /// The model that predicts `mean_target` for `mean_row`.
    pub(super) fn through(
        mean_row: &[f64],
        mean_target: f64,
        coefficients: Vec<f64>,
        lambda: f64,
        left_out_error: Option<f64>,
    ) -> Result<Self> {
        let bias = mean_target - dot(&coefficients, mean_row);
        if bias.is_finite() {
            let left_out_error = left_out_error.filter(|error| error.is_finite());
            Ok(Self { coefficients, bias, lambda, left_out_error })
        } else {
            Err(Error::Overflow)
        }
    }

    /// The weight of each entry of a row.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The prediction for a row of zeros.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// The λ that it was trained with, in the kernel's own units.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// The mean absolute leave-one-out error by which λ was chosen. There is none for a given λ, or
    /// for a lone training item.
    pub fn left_out_error(&self) -> Option<f64> {
        self.left_out_error
    }

    /// A prediction for each of the consecutive `rows`, which must be whole and finite.
    pub fn predict<T: Copy + Into<f64>>(&self, rows: &[T]) -> Result<Vec<f64>> {
        let width = self.coefficients.len();
        if width == 0 {
            return Err(crate::Error::Empty("coefficients in the model").into());
        }
        finite_matrix("the rows to predict from", rows, rows.len().div_ceil(width), width)?;
        rows.chunks_exact(width).map(|row| self.value(row)).collect()
    }

    /// Predictions for the items `test` of the `inputs` whose items `train` it was trained on.
    pub fn predict_items(
        &self,
        inputs: Inputs<'_>,
        train: &[usize],
        test: &[usize],
    ) -> Result<Vec<f64>> {
        in_range("item", train, inputs.items())?;
        in_range("item", test, inputs.items())?;
        match inputs.0 {
            Form::Gram(gram) => {
                length("training items", self.coefficients.len(), train.len())?;
                let mut row = vec![0.0; train.len()];
                let value = |&item: &usize| {
                    gram.row(item, train, &mut row);
                    self.value(&row)
                };
                test.iter().map(value).collect()
            }
            Form::Vectors { values, dim } => {
                length("values in a vector", self.coefficients.len(), dim)?;
                test.iter().map(|&item| self.value(&values[item * dim..][..dim])).collect()
            }
        }
    }

    fn value<T: Copy + Into<f64>>(&self, row: &[T]) -> Result<f64> {
        let value = self.bias + dot(&self.coefficients, row);
        if value.is_finite() { Ok(value) } else { Err(Error::Overflow) }
    }
}
