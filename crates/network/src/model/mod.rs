//! The vision transformer.
//!
//! A picture becomes a matrix X with a column for each token: the class token, any registers, and
//! the patches. Each block then sets
//!
//! X ← X + λ₁ · attention(norm₁(X)), and X ← X + λ₂ · feed-forward(norm₂(X)),
//!
//! where the λ scale each row. The result is the first column after a last norm.
//!
//! Tokens are columns, not rows as is usual, because then the stored weights multiply from the left
//! as they are, a head is a run of rows, and norms and softmax work on many tokens at once.

mod attention;
mod block;
mod elementary;
mod embedding;
mod feed_forward;
mod in_place;
mod linear;
mod norm;
mod positions;

use self::block::Block;
use self::embedding::Embedding;
use self::norm::Norm;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(crate) struct Model {
    embedding: Embedding,
    blocks: Vec<Block>,
    norm: Norm,
}

impl Model {
    pub(crate) fn load(config: &Config, weights: &Weights) -> Result<Self, Damage> {
        let block = |index| Block::load(config, weights, &format!("encoder.layer.{index}"));
        Ok(Self {
            embedding: Embedding::load(config, weights)?,
            blocks: (0..config.num_hidden_layers).map(block).collect::<Result<_, _>>()?,
            norm: Norm::load(config, weights, "layernorm")?,
        })
    }

    /// The class token of three square planes of pixels.
    pub(crate) fn class_token(&self, pixels: Vec<f32>) -> candle_core::Result<Vec<f32>> {
        let mut tokens = self.embedding.apply(pixels)?;
        for (index, block) in self.blocks.iter().enumerate() {
            let is_last = index + 1 == self.blocks.len();
            tokens = block.apply(&tokens, if is_last { 1 } else { tokens.dim(1)? })?;
        }
        self.norm.apply(&tokens)?.flatten_all()?.to_vec1()
    }
}
