//! Comparing options on the same splits.

use setkern_pipeline::{Corpus, Options, Run};

use super::{Examples, Seconds, Weight, learning};
use crate::regression::Outcome;
use crate::study::design::{Design, Protocol};
use crate::study::error::Result;
use crate::{Interval, Split, classifier};

/// Data with targets, and the splits on which every row is judged.
///
/// Items are numbered as in the examples, with those of a separate test set following them.
#[derive(Debug)]
pub struct Experiment<'a> {
    pub(super) examples: &'a Examples,
    pub(super) design: Design<'a>,
    targets: Vec<f64>,
    pub(super) tests_parts: bool,
}

/// The result of one row of an [`Experiment`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trial {
    /// The resolved options; after tuning, those chosen most often.
    pub options: Options,
    /// After tuning, the options that each split chose; else empty.
    pub chosen: Vec<Options>,
    /// Predictions and metrics.
    pub outcome: Outcome,
    /// Its mean absolute error less that of the first row; `None` in the first row.
    pub mae_difference: Option<Interval>,
    /// With `auto`, each part's weight, as a mean over the splits; else empty.
    pub weights: Vec<Weight>,
    /// With `auto` and [`with_parts_alone`](Experiment::with_parts_alone), how each part does by
    /// itself; else empty.
    pub alone: Vec<Outcome>,
    /// The time it took.
    pub seconds: Seconds,
}

/// The options that have no effect on a regression.
#[doc(hidden)]
pub const IGNORED: [&str; 4] = ["cost", "loss", "balanced", "repair"];

fn without_svm(mut options: Options) -> Options {
    options.cost = None;
    options.loss = None;
    options.balanced = None;
    options.repair = None;
    options
}

fn map_rows(rows: Vec<Vec<Options>>, change: fn(Options) -> Options) -> Vec<Vec<Options>> {
    rows.into_iter().map(|row| row.into_iter().map(change).collect()).collect()
}

/// As [`classifier::tuning_rows`], but the grid has no costs.
pub fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
    // An option that is given is not searched.
    let fixed = combinations.iter().map(|options| Ok(options.clone().with("cost", "1")?));
    let rows = classifier::tuning_rows(&fixed.collect::<Result<Vec<_>>>()?, corpus)?;
    Ok(map_rows(rows, without_svm))
}

impl<'a> Experiment<'a> {
    /// Cross-validation in random folds. Kernels are fitted once on all sets, without targets.
    pub fn cross_validation(examples: &'a Examples, folds: usize, seed: u64) -> Result<Self> {
        let targets = examples.targets().to_vec();
        let design = Design {
            source: &examples.source,
            groups: examples.groups.as_deref(),
            protocol: Protocol::Folds,
            splits: examples.folds(&Vec::from_iter(0..targets.len()), folds, seed)?,
        };
        Ok(Self { examples, design, targets, tests_parts: false })
    }

    /// Trains and fits on `train` and tests on `test`.
    pub fn train_and_test(train: &'a Examples, test: &'a Examples) -> Result<Self> {
        let design = Design::train_and_test(&train.source, train.groups.as_deref(), &test.source)?;
        Ok(Self {
            examples: train,
            design,
            targets: [train.targets(), test.targets()].concat(),
            tests_parts: false,
        })
    }

    #[doc(hidden)]
    pub fn design(&self) -> &Design<'a> {
        &self.design
    }

    /// Makes trials with `auto` also test each part by itself, for the [`report`](Self::report).
    #[must_use]
    pub fn with_parts_alone(self, tests_parts: bool) -> Self {
        Self { tests_parts, ..self }
    }

    /// The targets of all items.
    pub fn targets(&self) -> &[f64] {
        &self.targets
    }

    /// The splits.
    pub fn splits(&self) -> &[Split] {
        &self.design.splits
    }

    /// The name of an item; for a precomputed matrix, its row from 0. Panics if there is no such item.
    pub fn name(&self, item: usize) -> String {
        self.design.name(item)
    }

    /// The data and the protocol, in a sentence.
    pub fn description(&self) -> String {
        self.design.description("numeric targets")
    }

    /// One trial for each row. A row of several options is tuned: in each split, the training part
    /// alone picks the one with the least mean absolute error. That is the leave-one-out error, or
    /// with groups the error in inner folds that keep them together.
    pub fn run(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Vec<Trial>> {
        // Candidates that differ only in the SVM's options are the same; resolving sets those anew.
        let resolved = self.design.resolve(&map_rows(rows.to_vec(), without_svm))?;
        learning::trials(self, &map_rows(resolved, without_svm), run)
    }
}
