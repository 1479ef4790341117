//! The parts of a sum before they are weighed, for a caller that learns the weights.

use std::ops::Range;

use rayon::prelude::*;
use setkern_kernels::Gram;

use super::{Combination, Matrix, normalised};
use crate::error::Result;
use crate::{Corpus, Fit, Run, Shard};

/// Each part's normalised values on some items.
#[derive(Debug)]
pub struct Separate<'a> {
    fit: &'a Fit,
    values: Values,
}

#[derive(Debug)]
enum Values {
    Grams(Vec<Gram>),
    Vectors { values: Vec<f32>, dim: usize, spans: Vec<Range<usize>> },
}

/// What the fit [with some weights](Fit::with_weights) gives.
#[derive(Debug)]
pub enum Joined {
    /// Its matrix.
    Gram(Gram),
    /// Its vectors and their length, if it is embedded.
    Vectors(Vec<f32>, usize),
}

impl<'a> Separate<'a> {
    /// Of `rows` among themselves or against `columns`; for an embedded fit, of `rows` alone.
    pub fn new(
        fit: &'a Fit,
        rows: &Corpus,
        columns: Option<&Corpus>,
        run: Run<'_>,
    ) -> Result<Self> {
        let parts = fit.options().components();
        if fit.options().is_embedded() {
            let (values, dim) = fit.with_weights(&vec![1.0; parts.len()])?.embed(rows, run)?;
            return Ok(Self { fit, values: Values::Vectors { values, dim, spans: fit.spans() } });
        }
        // Joining takes two more.
        run.check_matrix((parts.len() + 2) * rows.len(), columns.unwrap_or(rows).len())?;
        let matrix = Matrix::of_items(rows, columns);
        let mut grams = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let stripe = matrix.stripe(std::slice::from_ref(fit), index, Shard::WHOLE, run)?;
            let raw = stripe.values.into_grams()?.remove(0);
            grams.push(normalised(part, raw, stripe.means.as_ref())?);
        }
        Ok(Self { fit, values: Values::Grams(grams) })
    }

    /// One part's values among some of the rows, which must also be the columns.
    pub fn among(&self, part: usize, rows: &[usize]) -> Result<Gram> {
        let (values, dim, spans) = match &self.values {
            Values::Grams(grams) => return Ok(grams[part].select(rows, rows)),
            Values::Vectors { values, dim, spans } => (values, dim, spans),
        };
        let vector = |row: usize| &values[row * dim..][spans[part].clone()];
        let mut lower = vec![0.0; rows.len() * rows.len()];
        lower.par_chunks_mut(rows.len().max(1)).enumerate().for_each(|(at, out)| {
            for (value, &other) in out.iter_mut().zip(&rows[..=at]) {
                let products = vector(rows[at]).iter().zip(vector(other)).map(|(a, b)| a * b);
                *value = products.sum::<f32>().into();
            }
        });
        Ok(Gram::from_lower(rows.len(), lower)?)
    }

    /// The sum of the parts, each times its weight.
    pub fn joined(&self, weights: &[f64], run: Run<'_>) -> Result<Joined> {
        let weighed = self.fit.with_weights(weights)?;
        let used = || weights.iter().enumerate().filter(|entry| *entry.1 > 0.0);
        match &self.values {
            Values::Grams(grams) => {
                let mut total = Combination::new(weighed.options());
                used().try_for_each(|(part, _)| total.join(grams[part].clone(), false))?;
                Ok(Joined::Gram(total.finish([&[]; 2])?))
            }
            Values::Vectors { values, dim, spans } => {
                let width = used().map(|(part, _)| spans[part].len()).sum();
                let rows = values.len() / dim;
                let what = format!("{rows} vectors of {width} values");
                let mut joined =
                    run.reserve(rows * width, what, "use fewer --landmarks, or --limit")?;
                for vector in values.chunks_exact(*dim) {
                    for (part, weight) in used() {
                        let factor = weight.sqrt() as f32;
                        joined.extend(vector[spans[part].clone()].iter().map(|v| v * factor));
                    }
                }
                Ok(Joined::Vectors(joined, width))
            }
        }
    }
}
