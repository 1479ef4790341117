//! One block of the transformer.

use candle_core::Tensor;

use super::attention::Attention;
use super::feed_forward::FeedForward;
use super::in_place::add;
use super::norm::Norm;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(super) struct Block {
    norm1: Norm,
    attention: Attention,
    norm2: Norm,
    feed_forward: FeedForward,
}

impl Block {
    pub(super) fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self, Damage> {
        let scale =
            |n| weights.vector(&format!("{name}.layer_scale{n}.lambda1"), config.hidden_size);
        Ok(Self {
            norm1: Norm::load(config, weights, &format!("{name}.norm1"))?,
            attention: Attention::load(config, weights, &format!("{name}.attention"), &scale(1)?)?,
            norm2: Norm::load(config, weights, &format!("{name}.norm2"))?,
            feed_forward: FeedForward::load(config, weights, &format!("{name}.mlp"), &scale(2)?)?,
        })
    }

    /// The new values of the first `wanted` tokens.
    pub(super) fn apply(&self, tokens: &Tensor, wanted: usize) -> candle_core::Result<Tensor> {
        let attended = self.attention.apply(&self.norm1.apply(tokens)?, wanted)?;
        let tokens = add(attended, &tokens.narrow(1, 0, wanted)?)?;
        add(self.feed_forward.apply(&self.norm2.apply(&tokens)?)?, &tokens)
    }
}
