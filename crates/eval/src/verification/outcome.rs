//! The scores of pairs, and the figures read from them.

use crate::metrics::outcome::deviation;
use crate::{Eer, Error, Interval, Roc, RocPoint};

/// Vertices of a thinned curve for each factor of ten in either error rate.
const PER_DECADE: f64 = 40.0;

/// Two test items of one fold.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The items, the lower number first.
    pub items: [usize; 2],
    /// Their classes.
    pub classes: [usize; 2],
    /// The fold, from 0.
    pub fold: usize,
    /// The kernel's value.
    pub similarity: f64,
}

impl Pair {
    /// Whether the two have one class.
    pub fn is_same(&self) -> bool {
        self.classes[0] == self.classes[1]
    }
}

/// The pairs of all folds, judged under one threshold.
#[derive(Debug, Clone)]
pub struct PairOutcome {
    pairs: Vec<Pair>,
    roc: Roc,
}

pub(super) fn roc(pairs: &[Pair]) -> Result<Roc, Error> {
    let (scores, truths): (Vec<_>, Vec<_>) =
        pairs.iter().map(|pair| (pair.similarity, pair.is_same())).unzip();
    Roc::new(&scores, &truths)
}

impl PairOutcome {
    pub(super) fn new(pairs: Vec<Pair>) -> Result<Self, Error> {
        Ok(Self { roc: roc(&pairs)?, pairs })
    }

    /// Every pair, fold after fold.
    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// The curve on which the pairs of one class are the positives.
    pub fn roc(&self) -> &Roc {
        &self.roc
    }

    /// The equal error rate, and the similarity from which a pair is taken for the same.
    pub fn eer(&self) -> Eer {
        self.roc.eer()
    }

    /// The standard deviation of the folds' own equal error rates.
    pub fn eer_sd(&self) -> f64 {
        let folds = self.pairs.chunk_by(|a, b| a.fold == b.fold);
        let rates = Vec::from_iter(folds.filter_map(|pairs| Some(roc(pairs).ok()?.eer().rate)));
        deviation(rates.into_iter())
    }

    /// The last vertex of the curve that accepts at most this share of the different pairs.
    pub fn at_false_accepts(&self, share: f64) -> Option<RocPoint> {
        self.roc.points().take_while(|point| point.false_positive_rate <= share).last()
    }

    /// The curve from accepting nothing to accepting all, thinned to a few hundred of its vertices,
    /// evenly on logarithmic axes as a DET plot needs.
    pub fn curve(&self) -> Vec<RocPoint> {
        let cell = |point: &RocPoint| {
            let rates = [point.false_positive_rate, 1.0 - point.true_positive_rate];
            rates.map(|rate| (PER_DECADE * rate.log10()).floor() as i64)
        };
        let mut points = Vec::from_iter(self.roc.points());
        points.dedup_by_key(|point| cell(point));
        points
    }

    /// This EER less that of `baseline`, which has the same pairs. The interval is a Bayesian
    /// bootstrap over the `classes`, since pairs that share a class are far from independent.
    pub(super) fn difference_from(&self, baseline: &Self, classes: usize) -> Interval {
        let ranked = [self, baseline].map(|outcome| {
            let entry = |(at, pair): (usize, &Pair)| (pair.similarity, pair.is_same(), at);
            let mut ranked = Vec::from_iter(outcome.pairs.iter().enumerate().map(entry));
            ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            ranked
        });
        let [interval] =
            Interval::bootstrap([self.eer().rate - baseline.eer().rate], classes, |weights| {
                let weight = |at: usize| match self.pairs[at].classes {
                    [a, b] if a == b => weights[a],
                    [a, b] => weights[a] * weights[b],
                };
                let [own, other] =
                    ranked.each_ref().map(|all| Roc::of_ranked(all, weight).eer().rate);
                [own - other]
            });
        interval
    }
}
