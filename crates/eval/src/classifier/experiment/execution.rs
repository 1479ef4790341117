//! Running an experiment so that nothing is computed twice.

use std::borrow::Cow;
use std::time::Instant;

use rayon::prelude::*;
use setkern_kernels::Diagnostics;
use setkern_pipeline::{Corpus, Fit, KernelKind, Options, Run};

use super::{Experiment, Protocol};
use crate::classifier::error::{Error, Result};
use crate::classifier::examples::Source;
use crate::classifier::space::{Scaling, Space};
use crate::classifier::trial::Heat;
use crate::classifier::{Seconds, Trial};
use crate::solvers::observer::announce;
use crate::{Outcome, Relay, ScoredSplit, Split, stratified_sample};

const INNER_FOLDS: usize = 4;
const HEAT_ITEMS: usize = 400;

/// What is known of one candidate.
#[derive(Default)]
struct Record {
    /// For each split: the test scores, and when tuning the inner EER and error rate.
    splits: Vec<(ScoredSplit, [f64; 2])>,
    seconds: Seconds,
    diagnostics: Option<Diagnostics>,
    heat: Option<Heat>,
    /// When tuning: what is wrong with its matrix, which matters only if it wins.
    degeneracy: Option<&'static str>,
}

struct Candidate<'a> {
    options: &'a Options,
    tuned: bool,
    record: Record,
}

pub(super) fn distinct_kernels(candidates: &[Options]) -> Vec<Options> {
    let mut kernels = Vec::new();
    for kernel in candidates.iter().map(Options::essential) {
        kernels.extend((!kernels.contains(&kernel)).then_some(kernel));
    }
    kernels
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

pub(super) fn execute(
    experiment: &Experiment<'_>,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Trial>> {
    let flat = rows.iter().flat_map(|row| {
        row.iter().map(|options| Candidate {
            options,
            tuned: row.len() > 1,
            record: Record::default(),
        })
    });
    let mut candidates: Vec<Candidate<'_>> = flat.collect();
    let inner = |split: &Split| {
        let folds = experiment.examples.inner_folds(
            &split.train,
            INNER_FOLDS,
            candidates[0].options.seed.unwrap_or_default(),
        );
        folds.map_err(|cause| {
            Error::Invalid(format!("the training part is too small to tune on: {cause}"))
        })
    };
    let tunes = rows.iter().any(|row| row.len() > 1);
    let inner = if tunes {
        experiment.splits.iter().map(inner).collect::<Result<_>>()?
    } else {
        Vec::new()
    };
    let execution = Execution { experiment, inner, run };

    match &experiment.examples.source {
        Source::Matrix(gram) => execution.learn(
            &Space::Gram(Cow::Borrowed(gram), Scaling::IfExtreme),
            None,
            &mut candidates.iter_mut().collect::<Vec<_>>(),
        )?,
        Source::Items(corpus) => {
            let kernels = distinct_kernels(&rows.concat());
            let (_, (height, width)) =
                experiment.workload(!matches!(experiment.protocol, Protocol::Test(_)));
            for batch in setkern_pipeline::batches(&kernels, height * width, run) {
                execution.batch(
                    corpus,
                    &batch.iter().map(|&k| &kernels[k]).collect::<Vec<_>>(),
                    &mut candidates,
                )?;
            }
        }
    }
    let mut candidates = candidates.into_iter();
    let mut trials: Vec<Trial> = Vec::new();
    for row in rows {
        let mut trial = conclude(experiment, candidates.by_ref().take(row.len()).collect(), run)?;
        let first = trials.first().filter(|_| experiment.compares);
        trial.difference =
            first.map(|first| trial.outcome.difference_from(&first.outcome)).transpose()?;
        trials.push(trial);
    }
    Ok(trials)
}

struct Execution<'a> {
    experiment: &'a Experiment<'a>,
    /// The inner folds of each split, when tuning.
    inner: Vec<Vec<Split>>,
    run: Run<'a>,
}

