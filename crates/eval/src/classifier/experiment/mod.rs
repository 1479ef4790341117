//! Comparing options on the same splits.

mod execution;

use std::collections::HashMap;

use setkern_io::Digest;
use setkern_pipeline::{Corpus, Estimate, Options, Run};

use super::error::{Error, Result};
use super::{Examples, Trial};
use crate::{Folds, HoldOut, Labels, Split, Splitter};

#[derive(Debug, Clone, Copy)]
enum Protocol<'a> {
    Folds,
    TrainPerClass(usize),
    Test(&'a Corpus),
}

/// Labelled data and the splits on which every row is judged.
///
/// Items are numbered as in the examples, with those of a separate test set following them.
#[derive(Debug)]
pub struct Experiment<'a> {
    examples: &'a Examples,
    protocol: Protocol<'a>,
    labels: Labels,
    splits: Vec<Split>,
    pub(super) keeps_heat: bool,
    compares: bool,
}

impl<'a> Experiment<'a> {
    /// Stratified cross-validation. Kernels are fitted once on all sets, without labels, which is
    /// the paper's transductive setting.
    pub fn cross_validation(examples: &'a Examples, folds: usize, seed: u64) -> Result<Self> {
        let folds = Folds::stratified(folds).with_seed(seed);
        let folds =
            if let Some(groups) = &examples.groups { folds.with_groups(groups) } else { folds };
        Ok(Self::new(
            examples,
            Protocol::Folds,
            examples.labels.clone(),
            folds.splits(&examples.labels)?,
        ))
    }

    /// `repeats` random hold-outs that train on `per_class` items of each class and test on the
    /// rest. Kernels are fitted on the training sets.
    pub fn hold_out(
        examples: &'a Examples,
        per_class: usize,
        repeats: usize,
        seed: u64,
    ) -> Result<Self> {
        let draws = HoldOut::train_per_class(per_class).with_repeats(repeats).with_seed(seed);
        let draws =
            if let Some(groups) = &examples.groups { draws.with_groups(groups) } else { draws };
        Ok(Self::new(
            examples,
            Protocol::TrainPerClass(per_class),
            examples.labels.clone(),
            draws.splits(&examples.labels)?,
        ))
    }

    /// Trains and fits on `train` and tests on `test`. Classes are matched by name.
    pub fn train_and_test(train: &'a Examples, test: &'a Examples) -> Result<Self> {
        train.items("a separate test set")?;
        train.labels.check_contrast()?;
        let (classes, mut items) = (train.labels.classes().to_vec(), Vec::new());
        for labels in [&train.labels, &test.labels] {
            let known = |&class: &usize| {
                let name = &labels.classes()[class];
                classes.iter().position(|known| known == name).ok_or_else(|| {
                    Error::Invalid(format!("the test class {name:?} has no training items"))
                })
            };
            for item in 0..labels.len() {
                items.push(labels.of(item).iter().map(known).collect::<Result<Vec<usize>>>()?);
            }
        }
        let split = Split {
            train: (0..train.labels.len()).collect(),
            test: (train.labels.len()..items.len()).collect(),
        };
        let multi = train.labels.is_multi_label() || test.labels.is_multi_label();
        let labels = if multi {
            Labels::multi(classes, items)
        } else {
            Labels::single(classes, &items.concat())
        }?;
        Ok(Self::new(
            train,
            Protocol::Test(test.items("a separate test set")?),
            labels,
            vec![split],
        ))
    }

    fn new(
        examples: &'a Examples,
        protocol: Protocol<'a>,
        labels: Labels,
        splits: Vec<Split>,
    ) -> Self {
        Self { examples, protocol, labels, splits, keeps_heat: false, compares: true }
    }

    /// Makes trials keep a sample of their Gram matrix, for the [`report`](Self::report).
    #[must_use]
    pub fn with_heat_maps(self, keeps_heat: bool) -> Self {
        Self { keeps_heat, ..self }
    }

    /// Whether trials get their [`difference`](Trial::difference) from the first, as they do by
    /// default. It costs a bootstrap for each row.
    #[must_use]
    pub fn with_differences(self, compares: bool) -> Self {
        Self { compares, ..self }
    }

    /// The labels of all items.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The splits.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The name of an item; for a precomputed matrix, its row from 0. Panics if there is no such item.
    pub fn name(&self, item: usize) -> String {
        self.locate(item)
            .map_or_else(|| item.to_string(), |(corpus, at)| corpus.items().names()[at].clone())
    }

    pub(super) fn locate(&self, item: usize) -> Option<(&'a Corpus, usize)> {
        let corpus = self.examples.corpus()?;
        match (self.protocol, item.checked_sub(corpus.len())) {
            (Protocol::Test(test), Some(at)) => Some((test, at)),
            _ => Some((corpus, item)),
        }
    }

