//! Layer norm: each column becomes weight ∘ (x − mean) / √(variance + ε) + bias.

use candle_core::Tensor;

use super::in_place::update;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(super) struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub(super) fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self, Damage> {
        Ok(Self {
            weight: weights.vector(&format!("{name}.weight"), config.hidden_size)?,
            bias: weights.vector(&format!("{name}.bias"), config.hidden_size)?,
            epsilon: config.epsilon(),
        })
    }

    pub(super) fn apply(&self, tokens: &Tensor) -> candle_core::Result<Tensor> {
        let normed = tokens.copy()?;
        update(
            &normed,
            #[inline(always)]
            |values, columns| self.normalize(values, columns),
        )?;
        Ok(normed)
    }

    #[inline(always)]
    fn normalize(&self, values: &mut [f32], columns: usize) {
        let share = (self.weight.len() as f32).recip();
        let mut sums = vec![0.0; columns];
        for row in values.chunks_exact(columns) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += value;
            }
        }
        let mut squares = vec![0.0; columns];
        for row in values.chunks_exact_mut(columns) {
            for ((value, sum), square) in row.iter_mut().zip(&sums).zip(&mut squares) {
                *value -= sum * share;
                *square += *value * *value;
            }
        }
        let factor = |square: f32| (square * share + self.epsilon).sqrt().recip();
        let factors: Vec<_> = squares.into_iter().map(factor).collect();
        let rows = values.chunks_exact_mut(columns);
        for ((row, &weight), &bias) in rows.zip(&self.weight).zip(&self.bias) {
            for (value, factor) in row.iter_mut().zip(&factors) {
                *value = *value * factor * weight + bias;
            }
        }
    }
}
