//! `landmarks`: items as vectors, streamed so that their features are never all in memory.

use std::sync::Arc;

use setkern_kernels::Embedding;

use super::{Learner, Part};
use crate::error::{Error, Result};
use crate::items::{Points, Set, typed};
use crate::matrix::weigh_vector;
use crate::{Corpus, Fit, Options, Run, memory};

/// Items whose descriptors are in memory at once, per thread.
const STREAM: usize = 192;

pub(super) fn learner(part: &Options, count: usize) -> Result<Learner> {
    let landmarks = (part.method().landmarks)(part, count)?;
    if part.repair.is_some() {
        let why = "a kernel on landmarks is positive semidefinite and needs no repair";
        return Err(Error::options(why));
    }
    Ok(Learner {
        sample_size: Some(landmarks.sample_size()),
        ..Learner::on::<Points, _>(landmarks)
    })
}

/// Room for the vectors of `items` items.
fn reserve(items: usize, dim: usize) -> Result<Vec<f32>> {
    let what = format!("{items} vectors of {dim} values");
    memory::reserve(items * dim, what, "use fewer --landmarks, or --limit")
}

/// Hands each item's index and unnormalised vector to `take`, in order.
fn stream(
    embedding: &Embedding,
    part: &Options,
    corpus: &Corpus,
    run: Run<'_>,
    mut take: impl FnMut(usize, &[f32]),
) -> Result<()> {
    if embedding.dim() == 0 {
        return Err(Error::Mismatch("the fit has no landmarks".into()));
    }
    let mut sizes = Vec::new();
    let mut zeros = 0;
    run.monitor.start("embedding", corpus.len() as u64);
    for chunk in Vec::from_iter(0..corpus.len()).chunks(STREAM * rayon::current_num_threads()) {
        let sets = corpus.describe(part.description()?, chunk, Run::default())?;
        let names = &corpus.items().names()[chunk[0]..];
        memory::check_sets(part, &sets, names)?;
        let vectors = typed::<Points>(&sets).and_then(|sets| embedding.embed(&sets));
        let vectors = vectors.map_err(Error::within(names))?;
        for (&item, vector) in chunk.iter().zip(vectors.chunks_exact(embedding.dim())) {
            zeros += usize::from(vector.iter().all(|&value| value * value == 0.0));
            take(item, vector);
        }
        sizes.extend(sets.iter().map(Set::len));
        run.advance(chunk.len())?;
    }
    let lost = zeros - corpus.warn_of_empty(&sizes, run);
    if lost > 0 {
        run.warn_of_options(&format!(
            "{lost} of {} sets have no point near any landmark, and look like empty ones; raise --beta or lower --alpha",
            corpus.len()
        ));
    }
    Ok(())
}

impl Part for Embedding {
    const TAG: &str = "embedding";
    type Set = Arc<[f32]>;

    fn sets(&self, part: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Set>> {
        drop(reserve(corpus.len(), self.dim())?);
        let mut all = Vec::new();
        stream(self, part, corpus, run, |_, vector| all.push(Set::Vector(vector.into())))?;
        Ok(all)
    }
}

impl Fit {
    /// For a kernel on landmarks, or a sum of such kernels: each item's vector, row after row, and
    /// their length. The parts' vectors lie side by side, times the roots of their weights. Under
    /// the cosine norm a part's has length 1, or 0 for an empty set.
    pub fn embed(&self, corpus: &Corpus, run: Run<'_>) -> Result<(Vec<f32>, usize)> {
        let parts = (0..self.kernels.len()).map(|part| self.kernel::<Embedding>(part));
        let parts = parts.collect::<Option<Vec<_>>>().filter(|_| self.options().is_embedded());
        let parts = parts.ok_or_else(|| {
            Error::options("only a kernel on landmarks, or a sum of them, turns items into vectors")
        })?;
        let dim = parts.iter().map(|embedding| embedding.dim()).sum();
        let mut vectors = reserve(corpus.len(), dim)?;
        vectors.resize(corpus.len() * dim, 0.0);
        let mut first = 0;
        for (embedding, part) in parts.into_iter().zip(self.options().components()) {
            self.check_descriptor(part, corpus)?;
            stream(embedding, part, corpus, run, |item, vector| {
                weigh_vector(part, vector, &mut vectors[item * dim + first..]);
            })?;
            first += embedding.dim();
        }
        Ok((vectors, dim))
    }
}
