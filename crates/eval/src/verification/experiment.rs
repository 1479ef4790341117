//! Dividing the classes into folds, and comparing options on their pairs.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use setkern_pipeline::{Corpus, Options, Run};

use super::{PairOutcome, scoring};
use crate::classifier::{Examples, Seconds, Weight};
use crate::splits::folds::check_fold_count;
use crate::study::design::{Design, Protocol};
use crate::study::error::{Error, Result};
use crate::{Interval, Labels, Split};

/// About the bytes that a pair takes in each row, with its curve.
const BYTES_PER_PAIR: usize = 128;

/// Labelled data, divided so that no class is both fitted to and tested.
///
/// Items are numbered as in the examples, with those of a separate test set following them.
#[derive(Debug)]
pub struct Experiment<'a> {
    pub(super) design: Design<'a>,
    pub(super) labels: Labels,
}

/// The result of one row of an [`Experiment`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trial {
    /// The resolved options; after tuning, those chosen most often.
    pub options: Options,
    /// After tuning, the options that each fold chose; else empty.
    pub chosen: Vec<Options>,
    /// Scores and metrics.
    pub outcome: PairOutcome,
    /// Its EER less that of the first row, with a paired interval; `None` in the first row.
    pub difference: Option<Interval>,
    /// With `auto`, each part's weight, as a mean over the folds; else empty.
    pub weights: Vec<Weight>,
    /// The time it took. Scoring the pairs counts as `svm`.
    pub seconds: Seconds,
}

/// As [for classifiers](crate::classifier::tuning_rows), but without the SVM's cost.
pub fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
    let mut combinations = combinations.to_vec();
    combinations.iter_mut().for_each(|options| options.cost = Some(crate::Svm::default().cost()));
    crate::classifier::tuning_rows(&combinations, corpus)
}

/// Each item's one class.
fn classes_of(examples: &Examples) -> Result<Vec<usize>> {
    let labels = examples.labels();
    if examples.groups.is_some() {
        return Err(Error::Invalid("pairs are divided by class, and take no groups".into()));
    }
    let class = |item| match labels.of(item) {
        &[class] => Ok(class),
        _ => Err(Error::Invalid(
            "pairs need exactly one class for each item, but these labels overlap".into(),
        )),
    };
    (0..labels.len()).map(class).collect()
}

impl<'a> Experiment<'a> {
    /// Five, or fewer where that would leave a fold with one class.
    pub fn default_folds(examples: &Examples) -> usize {
        let classes = examples.labels().counts().into_iter().filter(|&count| count > 0).count();
        (classes / 2).clamp(2, 5)
    }

    /// Deals the classes into `folds` folds. Each fold's pairs are scored by a kernel that was
    /// fitted, centred and weighted on the other folds.
    ///
    /// # Errors
    /// Unless there are two folds or more, each with two classes, and some class has two items.
    pub fn by_class(examples: &'a Examples, folds: usize, seed: u64) -> Result<Self> {
        let classes = classes_of(examples)?;
        check_fold_count(folds)?;
        let counts = examples.labels().counts();
        let mut order = Vec::from_iter((0..counts.len()).filter(|&class| counts[class] > 0));
        if order.len() / 2 < folds {
            return Err(Error::Invalid(format!(
                "pairs are tested on classes that the fit has not seen, so {folds} folds need at least {} classes, but there are {}",
                2 * folds as u128,
                order.len()
            )));
        }
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        // Classes of one item have no pair of their own, so they are dealt last.
        order.sort_by_key(|&class| counts[class] < 2);
        let mut fold_of = vec![0; counts.len()];
        order.iter().enumerate().for_each(|(place, &class)| fold_of[class] = place % folds);
        let split = |fold| Split::by(classes.len(), |item| fold_of[classes[item]] == fold);
        let design = Design {
            source: &examples.source,
            groups: None,
            protocol: Protocol::Pairs(None),
            splits: (0..folds).map(split).collect(),
        };
        Self { design, labels: examples.labels().clone() }.checked()
    }

    /// Fits on `train`, and scores the pairs of `test`.
    ///
    /// # Errors
    /// If a class's name is on both sides, or `test` lacks pairs of one class or of two.
    pub fn train_and_test(train: &'a Examples, test: &'a Examples) -> Result<Self> {
        let mut design = Design::train_and_test(&train.source, None, &test.source)?;
        design.protocol = Protocol::Pairs(design.test());
        let [seen, unseen] = [train, test].map(|examples| examples.labels().classes());
        if let Some(name) = unseen.iter().find(|name| seen.contains(name)) {
            return Err(Error::Invalid(format!(
                "pairs are tested on classes that the fit has not seen, but {name:?} is in both the training and the test data"
            )));
        }
        let mut classes = classes_of(train)?;
        classes.extend(classes_of(test)?.into_iter().map(|class| seen.len() + class));
        Self { design, labels: Labels::single([seen, unseen].concat(), &classes)? }.checked()
    }

