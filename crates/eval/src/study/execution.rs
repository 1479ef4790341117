//! Running an experiment so that nothing is computed twice.

use std::borrow::Cow;
use std::ops::Range;
use std::time::Instant;

use serde::Serialize;
use setkern_kernels::Diagnostics;
use setkern_pipeline::{Corpus, Fit, KernelKind, Options, Run};

use super::design::{Design, Source};
use super::error::Result;
use super::space::{Scaling, Space};

/// Where a row's time went. Work that rows share is divided among them, except the extraction of
/// features, which each row that uses them shows in full.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Extracting features. With landmarks they are streamed, and count under `gram`.
    pub features: f64,
    /// Fitting the kernel.
    pub fit: f64,
    /// The Gram matrix or the embedding.
    pub gram: f64,
    /// Training and scoring: the SVMs, or the ridge regression that takes their place.
    pub svm: f64,
    /// The sum of these.
    pub total: f64,
}

/// Kernel values among a sample of items, sorted by class.
#[derive(Debug, Clone)]
pub(crate) struct Heat {
    pub(crate) items: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

/// What tuning minimises on a training part. The second number breaks ties.
pub(crate) type Loss = [f64; 2];

/// One set of options, and what is known of it so far.
pub(crate) struct Candidate<'a, T> {
    pub(crate) options: &'a Options,
    /// Whether it has rivals in its row, and so needs a [`Loss`].
    pub(crate) tuned: bool,
    pub(crate) heat: Option<Heat>,
    splits: Vec<(T, Loss)>,
    seconds: Seconds,
    diagnostics: Option<Diagnostics>,
    /// When tuning: what is wrong with its matrix, which matters only if it wins.
    degeneracy: Option<&'static str>,
}

impl<T> Candidate<'_, T> {
    /// Records what `work` finds on the next splits, and how long it takes.
    pub(crate) fn test(&mut self, work: impl FnOnce() -> Result<Vec<(T, Loss)>>) -> Result<()> {
        let (tested, seconds) = timed(work)?;
        self.splits.extend(tested);
        self.seconds.svm += seconds;
        Ok(())
    }
}

/// One kernel's values, and the splits that they serve.
pub(crate) struct Stage<'a> {
    pub(crate) space: &'a Space<'a>,
    /// The test items against `space`, which then holds only the training part of one split.
    pub(crate) test: Option<&'a Space<'a>>,
    pub(crate) splits: Range<usize>,
    /// The items of `space`.
    pub(crate) items: Vec<usize>,
    /// Where each of those lies in `space`.
    pub(crate) positions: Vec<usize>,
}

/// What learns from a kernel: SVMs, or ridge regression.
pub(crate) trait Learner {
    /// The result on one split's test part.
    type Tested: Clone;

