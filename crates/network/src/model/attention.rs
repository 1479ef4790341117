//! Self-attention: each head of d rows gives V softmax(K′ Q / √d), with the softmax down columns.

use candle_core::Tensor;

use super::elementary::exp_of_negative;
use super::in_place::update;
use super::linear::Linear;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(super) struct Attention {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
}

impl Attention {
    /// The layer, with its output's rows multiplied by `scale`.
    pub(super) fn load(
        config: &Config,
        weights: &Weights,
        name: &str,
        scale: &[f32],
    ) -> Result<Self, Damage> {
        let shape = [config.hidden_size; 2];
        let load = if config.qkv_bias() { Linear::load } else { Linear::load_without_bias };
        Ok(Self {
            heads: config.num_attention_heads,
            query: load(weights, &format!("{name}.attention.query"), &shape)?,
            key: load(weights, &format!("{name}.attention.key"), &shape)?,
            value: load(weights, &format!("{name}.attention.value"), &shape)?,
            output: Linear::load(weights, &format!("{name}.output.dense"), &shape)?
                .scaled(scale)?,
        })
    }

    /// What the first `wanted` tokens gather from all of them.
    pub(super) fn apply(&self, tokens: &Tensor, wanted: usize) -> candle_core::Result<Tensor> {
        let queries = self.query.apply(&tokens.narrow(1, 0, wanted)?.contiguous()?)?;
        let keys = self.key.apply(tokens)?;
        let values = self.value.apply(tokens)?;
        let rows = tokens.dim(0)? / self.heads;
        let head = |index: usize| {
            let part = |matrix: &Tensor| matrix.narrow(0, index * rows, rows);
            let shares = part(&keys)?.t()?.matmul(&part(&queries)?)?;
            softmax(&shares, (rows as f32).sqrt().recip())?;
            part(&values)?.matmul(&shares)
        };
        let heads: Vec<_> = (0..self.heads).map(head).collect::<Result<_, _>>()?;
        self.output.apply(&Tensor::cat(&heads, 0)?)
    }
}

/// Replaces each column by the softmax of `factor` times that column.
fn softmax(scores: &Tensor, factor: f32) -> candle_core::Result<()> {
    update(
        scores,
        #[inline(always)]
        |scores, columns| {
            let mut peaks = vec![f32::NEG_INFINITY; columns];
            for row in scores.chunks_exact(columns) {
                for (peak, &score) in peaks.iter_mut().zip(row) {
                    *peak = peak.max(score);
                }
            }
            let mut sums = vec![0.0; columns];
            for row in scores.chunks_exact_mut(columns) {
                for ((score, peak), sum) in row.iter_mut().zip(&peaks).zip(&mut sums) {
                    *score = exp_of_negative((*score - peak) * factor);
                    *sum += *score;
                }
            }
            for row in scores.chunks_exact_mut(columns) {
                for (score, sum) in row.iter_mut().zip(&sums) {
                    *score /= sum;
                }
            }
        },
    )
}
