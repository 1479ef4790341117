//! The figures of an experiment, from the decision values of its test items.
//!
//! EER, AUC and average precision are taken for each class in each split, then averaged over the
//! splits, then over the classes. A class is skipped in a split whose test part lacks its
//! positives or its negatives. Standard deviations divide by n − 1, and are 0 for a single value.

use crate::error::Error;
use crate::labels::Labels;
use crate::metrics::accuracy::{Confusion, accuracy, rows, tally};
use crate::metrics::roc::Roc;
use crate::solvers::margin::{Status, Stop};
use crate::splits::split::Split;

/// A split with the decision values of its test items, from any scorer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ScoredSplit {
    /// The items trained and tested on.
    pub split: Split,
    /// Row-major, test items × classes, in the order of `split.test`.
    pub scores: Vec<f64>,
    /// How the scorer's solvers ended, if it had any.
    pub statuses: Vec<Status>,
}

impl ScoredSplit {
    /// Pairs a split with its scores. [`Outcome::new`] checks them.
    pub fn new(split: Split, scores: Vec<f64>) -> Self {
        Self { split, scores, statuses: Vec::new() }
    }

    /// Records how the solvers ended.
    #[must_use]
    pub fn with_statuses(self, statuses: &[Status]) -> Self {
        Self { statuses: statuses.to_vec(), ..self }
    }
}

/// The figures of one class, as fractions.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassOutcome {
    /// Its index in the labels.
    pub class: usize,
    /// Its name.
    pub name: String,
    /// Its equal error rate in each split, or `None` where it was skipped.
    pub split_eers: Vec<Option<f64>>,
    /// The mean of those.
    pub eer: f64,
    /// Their standard deviation.
    pub eer_sd: f64,
    /// The mean area under the ROC curve.
    pub auc: f64,
    /// The mean average precision.
    pub average_precision: f64,
    /// Over all splits: for single labels, the share of its items that were given this class;
    /// for several, the share of all items on the right side of 0.
    pub accuracy: f64,
}

/// The result of a cross-validation or a hold-out. Rates are fractions.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    labels: Labels,
    splits: Vec<ScoredSplit>,
    classes: Vec<ClassOutcome>,
    accuracies: Vec<f64>,
    confusion: Option<Confusion>,
}

impl Outcome {
    /// Measures scored splits of the items that `labels` describes.
    ///
    /// The scores must be finite, no split may test an item that it trained on, and some class
    /// must have both positives and negatives in some test part.
    pub fn new(labels: &Labels, splits: Vec<ScoredSplit>) -> Result<Self, Error> {
        let mut accuracies = Vec::new();
        // For each class and split: EER, AUC and average precision.
        let mut figures = vec![Vec::new(); labels.classes().len()];
        for (index, ScoredSplit { split, scores, .. }) in splits.iter().enumerate() {
            split.check(index, labels.len())?;
            let truth = labels.select(&split.test)?;
            accuracies.push(accuracy(scores, &truth)?);
            for (class, figures) in figures.iter_mut().enumerate() {
                figures.push(match class_roc(scores, &truth, class) {
                    Ok(roc) => Some([roc.eer().rate, roc.auc(), roc.average_precision()]),
                    Err(Error::OneSided { .. }) => None,
                    Err(error) => return Err(error),
                });
            }
        }
        let (scores, truth) = pool(labels, &splits)?;
        truth.check_contrast()?;
        let mut classes = Vec::new();
        for (class, (figures, (right, all))) in
            figures.iter().zip(tally(&scores, &truth)?).enumerate()
        {
            if figures.iter().all(Option::is_none) {
                continue;
            }
            let measured = |k: usize| figures.iter().flatten().map(move |figures| figures[k]);
            classes.push(ClassOutcome {
                class,
                name: labels.classes()[class].clone(),
                split_eers: figures.iter().map(|figures| figures.map(|[eer, ..]| eer)).collect(),
                eer: mean(measured(0)),
                eer_sd: deviation(measured(0)),
                auc: mean(measured(1)),
                average_precision: mean(measured(2)),
                accuracy: right as f64 / all as f64,
            });
        }
        if classes.is_empty() {
            return Err(Error::Empty("splits that test both positives and negatives of a class"));
        }
        let confusion = Confusion::new(&scores, &truth).ok();
        Ok(Self { labels: labels.clone(), splits, classes, accuracies, confusion })
    }