impl Execution<'_> {
    fn batch(
        &self,
        corpus: &Corpus,
        kernels: &[&Options],
        candidates: &mut [Candidate<'_>],
    ) -> Result<()> {
        let Self { experiment, run, .. } = *self;
        let mut features = corpus.extract(kernels[0], run)?;
        if let Protocol::Test(test) = experiment.protocol {
            features += test.extract(kernels[0], run)?;
        }
        for candidate in candidates
            .iter_mut()
            .filter(|candidate| kernels.contains(&&candidate.options.essential()))
        {
            candidate.record.seconds.features = features;
        }
        match experiment.protocol {
            Protocol::Test(test) => self.stage(corpus, Some((0, test)), kernels, candidates),
            _ if kernels.iter().all(|kernel| experiment.fits_once(kernel)) => {
                self.stage(corpus, None, kernels, candidates)
            }
            _ => experiment.splits.iter().enumerate().try_for_each(|(index, split)| {
                self.stage(
                    &corpus.select(&split.train)?,
                    Some((index, &corpus.select(&split.test)?)),
                    kernels,
                    candidates,
                )
            }),
        }
    }

    /// Fits the kernels to `fitted`: all items, or the training part of the split that `test` names.
    fn stage(
        &self,
        fitted: &Corpus,
        test: Option<(usize, &Corpus)>,
        kernels: &[&Options],
        candidates: &mut [Candidate<'_>],
    ) -> Result<()> {
        let tunes = candidates.iter().any(|candidate| candidate.tuned);
        let run = if tunes { self.run.tentative() } else { self.run };
        let (fits, fit) = timed(|| {
            kernels
                .iter()
                .map(|kernel| Ok(Fit::new(kernel, fitted, run)?))
                .collect::<Result<Vec<_>>>()
        })?;
        let ((spaces, tests), gram) = timed(|| {
            let spaces = Space::all(&fits, fitted, None, run)?;
            Ok((
                spaces,
                test.map(|(_, test)| Space::all(&fits, test, Some(fitted), run)).transpose()?,
            ))
        })?;
        for (k, kernel) in kernels.iter().enumerate() {
            let mut members: Vec<_> = candidates
                .iter_mut()
                .filter(|candidate| candidate.options.essential() == **kernel)
                .collect();
            let diagnosed = test.is_none_or(|(split, _)| split == 0)
                && (kernel.kernel == Some(KernelKind::CdkPaper) || kernel.tolerance.is_some());
            let diagnostics = if diagnosed { fits[k].diagnostics(fitted, run)? } else { None };
            let degeneracy = match &spaces[k] {
                Space::Gram(gram, _) if tunes => setkern_pipeline::degeneracy(gram),
                _ => None,
            };
            let sharers = (kernels.len() * members.len()) as f64;
            for Candidate { record, .. } in &mut members {
                record.degeneracy = record.degeneracy.or(degeneracy);
                record.seconds.fit += fit / sharers;
                record.seconds.gram += gram / sharers;
                record.diagnostics = record.diagnostics.take().or_else(|| diagnostics.clone());
            }
            self.learn(
                &spaces[k],
                test.zip(tests.as_ref()).map(|((split, _), tests)| (split, &tests[k])),
                &mut members,
            )?;
        }
        Ok(())
    }

    /// Trains and scores the candidates that share `space`. With `test`, the space holds only the
    /// training part of that split.
    fn learn(
        &self,
        space: &Space<'_>,
        test: Option<(usize, &Space<'_>)>,
        candidates: &mut [&mut Candidate<'_>],
    ) -> Result<()> {
        let Self { experiment, run, .. } = *self;
        let (splits, items) = match test {
            Some((split, _)) => (split..split + 1, experiment.splits[split].train.clone()),
            None => (0..experiment.splits.len(), Vec::from_iter(0..experiment.labels.len())),
        };
        let mut position = vec![0; experiment.labels.len()];
        items.iter().enumerate().for_each(|(at, &item)| position[item] = at);
        let local = |items: &[usize]| items.iter().map(|&item| position[item]).collect::<Vec<_>>();
        let (labels, trainer) = (experiment.labels.select(&items)?, space.trainer()?);

        let heat = (experiment.keeps_heat && splits.start == 0).then(|| {
            let mut sample = stratified_sample(&labels, HEAT_ITEMS, 0);
            sample.sort_by_key(|&at| labels.of(at));
            let values = sample
                .par_iter()
                .flat_map_iter(|&i| sample.iter().map(move |&j| space.value(i, j)))
                .collect();
            Heat { items: sample.iter().map(|&at| items[at]).collect(), values }
        });
        let trainings =
            |tuned: bool, split: usize| 1 + if tuned { self.inner[split].len() } else { 0 };
        let all = candidates
            .iter()
            .flat_map(|one| splits.clone().map(|split| trainings(one.tuned, split)));
        let observer = &Relay::as_stage("SVM", run.monitor);
        announce(observer, all.sum::<usize>() * labels.classes().len());
        for Candidate { options, tuned, record } in candidates {
            let one_split = |index: usize| {
                let (split, mut inner) = (&experiment.splits[index], [0.0; 2]);
                if *tuned {
                    let folds = self.inner[index]
                        .iter()
                        .map(|fold| Split { train: local(&fold.train), test: local(&fold.test) });
                    let outcome = trainer.evaluate(options, &labels, folds.collect(), observer)?;
                    inner = [outcome.eer(), 1.0 - outcome.accuracy()];
                }
                let machine = trainer.train(options, &labels, &local(&split.train), observer)?;
                let scores = test.map_or_else(
                    || trainer.score(&machine, &split.test),
                    |(_, test)| machine.score_all(test),
                )?;
                Ok((
                    ScoredSplit::new(split.clone(), scores).with_statuses(machine.statuses()),
                    inner,
                ))
            };
            let (scored, seconds) = timed(|| {
                splits.clone().into_par_iter().map(one_split).collect::<Result<Vec<_>>>()
            })?;
            record.splits.extend(scored);
            record.seconds.svm += seconds;
            record.heat = record.heat.take().or_else(|| heat.clone());
        }
        Ok(())
    }
}

/// Takes each split's scores from the candidate that its training part chose.
fn conclude(
    experiment: &Experiment<'_>,
    mut row: Vec<Candidate<'_>>,
    run: Run<'_>,
) -> Result<Trial> {
    let best = |split: usize| {
        let inner = |candidate: usize| row[candidate].record.splits[split].1;
        (0..row.len()).fold(
            0,
            |best, candidate| if inner(candidate) < inner(best) { candidate } else { best },
        )
    };
    let winners: Vec<usize> = (0..experiment.splits.len()).map(best).collect();
    let scored = winners
        .iter()
        .enumerate()
        .map(|(split, &winner)| row[winner].record.splits[split].0.clone());
    let outcome = Outcome::new(&experiment.labels, scored.collect())?;
    let chosen = winners
        .iter()
        .filter(|_| row.len() > 1)
        .map(|&winner| row[winner].options.clone())
        .collect();

    let mut seconds = Seconds::default();
    for spent in row.iter().map(|candidate| candidate.record.seconds) {
        seconds.features = seconds.features.max(spent.features);
        (seconds.fit, seconds.gram, seconds.svm) =
            (seconds.fit + spent.fit, seconds.gram + spent.gram, seconds.svm + spent.svm);
    }
    seconds.total = seconds.features + seconds.fit + seconds.gram + seconds.svm;
    let wins = |candidate: &usize| winners.iter().filter(|&winner| winner == candidate).count();
    let Candidate { options, record, .. } =
        row.swap_remove((0..row.len()).rev().max_by_key(wins).unwrap_or_default());
    if let Some(message) = record.degeneracy {
        run.monitor.warn(message);
    }
    Ok(Trial {
        options: options.clone(),
        chosen,
        outcome,
        difference: None,
        seconds,
        diagnostics: record.diagnostics,
        heat: record.heat,
    })
}
