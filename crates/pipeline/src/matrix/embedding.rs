//! The vectors whose inner products are a fit's matrix: each part's, normalised, weighted and set
//! side by side.

use std::ops::Range;
use std::sync::Arc;

use setkern_kernels::{Embedding, GramNorm};

use crate::error::{Error, Result};
use crate::items::typed;
use crate::part::FittedPart;
use crate::{Corpus, Fit, Options, Run};

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|v| v.powi(2)).sum::<f64>().sqrt()
}

/// A vector as a part averages or scales it.
fn widened(part: &Options, vector: &[f32]) -> Vec<f64> {
    let mut vector = Vec::from_iter(vector.iter().copied().map(f64::from));
    let length = length(&vector);
    if part.gram_norm == Some(GramNorm::CosineCentred) && length > 0.0 {
        vector.iter_mut().for_each(|v| *v /= length);
    }
    vector
}

/// The mean of a centred part's references.
fn centroid(fitted: &FittedPart, part: &Options) -> Result<Option<Vec<f64>>> {
    let Some(centre) = &fitted.centre else { return Ok(None) };
    let vectors = typed::<Arc<[f32]>>(&centre.references.sets)?;
    let mut mean = vec![0.0; fitted.kernel().map_or(0, Embedding::dim)];
    for vector in &vectors {
        let terms = widened(part, vector);
        mean.iter_mut().zip(terms).for_each(|(sum, v)| *sum += v / vectors.len() as f64);
    }
    Ok(Some(mean))
}

/// Writes one part's share of an item's vector to `out`, normalised and weighted.
fn weigh(part: &Options, vector: &[f32], centroid: Option<&[f64]>, out: &mut [f32]) {
    let mut vector = widened(part, vector);
    if let Some(centroid) = centroid.filter(|_| length(&vector) > 0.0) {
        vector.iter_mut().zip(centroid).for_each(|(v, mean)| *v -= mean);
    }
    let length = length(&vector);
    let normalises =
        (part.gram_norm == Some(GramNorm::Cosine) || part.is_centred()) && length > 0.0;
    let divisor = if normalises { length } else { 1.0 } / part.weight().sqrt();
    out.iter_mut().zip(vector).for_each(|(out, v)| *out = (v / divisor) as f32);
}

impl Fit {
    /// For a kernel on landmarks, or a sum of such kernels: each item's vector, row after row, and
    /// their length. The parts' vectors lie side by side, times the roots of their weights. Under
    /// the cosine and the centred norms a part's has length 1, or 0 for an empty set.
    pub fn embed(&self, corpus: &Corpus, run: Run<'_>) -> Result<(Vec<f32>, usize)> {
        let dims = self.parts.iter().map(|part| part.kernel().map(Embedding::dim));
        let dim = dims.sum::<Option<usize>>().filter(|_| self.options().is_embedded());
        let dim = dim.ok_or_else(|| {
            Error::options("only a kernel on landmarks, or a sum of them, turns items into vectors")
        })?;
        let what = format!("{} vectors of {dim} values", corpus.len());
        let mut vectors =
            run.reserve(corpus.len() * dim, what, "use fewer --landmarks, or --limit")?;
        vectors.resize(corpus.len() * dim, 0.0);
        let parts = Vec::from_iter(self.parts.iter().zip(self.options().components()));
        parts.iter().try_for_each(|(_, part)| self.check_descriptor(part, corpus, run))?;
        let corpus = self.in_fitted_order(corpus, run);
        let spans = self.spans();
        let centroids = parts.iter().map(|&(fitted, part)| centroid(fitted, part));
        let centroids = centroids.collect::<Result<Vec<_>>>()?;
        FittedPart::stream(&parts, corpus, run, |part, item, set| {
            let vector = typed::<Arc<[f32]>>(&[set])?.remove(0);
            let out = &mut vectors[item * dim + spans[part].start..];
            weigh(parts[part].1, &vector, centroids[part].as_deref(), out);
            Ok(())
        })?;
        Ok((vectors, dim))
    }

    /// Where each part lies in the vectors of [`embed`](Self::embed).
    pub(crate) fn spans(&self) -> Vec<Range<usize>> {
        let span = |end: &mut usize, part: &FittedPart| {
            let start = *end;
            *end += part.kernel().map_or(0, Embedding::dim);
            Some(start..*end)
        };
        self.parts.iter().scan(0, span).collect()
    }
}
