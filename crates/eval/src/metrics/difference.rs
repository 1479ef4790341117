//! Paired confidence intervals for the difference between two outcomes.
//!
//! The method is Rubin's Bayesian bootstrap. A replicate gives each item an exponential weight,
//! the same in both outcomes and in every split that tests it, and measures both again. Unlike
//! resampling, this never leaves a small class without positives. The interval is the observed
//! difference ± 1.96 standard deviations of the replicates.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::error::Error;
use crate::metrics::accuracy::decisions;
use crate::metrics::outcome::{Outcome, deviation, mean};
use crate::metrics::roc::Roc;

const REPLICATES: u64 = 400;
/// Half of a 95% interval, in standard deviations.
pub(crate) const NORMAL_QUANTILE: f64 = 1.96;

/// An estimate and its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The observed value.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One outcome's figures less another's, as fractions.
///
/// The intervals cover the luck of the test items, taken as independent. They leave out that of
/// the training items, and are too narrow when only a handful of items are misjudged.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Of the mean equal error rate.
    pub eer: Interval,
    /// Of the accuracy.
    pub accuracy: Interval,
}

impl Interval {
    /// Around each of the `estimates`, from what `measure` gives under random weights of `count` units.
    pub(crate) fn bootstrap<const N: usize>(
        estimates: [f64; N],
        count: usize,
        measure: impl Fn(&[f64]) -> [f64; N] + Sync,
    ) -> [Self; N] {
        let replicate = |seed| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let draw = |_| -rng.random_range(f64::EPSILON..1.0).ln();
            measure(&Vec::from_iter((0..count).map(draw)))
        };
        let replicates: Vec<[f64; N]> = (0..REPLICATES).into_par_iter().map(replicate).collect();
        std::array::from_fn(|k| {
            let margin = NORMAL_QUANTILE * deviation(replicates.iter().map(|figures| figures[k]));
            Self { estimate: estimates[k], low: estimates[k] - margin, high: estimates[k] + margin }
        })
    }
}

impl Outcome {
    /// These figures less those of `baseline`, which must have the same labels and splits.
    pub fn difference_from(&self, baseline: &Self) -> Result<Difference, Error> {
        let [own, other] =
            [self, baseline].map(|outcome| outcome.splits().iter().map(|s| &s.split));
        if self.labels() != baseline.labels() || !own.eq(other) {
            return Err(Error::Unpaired);
        }
        let (own, other) = (Judgements::new(self), Judgements::new(baseline));
        let estimates = [self.eer() - baseline.eer(), self.accuracy() - baseline.accuracy()];
        let [eer, accuracy] = Interval::bootstrap(estimates, self.labels().len(), |weights| {
            [own.eer(weights) - other.eer(weights), own.accuracy(weights) - other.accuracy(weights)]
        });
        Ok(Difference { eer, accuracy })
    }
}

/// Test items as (score, is positive, item), highest score first.
type Ranking = Vec<(f64, bool, usize)>;

/// An outcome laid out so that it can be measured under any weights without sorting again.
struct Judgements {
    /// For each class, the splits that measure it.
    rankings: Vec<Vec<Ranking>>,
    /// For each split, its test items and the share of their decisions that are right.
    shares: Vec<Vec<(usize, f64)>>,
}

impl Judgements {
    fn new(outcome: &Outcome) -> Self {
        let labels = outcome.labels();
        let splits = outcome.splits();
        let rows = |split: usize| {
            let scores = splits[split].scores.chunks(labels.classes().len());
            splits[split].split.test.iter().copied().zip(scores)
        };
        let ranking = |class: usize, split: usize| {
            let entry = |(item, row): (usize, &[f64])| (row[class], labels.has(item, class), item);
            let mut ranking: Ranking = rows(split).map(entry).collect();
            ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
            ranking
        };
        let rankings = outcome.classes().iter().map(|class| {
            let measured = (0..splits.len()).filter(|&split| class.split_eers[split].is_some());
            measured.map(|split| ranking(class.class, split)).collect()
        });
        let share = |(item, row)| {
            (item, mean(decisions(row, labels, item).map(|(_, is_right)| is_right.into())))
        };
        let shares = (0..splits.len()).map(|split| rows(split).map(share).collect());
        Self { rankings: rankings.collect(), shares: shares.collect() }
    }

    fn eer(&self, weights: &[f64]) -> f64 {
        let eer = |ranking: &Ranking| Roc::of_ranked(ranking, |item| weights[item]).eer().rate;
        mean(self.rankings.iter().map(|splits| mean(splits.iter().map(eer))))
    }

    fn accuracy(&self, weights: &[f64]) -> f64 {
        mean(self.shares.iter().map(|shares| {
            let right: f64 = shares.iter().map(|&(item, share)| weights[item] * share).sum();
            right / shares.iter().map(|&(item, _)| weights[item]).sum::<f64>()
        }))
    }
}
