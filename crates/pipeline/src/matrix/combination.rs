//! Normalising and weighting the parts of a kernel, and joining them.

use setkern_kernels::Gram;

use super::{Means, normalised};
use crate::error::{Error, Result};
use crate::{Combine, Options};

/// The parts that have been added so far.
pub(crate) struct Combination<'a> {
    options: &'a Options,
    total: Option<Gram>,
    /// For each part added, whether every set's own value was 0.
    vanished: Vec<bool>,
}

impl<'a> Combination<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, total: None, vanished: Vec::new() }
    }

    /// Takes the next part's unnormalised matrix.
    pub(crate) fn add(&mut self, raw: Gram, means: Option<&Means>) -> Result<()> {
        let part = &self.options.components()[self.vanished.len()];
        let vanishes = raw.own_values().iter().all(|&own| own == 0.0);
        self.join(normalised(part, raw, means)?, vanishes)
    }

    /// Takes the next part's normalised matrix.
    pub(super) fn join(&mut self, gram: Gram, vanishes: bool) -> Result<()> {
        let weight = self.options.components()[self.vanished.len()].weight();
        self.vanished.push(vanishes);
        self.total = Some(match (self.options.combine, self.total.take()) {
            (None, _) => gram,
            (Some(Combine::Sum), None) => gram.scaled(weight)?,
            (Some(Combine::Sum), Some(total)) => total.plus(&gram.scaled(weight)?)?,
            (Some(Combine::Product), None) => gram.powered(weight as u8),
            (Some(Combine::Product), Some(total)) => total.times(&gram.powered(weight as u8))?,
        });
        Ok(())
    }

    pub(super) fn vanishes(&self) -> bool {
        self.vanished.iter().all(|&vanished| vanished)
    }

    /// The matrix, once every part is in. `names` are those of the rows and columns, where known.
    pub(crate) fn finish(self, names: [&[String]; 2]) -> Result<Gram> {
        let gram = self.total.ok_or_else(|| Error::options("the kernel has no parts"))?;
        let Some(at) = gram.values().iter().position(|value| !value.is_finite()) else {
            return Ok(gram);
        };
        let name = |side: usize, at: usize| names[side].get(at).cloned().unwrap_or(at.to_string());
        Err(Error::Mismatch(format!(
            "the combined kernel overflows on items {} and {}; lower the weights, or give the parts gram-norm cosine",
            name(0, at / gram.columns()),
            name(1, at % gram.columns())
        )))
    }
}
