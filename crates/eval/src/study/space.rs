//! Items as a learner sees them: a Gram matrix, or one vector each.

use std::borrow::Cow;

use setkern_kernels::Gram;
use setkern_pipeline::{Corpus, Fit, Run, StoredSets};

use super::error::Result;

/// Items whose features and kernel values are in memory at once while predicting.
const BATCH: usize = 4096;

pub(crate) enum Space<'a> {
    Gram(Cow<'a, Gram>, Scaling),
    Vectors(Vec<f32>, usize),
}

/// When an SVM sees a matrix at a unit mean diagonal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scaling {
    /// For our own kernels, so that one cost suits them all.
    Always,
    /// For a user's matrix, whose cost should mean what it does in other tools.
    IfExtreme,
}

impl Space<'_> {
    pub(crate) fn computed(gram: Gram) -> Self {
        Self::Gram(Cow::Owned(gram), Scaling::Always)
    }

    /// One space for each fit of a batch: of `rows` among themselves, or against `columns`.
    pub(crate) fn all(
        fits: &[Fit],
        rows: &Corpus,
        columns: Option<&Corpus>,
        run: Run<'_>,
    ) -> Result<Vec<Self>> {
        if let [fit] = fits
            && fit.options().is_embedded()
        {
            let (vectors, dim) = fit.embed(rows, run)?;
            return Ok(vec![Self::Vectors(vectors, dim)]);
        }
        Ok(setkern_pipeline::grams(fits, rows, columns, run)?
            .into_iter()
            .map(Self::computed)
            .collect())
    }

    pub(crate) fn value(&self, i: usize, j: usize) -> f64 {
        match self {
            Self::Gram(gram, _) => gram[(i, j)],
            Self::Vectors(values, dim) => values[i * dim..][..*dim]
                .iter()
                .zip(&values[j * dim..])
                .map(|(a, b)| a * b)
                .sum::<f32>()
                .into(),
        }
    }

    /// Applies `predict` to new items, a batch at a time, and joins its results. A batch comes as
    /// its kernel values against `support`, or without that as vectors.
    pub(crate) fn predict(
        fit: &Fit,
        support: Option<&StoredSets>,
        corpus: &Corpus,
        run: Run<'_>,
        predict: impl Fn(&Self) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        for batch in Vec::from_iter(0..corpus.len()).chunks(BATCH) {
            let batch = corpus.select(batch)?;
            let space = match support {
                Some(support) => Self::computed(support.gram(fit, &batch, run)?),
                None => fit.embed(&batch, run).map(|(vectors, dim)| Self::Vectors(vectors, dim))?,
            };
            values.extend(predict(&space)?);
        }
        Ok(values)
    }
}
