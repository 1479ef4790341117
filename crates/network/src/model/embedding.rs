//! From pixels to the first tokens.

use candle_core::{Device, IndexOp, Tensor};

use super::in_place::add;
use super::linear::Linear;
use super::positions::interpolate;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(super) struct Embedding {
    /// Patches along a side of the picture.
    grid: usize,
    /// Pixels along a side of a patch.
    patch: usize,
    projection: Linear,
    /// What is added to each patch's token.
    positions: Tensor,
    /// The tokens before the patches: the class token with its position, then any registers.
    leading: Tensor,
}

impl Embedding {
    pub(super) fn load(config: &Config, weights: &Weights) -> Result<Self, Damage> {
        let dim = config.hidden_size;
        let patch = config.patch_size;
        let tokens = |name: &str, count| -> Result<_, Damage> {
            Ok(weights.tensor(&format!("embeddings.{name}"), &[1, count, dim])?.squeeze(0)?)
        };
        let class = tokens("cls_token", 1)?;
        let stored = tokens("position_embeddings", 1 + config.stored_grid().pow(2))?;
        let mut leading = vec![(class + stored.i(..1)?)?];
        if config.registers() > 0 {
            leading.push(tokens("register_tokens", config.registers())?);
        }
        let projection = "embeddings.patch_embeddings.projection";
        Ok(Self {
            grid: config.grid(),
            patch,
            projection: Linear::load(weights, projection, &[dim, 3, patch, patch])?,
            positions: interpolate(config, &stored.i(1..)?)?.t()?.contiguous()?,
            leading: Tensor::cat(&leading, 0)?.t()?.contiguous()?,
        })
    }

    pub(super) fn apply(&self, pixels: Vec<f32>) -> candle_core::Result<Tensor> {
        let Self { grid, patch, .. } = *self;
        let patches = Tensor::from_vec(pixels, (3, grid, patch, grid, patch), &Device::Cpu)?
            .permute((1, 3, 0, 2, 4))?
            .reshape((grid * grid, 3 * patch * patch))?;
        let tokens = add(self.projection.apply(&patches.t()?)?, &self.positions)?;
        Tensor::cat(&[&self.leading, &tokens], 1)
    }
}
