//! The SVMs of an experiment.

use rayon::prelude::*;
use setkern_pipeline::{Options, Run};

use super::criterion::Criterion;
use super::{Experiment, Trial};
use crate::solvers::observer::announce;
use crate::study::candidate::{Candidate, Conclusion, Heat, Loss};
use crate::study::design::INNER_FOLDS;
use crate::study::error::Result;
use crate::study::execution::{Learner, Stage, execute};
use crate::study::weighing::Truth;
use crate::{Labels, Outcome, Relay, ScoredSplit, Split, stratified_sample};

const HEAT_ITEMS: usize = 400;

pub(super) fn trials(
    experiment: &Experiment<'_>,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Trial>> {
    let Experiment { examples, design, .. } = experiment;
    let inner =
        design.inner_folds(rows, |train, seed| examples.inner_folds(train, INNER_FOLDS, seed))?;
    let mut trials: Vec<Trial> = Vec::new();
    for row in execute(design, &Svms { experiment, inner, run }, rows, run)? {
        let Conclusion { options, chosen, splits, weights, alone, seconds, diagnostics, heat } =
            row;
        let alone = alone.into_iter().map(|splits| Outcome::new(experiment.labels(), splits));
        let alone = alone.collect::<std::result::Result<_, _>>()?;
        let outcome = Outcome::new(experiment.labels(), splits)?;
        let first = trials.first().filter(|_| experiment.compares);
        let difference = first.map(|first| outcome.difference_from(&first.outcome)).transpose()?;
        trials.push(Trial {
            options,
            chosen,
            outcome,
            difference,
            weights,
            alone,
            seconds,
            diagnostics,
            heat,
        });
    }
    Ok(trials)
}

struct Svms<'a> {
    experiment: &'a Experiment<'a>,
    /// The inner folds of each split, when tuning.
    inner: Vec<Vec<Split>>,
    run: Run<'a>,
}

impl Learner for Svms<'_> {
    type Tested = ScoredSplit;

    fn truth(&self) -> Truth<'_> {
        Truth::Classes(self.experiment.labels())
    }

    fn tests_parts(&self) -> bool {
        self.experiment.tests_parts
    }

    fn learn(
        &self,
        stage: &Stage<'_>,
        candidates: &mut [&mut Candidate<'_, ScoredSplit>],
    ) -> Result<()> {
        let Self { experiment, run, .. } = *self;
        let labels = experiment.labels().select(&stage.items)?;
        let trainer = stage.space.trainer()?;
        let criterion = Criterion::of(experiment.design.source.corpus());
        let heat = (experiment.keeps_heat && stage.splits.start == 0).then(|| heat(stage, &labels));
        let trainings =
            |tuned: bool, split: usize| 1 + if tuned { self.inner[split].len() } else { 0 };
        let all = candidates
            .iter()
            .flat_map(|one| stage.splits.clone().map(|split| trainings(one.tuned, split)));
        let observer = &Relay::as_stage("SVM", run.monitor);
        announce(observer, all.sum::<usize>() * labels.classes().len());
        for candidate in candidates {
            let Candidate { options, tuned, .. } = **candidate;
            let sizes = experiment.splits()[stage.splits.clone()].iter().map(|one| one.train.len());
            trainer.check_room(options, sizes.max().unwrap_or(0), stage.splits.len(), run)?;
            let one_split = |index: usize| {
                let split = &experiment.splits()[index];
                let mut loss = Loss::default();
                if tuned {
                    let folds = self.inner[index].iter();
                    let folds = folds.map(|fold| fold.renumbered(&stage.positions)).collect();
                    let outcome = trainer.evaluate(options, &labels, folds, observer)?;
                    loss = criterion.loss(&outcome)?;
                }
                let train = split.renumbered(&stage.positions).train;
                let machine = trainer.train(options, &labels, &train, observer)?;
                let scores = match stage.test {
                    Some(test) => machine.score_all(test)?,
                    None => trainer.score(&machine, &split.test)?,
                };
                Ok((
                    ScoredSplit::new(split.clone(), scores).with_statuses(machine.statuses()),
                    loss,
                ))
            };
            candidate.test(|| stage.splits.clone().into_par_iter().map(one_split).collect())?;
            candidate.heat = candidate.heat.take().or_else(|| heat.clone());
        }
        Ok(())
    }
}

fn heat(stage: &Stage<'_>, labels: &Labels) -> Heat {
    let mut sample = stratified_sample(labels, HEAT_ITEMS, 0);
    sample.sort_by_key(|&at| labels.of(at));
    let row = |&i: &usize| sample.iter().map(move |&j| stage.space.value(i, j));
    let values = sample.par_iter().flat_map_iter(row).collect();
    Heat { items: sample.iter().map(|&at| stage.items[at]).collect(), values }
}
