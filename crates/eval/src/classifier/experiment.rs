//! Comparing options on the same splits.

use setkern_io::Digest;
use setkern_pipeline::{Estimate, Options, Run};

use super::{Examples, Trial, learning};
use crate::study::design::{Design, Protocol};
use crate::study::error::{Error, Result};
use crate::{Folds, HoldOut, Labels, Split, Splitter};

/// Labelled data and the splits on which every row is judged.
///
/// Items are numbered as in the examples, with those of a separate test set following them.
///
/// ```
/// use setkern_eval::Labels;
/// use setkern_eval::classifier::{Examples, Experiment};
/// use setkern_kernels::Gram;
/// use setkern_pipeline::{Options, Run};
///
/// // Three clusters on a line, and their Gaussian kernel.
/// let ids: Vec<i64> = (0..30).map(|i| i / 10).collect();
/// let x: Vec<f64> = (0..30).map(|i| f64::from(i / 10 * 3) + f64::from(i % 10) / 10.0).collect();
/// let values = x.iter().flat_map(|a| x.iter().map(move |b| (-(a - b).powi(2)).exp()));
/// let examples = Examples::from_gram(Gram::from_square(30, values.collect())?, Labels::from_ids(&ids))?;
///
/// // Two rows, which differ in the SVM's cost.
/// let rows = [vec![Options::default()], vec![Options::default().with("cost", "1")?]];
/// let trials = Experiment::cross_validation(&examples, 5, 0)?.run(&rows, Run::default())?;
/// assert_eq!((trials[0].outcome.eer(), trials[1].outcome.eer()), (0.0, 0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses splits that the labels cannot give. Running refuses whatever a
/// [`Fit`](setkern_pipeline::Fit) does.
///
/// # Cost
/// Most of the time usually goes to the Gram matrices, which [`estimate`](Self::estimate) foresees.
#[derive(Debug)]
pub struct Experiment<'a> {
    pub(super) examples: &'a Examples,
    pub(super) design: Design<'a>,
    labels: Labels,
    pub(super) keeps_heat: bool,
    pub(super) compares: bool,
    pub(super) tests_parts: bool,
}

impl<'a> Experiment<'a> {
    /// Stratified cross-validation. Kernels are fitted once on all sets, without labels, which is
    /// the paper's transductive setting.
    pub fn cross_validation(examples: &'a Examples, folds: usize, seed: u64) -> Result<Self> {
        let folds = Folds::stratified(folds).with_seed(seed);
        let folds =
            if let Some(groups) = &examples.groups { folds.with_groups(groups) } else { folds };
        Self::within(examples, Protocol::Folds, &folds)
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
        Self::within(examples, Protocol::TrainPerClass(per_class), &draws)
    }

    /// Trains and fits on `train` and tests on `test`. Classes are matched by name.
    pub fn train_and_test(train: &'a Examples, test: &'a Examples) -> Result<Self> {
        let design = Design::train_and_test(&train.source, train.groups.as_deref(), &test.source)?;
        train.labels.check_contrast()?;
        let classes = train.labels.classes().to_vec();
        let mut items = Vec::new();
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
        if let Err(crate::Error::OneClass { class }) = test.labels.check_contrast() {
            return Err(Error::Invalid(format!(
                "every test item is in the class {class:?}, but an error rate needs two; to classify them, train a model and predict"
            )));
        }
        let multi = train.labels.is_multi_label() || test.labels.is_multi_label();
        let labels = if multi {
            Labels::multi(classes, items)
        } else {
            Labels::single(classes, &items.concat())
        }?;
        Ok(Self::new(train, design, labels))
    }

    fn within(examples: &'a Examples, protocol: Protocol<'a>, by: &impl Splitter) -> Result<Self> {
        let design = Design {
            source: &examples.source,
            groups: examples.groups.as_deref(),
            protocol,
            splits: by.splits(&examples.labels)?,
        };
        Ok(Self::new(examples, design, examples.labels.clone()))
    }

    fn new(examples: &'a Examples, design: Design<'a>, labels: Labels) -> Self {
        Self { examples, design, labels, keeps_heat: false, compares: true, tests_parts: false }
    }

    #[doc(hidden)]
    pub fn design(&self) -> &Design<'a> {
        &self.design
    }

    /// Makes trials keep a sample of their Gram matrix, for the [`report`](Self::report).
    #[must_use]
    pub fn with_heat_maps(self, keeps_heat: bool) -> Self {
        Self { keeps_heat, ..self }
    }

    /// Makes trials with `auto` also test each part by itself, for the [`report`](Self::report).
    #[must_use]
    pub fn with_parts_alone(self, tests_parts: bool) -> Self {
        Self { tests_parts, ..self }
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
        &self.design.splits
    }

    /// The name of an item; for a precomputed matrix, its row from 0. Panics if there is no such item.
    pub fn name(&self, item: usize) -> String {
        self.design.name(item)
    }

    /// The data and the protocol, in a sentence.
    pub fn description(&self) -> String {
        let kind = if self.labels.is_multi_label() { "overlapping labels" } else { "classes" };
        self.design.description(&format!("{} {kind}", self.labels.classes().len()))
    }

    /// Pairs of a training item and a test item of one split that are identical, given every
    /// item's [digest](setkern_io::Scan::digests). Each pair is listed once.
    pub fn leaks(&self, digests: &[Digest]) -> Vec<(usize, usize)> {
        self.design.leaks(digests)
    }

    /// What computing the kernels of `rows` will cost, or an error if that cannot fit in memory.
    /// `None` for a precomputed matrix.
    pub fn estimate(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Option<Estimate>> {
        self.design.estimate(rows, run)
    }

    /// One trial for each row. A row of several options is tuned: in each split, cross-validation
    /// on the training part alone picks the one with the least EER, or for graphs and molecules the
    /// least squared hinge loss.
    ///
    /// Features are extracted once, equal kernels share a Gram matrix, and context-dependent
    /// kernels share partitions and contexts where they can.
    pub fn run(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Vec<Trial>> {
        learning::trials(self, &self.design.resolve(rows)?, run)
    }
}