    /// The mean equal error rate.
    pub fn eer(&self) -> f64 {
        mean(self.classes.iter().map(|class| class.eer))
    }

    /// The standard deviation of the equal error rate over the classes.
    pub fn eer_sd(&self) -> f64 {
        deviation(self.classes.iter().map(|class| class.eer))
    }

    /// The mean over the splits of their [`accuracy`].
    pub fn accuracy(&self) -> f64 {
        mean(self.accuracies.iter().copied())
    }

    /// The standard deviation of the accuracy over the splits.
    pub fn accuracy_sd(&self) -> f64 {
        deviation(self.accuracies.iter().copied())
    }

    /// The accuracy in each split.
    pub fn split_accuracies(&self) -> &[f64] {
        &self.accuracies
    }

    /// The mean area under the ROC curve.
    pub fn auc(&self) -> f64 {
        mean(self.classes.iter().map(|class| class.auc))
    }

    /// The mean average precision.
    pub fn average_precision(&self) -> f64 {
        mean(self.classes.iter().map(|class| class.average_precision))
    }

    /// The figures of each class, leaving out any that was skipped in every split.
    pub fn classes(&self) -> &[ClassOutcome] {
        &self.classes
    }

    /// The confusion matrix summed over the splits; `None` for multi-label data.
    pub fn confusion(&self) -> Option<&Confusion> {
        self.confusion.as_ref()
    }

    /// The labels of all items.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Each split's items and scores.
    pub fn splits(&self) -> &[ScoredSplit] {
        &self.splits
    }

    /// How many solvers, over all classes and splits, stopped at their iteration cap.
    pub fn capped_solvers(&self) -> usize {
        let statuses = self.splits.iter().flat_map(|split| &split.statuses);
        statuses.filter(|status| status.stop == Stop::IterationCap).count()
    }

    /// One ROC curve for a class, from the scores of all splits together. It suits a plot; its
    /// EER differs a little from the mean over splits, since each split has its own model.
    pub fn pooled_roc(&self, class: usize) -> Result<Roc, Error> {
        crate::error::in_range("class", &[class], self.labels.classes().len())?;
        let (scores, truth) = self.pooled()?;
        class_roc(&scores, &truth, class)
    }

    /// The scores and labels of all splits' test items, one split after another.
    pub(crate) fn pooled(&self) -> Result<(Vec<f64>, Labels), Error> {
        pool(&self.labels, &self.splits)
    }
}

fn pool(labels: &Labels, splits: &[ScoredSplit]) -> Result<(Vec<f64>, Labels), Error> {
    if splits.is_empty() {
        return Err(Error::Empty("splits"));
    }
    let items: Vec<usize> = splits.iter().flat_map(|s| &s.split.test).copied().collect();
    let scores = Vec::from_iter(splits.iter().flat_map(|s| &s.scores).copied());
    let truth = labels.select(&items)?;
    rows(&scores, &truth).map(drop)?;
    Ok((scores, truth))
}

fn class_roc(scores: &[f64], truth: &Labels, class: usize) -> Result<Roc, Error> {
    let column: Vec<f64> =
        scores.iter().skip(class).step_by(truth.classes().len()).copied().collect();
    Roc::new(&column, &Vec::from_iter((0..truth.len()).map(|item| truth.has(item, class))))
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(crate) fn deviation(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let centre = mean(values.clone());
    let count = values.clone().count();
    (values.map(|value| (value - centre).powi(2)).sum::<f64>() / (count.max(2) - 1) as f64).sqrt()
}