    /// The data and the protocol, in a sentence.
    pub fn description(&self) -> String {
        let (splits, grouped) = (
            self.splits.len(),
            if self.examples.groups.is_some() { ", groups kept together" } else { "" },
        );
        let (protocol, fitting) = match self.protocol {
            Protocol::Folds => (
                format!("{splits}-fold cross-validation{grouped}"),
                "once on all sets, without labels (transductive)",
            ),
            Protocol::TrainPerClass(count) => {
                let times = if splits == 1 { "once".into() } else { format!("{splits} times") };
                (
                    format!("hold-out with {count} a class for training, {times}{grouped}"),
                    "on the training sets",
                )
            }
            Protocol::Test(test) => {
                (format!("tested on {} other items", test.len()), "on the training sets")
            }
        };
        let kind = if self.labels.is_multi_label() { "overlapping labels" } else { "classes" };
        let fitting = self
            .examples
            .corpus()
            .map_or_else(String::new, |_| format!("; kernels fitted {fitting}"));
        format!(
            "{} items, {} {kind}; {protocol}{fitting}",
            self.examples.labels.len(),
            self.labels.classes().len()
        )
    }

    /// Pairs of a training item and a test item of one split that are identical, given every
    /// item's [digest](setkern_io::Scan::digests). Each pair is listed once.
    pub fn leaks(&self, digests: &[Digest]) -> Vec<(usize, usize)> {
        let mut leaks = Vec::new();
        for split in &self.splits {
            let trained: HashMap<_, _> = split
                .train
                .iter()
                .rev()
                .filter_map(|&item| Some((digests.get(item)?, item)))
                .collect();
            let twins = split
                .test
                .iter()
                .filter_map(|&item| Some((*trained.get(digests.get(item)?)?, item)));
            leaks.extend(twins.map(|(a, b)| (a.min(b), a.max(b))));
        }
        leaks.sort_unstable();
        leaks.dedup();
        leaks
    }

    /// What computing the kernels of `rows` will cost, or an error if that cannot fit in memory.
    /// `None` for a precomputed matrix.
    pub fn estimate(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Option<Estimate>> {
        let Some(corpus) = self.examples.corpus() else { return Ok(None) };
        let (mut total, mut timed) = (None::<Estimate>, Vec::<(Options, Estimate)>::new());
        for kernel in execution::distinct_kernels(&self.resolve(rows)?.concat()) {
            // α and β change nothing in the cost, and a sweep over them shares most of it.
            let mut shape = kernel.clone();
            (shape.alpha, shape.beta) = (None, None);
            let (mut estimate, share) = match timed.iter().find(|known| known.0 == shape) {
                Some(known) => (known.1.clone(), if kernel.shares_contexts() { 0.1 } else { 1.0 }),
                None => {
                    let (pairs, side) = self.workload(self.fits_once(&kernel));
                    if !kernel.is_embedded() {
                        run.check_matrix(side.0, side.1)?;
                    }
                    timed.push((shape, Estimate::new(&kernel, corpus, pairs, run)?));
                    (timed[timed.len() - 1].1.clone(), 1.0)
                }
            };
            estimate.seconds *= share;
            total = Some(total.map_or(estimate.clone(), |earlier| earlier.then(estimate)));
        }
        Ok(total)
    }

    /// One trial for each row. A row of several options is tuned: in each split, cross-validation
    /// on the training part alone picks the one with the least EER.
    ///
    /// Features are extracted once, equal kernels share a Gram matrix, and context-dependent
    /// kernels share partitions and contexts where they can.
    pub fn run(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Vec<Trial>> {
        execution::execute(self, &self.resolve(rows)?, run)
    }

    fn resolve(&self, rows: &[Vec<Options>]) -> Result<Vec<Vec<Options>>> {
        let row = |row: &Vec<Options>| {
            let mut resolved = Vec::new();
            for options in row {
                let options = match self.examples.corpus() {
                    Some(corpus) => corpus.resolve(options)?,
                    None => options.resolved_for_matrix()?,
                };
                resolved.extend((!resolved.contains(&options)).then_some(options));
            }
            if resolved.is_empty() {
                Err(Error::Invalid("a row has no options".into()))
            } else {
                Ok(resolved)
            }
        };
        rows.iter().map(row).collect()
    }

    /// Whether one fit and one matrix over all items serve every split.
    fn fits_once(&self, kernel: &Options) -> bool {
        match self.protocol {
            Protocol::Folds => true,
            Protocol::TrainPerClass(_) => {
                !kernel.learns_from_sets() && self.workload(true).0 <= self.workload(false).0
            }
            Protocol::Test(_) => false,
        }
    }

    /// The pairs of sets to compare, and the rows and columns held at once.
    fn workload(&self, once: bool) -> (u64, (usize, usize)) {
        let pairs = |train: usize, test: usize| (train * (train + 1) / 2 + train * test) as u64;
        let all = self.labels.len();
        if once {
            return (pairs(all, 0), (all, all));
        }
        (
            self.splits.iter().map(|split| pairs(split.train.len(), split.test.len())).sum(),
            (all, self.splits[0].train.len()),
        )
    }
}
