//! Items as a learner sees them: a Gram matrix, or one vector each.

use std::borrow::Cow;

use setkern_kernels::Gram;
use setkern_pipeline::{Corpus, Fit, Joined, Options, Run, Separate, StoredSets};

use super::error::Result;
use super::weighing::{Truth, Weighing, Weight};

/// Items whose features and kernel values are in memory at once while predicting.
const BATCH: usize = 4096;
/// The same for a sum of kernels, whose parts each have their features.
const BATCH_OF_PARTS: usize = 1024;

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

    /// The sum of `parts` with these factors.
    pub(crate) fn joined(parts: &Separate<'_>, factors: &[f64], run: Run<'_>) -> Result<Self> {
        Ok(match parts.joined(factors, run)? {
            Joined::Gram(gram) => Self::computed(gram),
            Joined::Vectors(values, dim) => Self::Vectors(values, dim),
        })
    }

    /// The kernel of a model and its training items. With `auto`, the fit is the plain sum that
    /// their `truth` chose, and the weights say how.
    pub(crate) fn of_training(
        options: &Options,
        corpus: &Corpus,
        truth: Truth<'_>,
        run: Run<'_>,
    ) -> Result<(Fit, Self, Vec<Weight>)> {
        let fit = Fit::new(options, corpus, run)?;
        if !fit.options().is_auto() {
            let space = Self::all(std::slice::from_ref(&fit), corpus, None, run)?.swap_remove(0);
            return Ok((fit, space, Vec::new()));
        }
        let parts = Separate::new(&fit, corpus, None, run)?;
        let all = Vec::from_iter(0..corpus.len());
        let Weighing { shares, factors } =
            Weighing::learn(fit.options(), &parts, truth, &all, &all, run)?;
        let space = Self::joined(&parts, &factors, run)?;
        space.warn_if_degenerate(run);
        Ok((fit.with_weights(&factors)?, space, Weight::means(fit.options(), &[&shares])))
    }

    pub(crate) fn warn_if_degenerate(&self, run: Run<'_>) {
        if let Self::Gram(gram, _) = self {
            setkern_pipeline::warn_if_degenerate(gram, run);
        }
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

    /// Shows `visit` new items a batch at a time, as their kernel values against `support`, or
    /// without that as vectors. The result says of each item whether it has no features.
    pub(crate) fn each_batch(
        fit: &Fit,
        support: Option<&StoredSets>,
        corpus: &Corpus,
        run: Run<'_>,
        mut visit: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Vec<bool>> {
        let mut featureless = Vec::new();
        for batch in Vec::from_iter(0..corpus.len()).chunks(batch_size(fit)) {
            let batch = corpus.select(batch)?;
            visit(&match support {
                Some(support) => Self::computed(support.gram(fit, &batch, run)?),
                None => fit.embed(&batch, run).map(|(vectors, dim)| Self::Vectors(vectors, dim))?,
            })?;
            featureless.extend(batch.featureless(fit.options())?);
        }
        corpus.warn_of_featureless(&featureless, "the answer for them is only a guess", run);
        Ok(featureless)
    }
}

/// How many items' features may be in memory at once.
pub(crate) fn batch_size(fit: &Fit) -> usize {
    if fit.options().parts.len() > 1 { BATCH_OF_PARTS } else { BATCH }
}
