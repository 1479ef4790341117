//! Items as vectors, streamed so that their features are never all in memory.

use setkern_kernels::{Embedding, GramNorm};

use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::{Corpus, Fit, Options, Run, estimate};

/// Items whose descriptors are in memory at once, per thread.
const STREAM: usize = 192;

impl Fit {
    /// For a kernel on landmarks, or a sum of such kernels: each item's vector, row after row, and
    /// their length. The parts' vectors lie side by side, times the roots of their weights. Under
    /// the cosine norm a part's has length 1, or 0 for an empty set.
    pub fn embed(&self, corpus: &Corpus, run: Run<'_>) -> Result<(Vec<f32>, usize)> {
        let embeddings = self.kernels.iter().map(|kernel| match kernel {
            Fitted::Embedding(embedding) if self.options.is_embedded() => Ok(embedding),
            _ => Err(Error::options(
                "only a kernel on landmarks, or a sum of them, turns items into vectors",
            )),
        });
        let embeddings = embeddings.collect::<Result<Vec<_>>>()?;
        let dim = embeddings.iter().map(|embedding| embedding.dim()).sum();
        let (mut vectors, mut first) = (reserve(corpus.len(), dim)?, 0);
        vectors.resize(corpus.len() * dim, 0.0);
        for (embedding, part) in embeddings.into_iter().zip(self.options.components()) {
            self.check_descriptor(part, corpus)?;
            stream(embedding, part, corpus, run, |item, vector| {
                let length = vector.iter().map(|&v| f64::from(v).powi(2)).sum::<f64>().sqrt();
                let normalises = part.gram_norm == Some(GramNorm::Cosine) && length > 0.0;
                let divisor =
                    if normalises { length } else { 1.0 } / part.weight.unwrap_or(1.0).sqrt();
                for (out, &value) in vectors[item * dim + first..].iter_mut().zip(vector) {
                    *out = (f64::from(value) / divisor) as f32;
                }
            })?;
            first += embedding.dim();
        }
        Ok((vectors, dim))
    }
}

/// Room for the vectors of `items` items.
pub(crate) fn reserve(items: usize, dim: usize) -> Result<Vec<f32>> {
    let what = || format!("{items} vectors of {dim} values");
    estimate::reserve(items * dim, what, "use fewer --landmarks, or --limit")
}

/// Hands each item's index and unnormalised vector to `take`, in order.
pub(crate) fn stream(
    embedding: &Embedding,
    part: &Options,
    corpus: &Corpus,
    run: Run<'_>,
    mut take: impl FnMut(usize, &[f32]),
) -> Result<()> {
    let (description, indices) = (part.description()?, Vec::from_iter(0..corpus.len()));
    if embedding.dim() == 0 {
        return Err(Error::Mismatch("the fit has no landmarks".into()));
    }
    let (mut sizes, mut zeros) = (Vec::new(), 0);
    run.monitor.start("embedding", corpus.len() as u64);
    for chunk in indices.chunks(STREAM * rayon::current_num_threads()) {
        let sets = corpus.describe(description, chunk, Run::default())?;
        let names = &corpus.items().names()[chunk[0]..];
        estimate::check_blocks(part, &sets, names)?;
        let vectors =
            embedding.embed(sets.points()?).map_err(|error| Error::named(error, names, names))?;
        for (&item, vector) in chunk.iter().zip(vectors.chunks_exact(embedding.dim())) {
            zeros += usize::from(vector.iter().all(|&value| value * value == 0.0));
            take(item, vector);
        }
        sizes.extend(sets.sizes());
        run.advance(chunk.len())?;
    }
    corpus.warn_of_empty(&sizes, run);
    let lost = zeros - sizes.iter().filter(|&&size| size == 0).count();
    if lost > 0 {
        run.warn_of_options(&format!(
            "{lost} of {} sets have no point near any landmark, and look like empty ones; raise --beta or lower --alpha",
            sizes.len()
        ));
    }
    Ok(())
}
