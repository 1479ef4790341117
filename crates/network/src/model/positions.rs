//! Position embeddings for another grid of patches than the stored one.
//!
//! `transformers` uses PyTorch's bicubic interpolation, with antialiasing only if the model's type
//! has registers. The two differ in their kernel, and at the edges.

use candle_core::{Device, Result, Tensor};

use crate::config::{Config, ModelType};

/// The embeddings of the picture's patches, from the stored ones. Both have a row for each patch.
pub(super) fn interpolate(config: &Config, stored: &Tensor) -> Result<Tensor> {
    let from = config.stored_grid();
    let to = config.grid();
    let step = from as f64 / to as f64;
    let shares = match config.model_type {
        ModelType::Dinov2 => plain_shares,
        ModelType::Dinov2WithRegisters => antialiased_shares,
    };
    let rows = (0..to).flat_map(|index| shares(from, step, (index as f64 + 0.5) * step - 0.5));
    let matrix = Tensor::from_iter(rows.map(|share| share as f32), &Device::Cpu)?;
    let matrix = matrix.reshape((to, from))?;

    let down = matrix.matmul(&stored.reshape((from, ()))?)?;
    matrix.broadcast_matmul(&down.reshape((to, from, ()))?)?.reshape((to * to, ()))
}

/// The share of each of `count` samples in the value at `x`. The outermost samples repeat.
fn plain_shares(count: usize, _step: f64, x: f64) -> Vec<f64> {
    let mut shares = vec![0.0; count];
    for offset in [-1.0, 0.0, 1.0, 2.0] {
        let sample = x.floor() + offset;
        shares[sample.clamp(0.0, (count - 1) as f64) as usize] += cubic(-0.75, sample - x);
    }
    shares
}

/// The same with a kernel as wide as the `step` between new samples, cut off at the edges.
fn antialiased_shares(count: usize, step: f64, x: f64) -> Vec<f64> {
    let weights = (0..count).map(|sample| cubic(-0.5, (sample as f64 - x) / step.max(1.0)));
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

/// Keys's cubic kernel, whose slope at 1 is `a`.
fn cubic(a: f64, x: f64) -> f64 {
    match x.abs() {
        x @ ..1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x @ ..2.0 => a * (x - 1.0) * (x - 2.0).powi(2),
        _ => 0.0,
    }
}