    fn checked(self) -> Result<Self> {
        let lacking = match self.counts() {
            [0, _] => "no two test items have the same class",
            [_, 0] => "all test items have the same class",
            _ => return Ok(self),
        };
        Err(Error::Invalid(format!("there is nothing to tell apart: {lacking}")))
    }

    /// The numbers of test pairs that have one class, and that have two.
    fn counts(&self) -> [usize; 2] {
        let pairs = |count: usize| count * count.saturating_sub(1) / 2;
        let mut sizes = vec![0; self.labels.classes().len()];
        let tested = self.design.splits.iter().map(|split| &split.test);
        tested.clone().flatten().for_each(|&item| sizes[self.labels.of(item)[0]] += 1);
        let same = sizes.into_iter().map(pairs).sum();
        [same, tested.map(|items| pairs(items.len())).sum::<usize>() - same]
    }

    #[doc(hidden)]
    pub fn design(&self) -> &Design<'a> {
        &self.design
    }

    /// The items that each fold fits to, and those whose pairs it tests.
    pub fn splits(&self) -> &[Split] {
        &self.design.splits
    }

    /// The name of an item; for a precomputed matrix, its row from 0. Panics if there is no such item.
    pub fn name(&self, item: usize) -> String {
        self.design.name(item)
    }

    /// The data and the protocol, in a sentence.
    pub fn description(&self) -> String {
        let [same, different] = self.counts();
        let fitted = self.design.splits[0].train.iter().map(|&item| self.labels.of(item)[0]);
        let classes = match self.design.test() {
            Some(_) => fitted.collect::<std::collections::HashSet<_>>().len(),
            None => self.labels.classes().len(),
        };
        let protocol = self.design.description(&format!("{classes} classes"));
        format!("{protocol}; {same} same and {different} different pairs")
    }

    /// One trial for each row. A row of several options is tuned: each fold takes the one with the
    /// least EER on the pairs of its training part.
    ///
    /// Unless the options name a Gram norm, it is as in a [gallery](crate::search::Gallery::new); a
    /// precomputed matrix is then taken as it is.
    pub fn run(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Vec<Trial>> {
        let pairs: usize = self.counts().iter().sum();
        let bytes = (BYTES_PER_PAIR * pairs) as u64 * rows.concat().len() as u64;
        run.require(bytes, format!("scoring {pairs} pairs"), "use --limit, or more --folds")?;
        let mut trials: Vec<Trial> = Vec::new();
        for row in scoring::conclusions(self, rows, run)? {
            for corpus in self.design.corpora() {
                warn_of_featureless(corpus, &row.options, run)?;
            }
            let outcome = PairOutcome::new(row.splits.concat())?;
            let classes = self.labels.classes().len();
            trials.push(Trial {
                difference: trials
                    .first()
                    .map(|first| outcome.difference_from(&first.outcome, classes)),
                options: row.options,
                chosen: row.chosen,
                outcome,
                weights: row.weights,
                seconds: row.seconds,
            });
        }
        Ok(trials)
    }
}

/// Names the items in which `kernel`, which has just compared them, found nothing. A grid or a
/// network describes even a flat picture, so those get no warning about empty sets.
fn warn_of_featureless(corpus: &Corpus, kernel: &Options, run: Run<'_>) -> Result<()> {
    // Landmarks describe the items fold by fold, which leaves no record in `corpus`.
    if !kernel.components().iter().any(Options::is_embedded) {
        let featureless = corpus.featureless(&corpus.pin(kernel, run)?)?;
        corpus.warn_of_featureless(&featureless, "their similarities mean nothing", run);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use setkern_kernels::Gram;

    use super::*;

    #[test]
    fn a_refused_number_of_folds_is_told_what_is_wrong_with_it() {
        let gram = Gram::from_square(8, vec![1.0; 64]).unwrap();
        let labels = Labels::from_ids(&[0, 0, 1, 1, 2, 2, 3, 3]);
        let examples = Examples::from_gram(gram, labels).unwrap();
        let refusal = |folds| Experiment::by_class(&examples, folds, 0).unwrap_err().to_string();
        assert!(Experiment::by_class(&examples, 2, 0).is_ok());
        assert_eq!(refusal(1), "the number of folds must be at least 2, not 1");
        assert!(refusal(3).ends_with("3 folds need at least 6 classes, but there are 4"));
        assert!(refusal(usize::MAX / 2 + 1).ends_with("but there are 4"));
    }
}
