//! The affine map W x + b of each column.

use candle_core::Tensor;

use super::in_place::update;
use crate::weights::{Damage, Weights};

pub(super) struct Linear {
    weight: Tensor,
    bias: Vec<f32>,
}

impl Linear {
    /// The first axis of `shape` is the output's, and the others together are the input's.
    pub(super) fn load(weights: &Weights, name: &str, shape: &[usize]) -> Result<Self, Damage> {
        let unbiased = Self::load_without_bias(weights, name, shape)?;
        Ok(Self { bias: weights.vector(&format!("{name}.bias"), shape[0])?, ..unbiased })
    }

    pub(super) fn load_without_bias(
        weights: &Weights,
        name: &str,
        shape: &[usize],
    ) -> Result<Self, Damage> {
        let weight = weights.tensor(&format!("{name}.weight"), shape)?.flatten_from(1)?;
        Ok(Self { weight, bias: vec![0.0; shape[0]] })
    }

    /// The map followed by a scaling of each output.
    pub(super) fn scaled(mut self, scale: &[f32]) -> candle_core::Result<Self> {
        update(&self.weight, |weight, columns| {
            for (row, factor) in weight.chunks_exact_mut(columns).zip(scale) {
                row.iter_mut().for_each(|value| *value *= factor);
            }
        })?;
        self.bias.iter_mut().zip(scale).for_each(|(bias, factor)| *bias *= factor);
        Ok(self)
    }

    pub(super) fn apply(&self, tokens: &Tensor) -> candle_core::Result<Tensor> {
        let product = self.weight.matmul(tokens)?;
        update(
            &product,
            #[inline(always)]
            |product, columns| {
                for (row, &bias) in product.chunks_exact_mut(columns).zip(&self.bias) {
                    for value in row {
                        *value += bias;
                    }
                }
            },
        )?;
        Ok(product)
    }
}
