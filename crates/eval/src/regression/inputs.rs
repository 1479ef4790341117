//! What a regression learns from.

use super::error::Result;
use crate::{Kernel, Precomputed, Vectors};

/// The items of a regression: a borrowed, checked Gram matrix, or a vector for each item.
#[derive(Debug, Clone, Copy)]
pub struct Inputs<'a>(pub(super) Form<'a>);

#[derive(Debug, Clone, Copy)]
pub(super) enum Form<'a> {
    Gram(Precomputed<'a>),
    Vectors { values: &'a [f32], dim: usize },
}

impl<'a> Inputs<'a> {
    /// A row-major `items` × `items` matrix. It must be finite and symmetric, as for
    /// [`Precomputed::new`], but may be singular or indefinite.
    pub fn gram(values: &'a [f64], items: usize) -> Result<Self> {
        Ok(Self(Form::Gram(Precomputed::new(values, items)?)))
    }

    /// Row-major vectors of `dim` finite numbers each, whose dot product is the kernel.
    pub fn vectors(values: &'a [f32], dim: usize) -> Result<Self> {
        Vectors::new(values, dim)?;
        Ok(Self(Form::Vectors { values, dim }))
    }

    pub(super) fn items(&self) -> usize {
        match self.0 {
            Form::Gram(gram) => gram.items(),
            Form::Vectors { values, dim } => values.len() / dim,
        }
    }
}

/// The vectors of some items, less their mean.
pub(super) struct Centred<'a> {
    pub rows: Vec<&'a [f32]>,
    pub mean: Vec<f64>,
}

impl<'a> Centred<'a> {
    pub fn new(values: &'a [f32], dim: usize, items: &[usize]) -> Self {
        let rows: Vec<&[f32]> = items.iter().map(|&item| &values[item * dim..][..dim]).collect();
        let mut mean = vec![0.0; dim];
        for row in &rows {
            mean.iter_mut().zip(*row).for_each(|(sum, &x)| *sum += f64::from(x));
        }
        mean.iter_mut().for_each(|sum| *sum /= rows.len() as f64);
        Self { rows, mean }
    }

    /// Value `k` of vector `t`.
    #[inline]
    pub fn at(&self, t: usize, k: usize) -> f64 {
        f64::from(self.rows[t][k]) - self.mean[k]
    }

    /// The sum of the vectors, each times its weight.
    pub fn combination(&self, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.mean.len()];
        for (t, weight) in weights.iter().enumerate() {
            sums.iter_mut().enumerate().for_each(|(k, sum)| *sum += weight * self.at(t, k));
        }
        sums
    }
}

/// The mean of `values`, and each of them less that mean.
pub(super) fn centred(values: impl Iterator<Item = f64>) -> (f64, Vec<f64>) {
    let mut values: Vec<f64> = values.collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    (mean, values)
}