    /// Has each candidate [test](Candidate::test) the splits of `stage`, in order.
    fn learn(
        &self,
        stage: &Stage<'_>,
        candidates: &mut [&mut Candidate<'_, Self::Tested>],
    ) -> Result<()>;
}

/// The result of a row. After tuning, the options and what describes the kernel are those of the
/// candidate chosen most often.
pub(crate) struct Conclusion<T> {
    pub(crate) options: Options,
    pub(crate) chosen: Vec<Options>,
    pub(crate) splits: Vec<T>,
    pub(crate) seconds: Seconds,
    pub(crate) diagnostics: Option<Diagnostics>,
    pub(crate) heat: Option<Heat>,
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

/// Runs `rows` of resolved options.
pub(crate) fn execute<L: Learner>(
    design: &Design<'_>,
    learner: &L,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Conclusion<L::Tested>>> {
    let flat = rows.iter().flat_map(|row| {
        row.iter().map(|options| Candidate {
            options,
            tuned: row.len() > 1,
            heat: None,
            splits: Vec::new(),
            seconds: Seconds::default(),
            diagnostics: None,
            degeneracy: None,
        })
    });
    let mut candidates = Vec::from_iter(flat);
    let execution = Execution { design, learner, run };
    match design.source {
        Source::Matrix(gram) => execution.learn(
            &Space::Gram(Cow::Borrowed(gram), Scaling::IfExtreme),
            None,
            &mut candidates.iter_mut().collect::<Vec<_>>(),
        )?,
        Source::Items(corpus) => {
            let kernels = distinct_kernels(&rows.concat());
            let (_, (height, width)) = design.workload(design.test().is_none());
            for batch in setkern_pipeline::batches(&kernels, height * width, run) {
                let batch = Vec::from_iter(batch.iter().map(|&k| &kernels[k]));
                execution.batch(corpus, &batch, &mut candidates)?;
            }
        }
    }
    let mut candidates = candidates.into_iter();
    Ok(rows
        .iter()
        .map(|row| conclude(candidates.by_ref().take(row.len()).collect(), run))
        .collect())
}

struct Execution<'a, L> {
    design: &'a Design<'a>,
    learner: &'a L,
    run: Run<'a>,
}

impl<L: Learner> Execution<'_, L> {
    fn batch(
        &self,
        corpus: &Corpus,
        kernels: &[&Options],
        candidates: &mut [Candidate<'_, L::Tested>],
    ) -> Result<()> {
        let Self { design, run, .. } = *self;
        let mut features = 0.0;
        for items in design.corpora() {
            features += items.extract(kernels[0], run)?;
        }
        for candidate in candidates
            .iter_mut()
            .filter(|candidate| kernels.contains(&&candidate.options.essential()))
        {
            candidate.seconds.features = features;
        }
        match design.test() {
            Some(test) => self.stage(corpus, Some((0, test)), kernels, candidates),
            None if kernels.iter().all(|kernel| design.fits_once(kernel)) => {
                self.stage(corpus, None, kernels, candidates)
            }
            None => design.splits.iter().enumerate().try_for_each(|(index, split)| {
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
        candidates: &mut [Candidate<'_, L::Tested>],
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
            for member in &mut members {
                member.degeneracy = member.degeneracy.or(degeneracy);
                member.seconds.fit += fit / sharers;
                member.seconds.gram += gram / sharers;
                member.diagnostics = member.diagnostics.take().or_else(|| diagnostics.clone());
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
        candidates: &mut [&mut Candidate<'_, L::Tested>],
    ) -> Result<()> {
        let design = self.design;
        let (splits, items) = match test {
            Some((split, _)) => (split..split + 1, design.splits[split].train.clone()),
            None => (0..design.splits.len(), Vec::from_iter(0..design.items())),
        };
        let mut positions = vec![0; design.items()];
        items.iter().enumerate().for_each(|(at, &item)| positions[item] = at);
        let test = test.map(|(_, test)| test);
        self.learner.learn(&Stage { space, test, splits, items, positions }, candidates)
    }
}

/// Takes each split's result from the candidate that its training part chose.
fn conclude<T: Clone>(mut row: Vec<Candidate<'_, T>>, run: Run<'_>) -> Conclusion<T> {
    let best = |split: usize| {
        let loss = |candidate: usize| row[candidate].splits[split].1;
        (0..row.len()).fold(0, |best, other| if loss(other) < loss(best) { other } else { best })
    };
    let winners: Vec<usize> = (0..row[0].splits.len()).map(best).collect();
    let splits = winners.iter().enumerate();
    let splits = splits.map(|(split, &winner)| row[winner].splits[split].0.clone()).collect();
    let chosen = winners
        .iter()
        .filter(|_| row.len() > 1)
        .map(|&winner| row[winner].options.clone())
        .collect();

    let mut seconds = Seconds::default();
    for spent in row.iter().map(|candidate| candidate.seconds) {
        seconds.features = seconds.features.max(spent.features);
        seconds.fit += spent.fit;
        seconds.gram += spent.gram;
        seconds.svm += spent.svm;
    }
    seconds.total = seconds.features + seconds.fit + seconds.gram + seconds.svm;
    let wins = |candidate: &usize| winners.iter().filter(|&winner| winner == candidate).count();
    let Candidate { options, heat, diagnostics, degeneracy, .. } =
        row.swap_remove((0..row.len()).rev().max_by_key(wins).unwrap_or_default());
    if let Some(message) = degeneracy {
        run.monitor.warn(message);
    }
    Conclusion { options: options.clone(), chosen, splits, seconds, diagnostics, heat }
}
