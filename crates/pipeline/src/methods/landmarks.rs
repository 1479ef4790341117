//! `landmarks`: each item as one vector.

use std::sync::Arc;

use setkern_kernels::{self as kernels, Embedding, GramNorm};

use super::{Learner, Part};
use crate::Options;
use crate::error::{Error, Result};
use crate::items::{Points, Set, typed};

pub(super) fn learner(part: &Options, count: usize) -> Result<Learner> {
    let mut landmarks = (part.method().landmarks)(part, count)?;
    if let Some(directions) = part.directions() {
        landmarks = landmarks.with_rank(directions)?;
    }
    if part.repair.is_some() {
        let why = "a kernel on landmarks is positive semidefinite and needs no repair";
        return Err(Error::options(why));
    }
    if part.gram_norm == Some(GramNorm::Brownian) {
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
