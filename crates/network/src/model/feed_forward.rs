//! The layer that works on each token alone: B gelu(A x), or B (silu(A₁ x) ∘ A₂ x) for SwiGLU.

use candle_core::Tensor;

use super::elementary::{gelu, silu};
use super::in_place::update;
use super::linear::Linear;
use crate::config::Config;
use crate::weights::{Damage, Weights};

pub(super) struct FeedForward {
    swiglu: bool,
    /// A, or A₁ above A₂.
    input: Linear,
    output: Linear,
}

impl FeedForward {
    /// The layer, with its output's rows multiplied by `scale`.
    pub(super) fn load(
        config: &Config,
        weights: &Weights,
        name: &str,
        scale: &[f32],
    ) -> Result<Self, Damage> {
        let swiglu = config.use_swiglu_ffn;
        let dim = config.hidden_size;
        let inner = config.inner_size();
        let [input, output] = if swiglu { ["weights_in", "weights_out"] } else { ["fc1", "fc2"] };
        let rows = if swiglu { 2 * inner } else { inner };
        let input = Linear::load(weights, &format!("{name}.{input}"), &[rows, dim])?;
        let output = Linear::load(weights, &format!("{name}.{output}"), &[dim, inner])?;
        Ok(Self { swiglu, input, output: output.scaled(scale)? })
    }

    pub(super) fn apply(&self, tokens: &Tensor) -> candle_core::Result<Tensor> {
        let units = self.input.apply(tokens)?;
        self.output.apply(&if self.swiglu { gate(units)? } else { activate(units)? })
    }
}

fn activate(units: Tensor) -> candle_core::Result<Tensor> {
    update(
        &units,
        #[inline(always)]
        |units, _| {
            for unit in units {
                *unit = gelu(*unit);
            }
        },
    )?;
    Ok(units)
}

/// The silu of the upper half, times the lower half.
fn gate(units: Tensor) -> candle_core::Result<Tensor> {
    update(
        &units,
        #[inline(always)]
        |units, _| {
            let (upper, lower) = units.split_at_mut(units.len() / 2);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                *upper = silu(*upper) * *lower;
            }
        },
    )?;
    units.narrow(0, 0, units.dim(0)? / 2)
}
