//! The protocol: in each split, train one-versus-all on one part and score the other.

use rayon::prelude::*;

use crate::error::Error;
use crate::labels::Labels;
use crate::metrics::outcome::{Outcome, ScoredSplit};
use crate::solvers::kernel::{Kernel, Precomputed};
use crate::solvers::linear::{LinearSvm, Vectors};
use crate::solvers::margin::Status;
use crate::solvers::observer::{Observer, announce};
use crate::solvers::smo::Svm;
use crate::splits::split::{Split, Splitter};

/// Evaluates an SVM on a row-major Gram matrix with a row for each label.
///
/// `splits` is [`Folds`](crate::Folds), a [`HoldOut`](crate::HoldOut) or given [`Split`]s. The
/// matrix is checked by [`Precomputed::new`], and [rescaled](Precomputed::rescaled) if its diagonal is tiny or
/// huge. To check it once for several costs, or to leave its scale alone, use [`Svm::evaluate`].
pub fn cross_validate(
    gram: impl AsRef<[f64]>,
    labels: &Labels,
    splits: impl Splitter,
    svm: Svm,
) -> Result<Outcome, Error> {
    svm.evaluate(&Precomputed::new(gram.as_ref(), labels.len())?.rescaled(), labels, splits)
}

/// Evaluates a linear SVM on row-major vectors, one for each label. They are not rescaled.
pub fn cross_validate_linear(
    vectors: impl AsRef<[f32]>,
    labels: &Labels,
    splits: impl Splitter,
    svm: LinearSvm,
) -> Result<Outcome, Error> {
    labels.check_contrast()?;
    let values = vectors.as_ref();
    let rows = labels.len();
    let columns = values.len().div_ceil(rows).max(1);
    if values.len() != rows * columns {
        return Err(Error::Shape {
            what: "the matrix of vectors",
            rows,
            columns,
            found: values.len(),
        });
    }
    svm.evaluate(Vectors::new(values, columns)?, labels, splits)
}

impl Svm {
    /// Trains and tests on each split of a kernel's items.
    pub fn evaluate(
        &self,
        kernel: &impl Kernel,
        labels: &Labels,
        splits: impl Splitter,
    ) -> Result<Outcome, Error> {
        self.evaluate_observed(kernel, labels, splits, &())
    }

    /// Like [`evaluate`](Self::evaluate), with progress and cancellation.
    pub fn evaluate_observed(
        &self,
        kernel: &impl Kernel,
        labels: &Labels,
        splits: impl Splitter,
        observer: &dyn Observer,
    ) -> Result<Outcome, Error> {
        run(labels, splits, observer, |split| {
            let model = self.solve(kernel, labels, &split.train, observer)?;
            Ok((model.score(kernel, &split.test)?, model.statuses().to_vec()))
        })
    }
}

impl LinearSvm {
    /// Trains and tests on each split of the vectors.
    pub fn evaluate(
        &self,
        vectors: Vectors<'_>,
        labels: &Labels,
        splits: impl Splitter,
    ) -> Result<Outcome, Error> {
        self.evaluate_observed(vectors, labels, splits, &())
    }

    /// Like [`evaluate`](Self::evaluate), with progress and cancellation.
    pub fn evaluate_observed(
        &self,
        vectors: Vectors<'_>,
        labels: &Labels,
        splits: impl Splitter,
        observer: &dyn Observer,
    ) -> Result<Outcome, Error> {
        run(labels, splits, observer, |split| {
            let model = self.solve(vectors, labels, &split.train, observer)?;
            Ok((model.score(vectors, &split.test)?, model.statuses().to_vec()))
        })
    }
}

fn run(
    labels: &Labels,
    splits: impl Splitter,
    observer: &dyn Observer,
    score: impl Fn(&Split) -> Result<(Vec<f64>, Vec<Status>), Error> + Sync,
) -> Result<Outcome, Error> {
    let splits = splits.splits(labels)?;
    for (index, split) in splits.iter().enumerate() {
        split.check(index, labels.len())?;
    }
    announce(observer, splits.len() * labels.classes().len());
    let scored =
        |split| score(&split).map(|(scores, statuses)| ScoredSplit { split, scores, statuses });
    // Gathering all results first makes the error reported the same for any number of threads.
    let results: Vec<_> = splits.into_par_iter().map(scored).collect();
    Outcome::new(labels, results.into_iter().collect::<Result<_, _>>()?)
}
