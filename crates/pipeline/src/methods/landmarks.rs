//! `landmarks`: each item as one vector.

use std::ops::Range;
use std::sync::Arc;

use setkern_kernels::{self as kernels, Embedding};

use super::{Learner, Part};
use crate::error::{Error, Result};
use crate::items::{Points, Set, typed};
use crate::matrix::weigh_vector;
use crate::part::FittedPart;
use crate::{Corpus, Fit, Options, Run};

pub(super) fn learner(part: &Options, count: usize) -> Result<Learner> {
    let mut landmarks = (part.method().landmarks)(part, count)?;
    if let Some(directions) = part.directions() {
        landmarks = landmarks.with_rank(directions)?;
    }
    if part.repair.is_some() {
        let why = "a kernel on landmarks is positive semidefinite and needs no repair";
        return Err(Error::options(why));
    }
    if part.gram_norm == Some(kernels::GramNorm::Brownian) {
        return Err(Error::options(
            "gram-norm brownian needs a matrix, and landmarks give vectors",
        ));
    }
    let learner = Learner::on::<Points, _>(landmarks.clone());
    Ok(learner
        .approximate(landmarks.sample_size(), move |dim, cells, n| landmarks.memory(dim, cells, n)))
}

impl Part for Embedding {
    const TAG: &str = "embedding";
    type Set = Arc<[f32]>;

    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>, kernels::Error> {
        let vectors = self.embed(&typed::<Points>(&sets)?)?;
        Ok(vectors.chunks_exact(self.dim()).map(|vector| Set::Vector(vector.into())).collect())
    }
}

impl Fit {
    /// For a kernel on landmarks, or a sum of such kernels: each item's vector, row after row, and
    /// their length. The parts' vectors lie side by side, times the roots of their weights. Under
    /// the cosine norm a part's has length 1, or 0 for an empty set.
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
        let blocks = self.blocks();
        FittedPart::stream(&parts, corpus, run, |part, item, set| {
            let vector = typed::<Arc<[f32]>>(&[set])?.remove(0);
            weigh_vector(parts[part].1, &vector, &mut vectors[item * dim + blocks[part].start..]);
            Ok(())
        })?;
        Ok((vectors, dim))
    }

    /// Where each part lies in the vectors of [`embed`](Self::embed).
    pub(crate) fn blocks(&self) -> Vec<Range<usize>> {
        let block = |end: &mut usize, part: &FittedPart| {
            let start = *end;
            *end += part.kernel().map_or(0, Embedding::dim);
            Some(start..*end)
        };
        self.parts.iter().scan(0, block).collect()
    }
}
