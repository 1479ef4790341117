//! Ridge regression on a [`Space`], alone and in an experiment.

use setkern_pipeline::{Options, Run};

use super::{Experiment, Trial};
use crate::regression::{Inputs, Outcome, PredictedSplit, Ridge, RidgeModel};
use crate::study::candidate::{Candidate, Conclusion, Loss};
use crate::study::design::{INNER_FOLDS, most_folds};
use crate::study::error::Result;
use crate::study::execution::{Learner, Stage, execute};
use crate::study::space::Space;
use crate::study::weighing::Truth;
use crate::{Relay, Split};

pub(super) const STAGE: &str = "ridge regression";

/// Refuses a regression with so many `unknowns` that its equations cannot be held beside the Gram
/// matrix of `items` items, which is still to be computed.
pub(super) fn check_room(items: usize, unknowns: usize, run: Run<'_>) -> Result<()> {
    run.check_matrix(items + unknowns, unknowns).map_err(|mut error| {
        if let setkern_pipeline::Error::Memory { what, .. } = &mut error {
            *what = format!("a ridge regression with {unknowns} unknowns");
        }
        error.into()
    })
}

impl Space<'_> {
    /// Checks the values, and that there is room to train on `train` of the items.
    pub(super) fn inputs(&self, train: usize, run: Run<'_>) -> Result<Inputs<'_>> {
        let (inputs, unknowns) = match self {
            Self::Gram(gram, _) => (Inputs::gram(gram.values(), gram.rows())?, train),
            Self::Vectors(values, dim) => (Inputs::vectors(values, *dim)?, train.min(*dim)),
        };
        check_room(0, unknowns, run)?;
        Ok(inputs)
    }

    /// Predictions for new items, given as vectors or as kernel values against the training items.
    pub(super) fn regress(&self, model: &RidgeModel) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Gram(gram, _) => model.predict(gram.values())?,
            Self::Vectors(values, _) => model.predict(values)?,
        })
    }
}

pub(super) fn trials(
    experiment: &Experiment<'_>,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Trial>> {
    let Experiment { examples, design, .. } = experiment;
    if design.source.corpus().is_some() && !rows.iter().flatten().all(Options::is_embedded) {
        check_room(design.items(), design.splits[0].train.len(), run)?;
    }
    let folds =
        |train: &[usize], seed| most_folds(INNER_FOLDS, |count| examples.folds(train, count, seed));
    let inner = design.groups.map(|_| design.inner_folds(rows, folds)).transpose()?;
    let mut trials: Vec<Trial> = Vec::new();
    for row in execute(design, &Ridges { experiment, inner, run }, rows, run)? {
        let Conclusion { options, chosen, splits, weights, alone, seconds, .. } = row;
        let alone = alone.into_iter().map(Outcome::new).collect::<std::result::Result<_, _>>()?;
        let outcome = Outcome::new(splits)?;
        let mae_difference =
            trials.first().and_then(|first| outcome.mae_difference_from(&first.outcome));
        trials.push(Trial { options, chosen, outcome, mae_difference, weights, alone, seconds });
    }
    Ok(trials)
}

struct Ridges<'a> {
    experiment: &'a Experiment<'a>,
    /// The inner folds of each split, if there are groups: leaving out one item at a time would
    /// keep its relatives in.
    inner: Option<Vec<Vec<Split>>>,
    run: Run<'a>,
}

impl Learner for Ridges<'_> {
    type Tested = PredictedSplit;

    fn truth(&self) -> Truth<'_> {
        Truth::Values(self.experiment.targets())
    }

    fn tests_parts(&self) -> bool {
        self.experiment.tests_parts
    }

    fn learn(
        &self,
        stage: &Stage<'_>,
        candidates: &mut [&mut Candidate<'_, PredictedSplit>],
    ) -> Result<()> {
        let Self { experiment, run, .. } = *self;
        let all = experiment.targets();
        let targets = Vec::from_iter(stage.items.iter().map(|&item| all[item]));
        let inputs =
            stage.space.inputs(experiment.splits()[stage.splits.start].train.len(), run)?;
        let observer = &Relay::only_cancelling(run.monitor);
        run.monitor.start(STAGE, (candidates.len() * stage.splits.len()) as u64);
        let one_split = |index: usize, tuned: bool| -> Result<(PredictedSplit, Loss)> {
            let split = &experiment.splits()[index];
            let train = split.renumbered(&stage.positions).train;
            let model = Ridge::default().train_observed(inputs, &targets, &train, observer)?;
            let error = match &self.inner {
                Some(inner) if tuned => {
                    let folds = inner[index].iter().map(|fold| fold.renumbered(&stage.positions));
                    let folds = Vec::from_iter(folds);
                    Ridge::default()
                        .evaluate_observed(inputs, &targets, &folds, observer)?
                        .metrics
                        .mae
                }
                _ => model.left_out_error().unwrap_or(f64::INFINITY),
            };
            let predictions = match stage.test {
                Some(test) => test.regress(&model)?,
                None => model.predict_items(inputs, &train, &split.test)?,
            };
            run.monitor.advance(1);
            Ok((PredictedSplit::new(&split.test, predictions, model.lambda(), all)?, [error, 0.0]))
        };
        for candidate in candidates {
            let tuned = candidate.tuned;
            // One split at a time, each on all threads, keeps the memory to that of one.
            candidate
                .test(|| stage.splits.clone().map(|index| one_split(index, tuned)).collect())?;
        }
        Ok(())
    }
}
