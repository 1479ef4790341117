//! Running an experiment so that nothing is computed twice.

use std::borrow::Cow;
use std::ops::Range;

use setkern_pipeline::{Corpus, Fit, KernelKind, Options, Run, Separate};

use super::candidate::{Candidate, Conclusion, conclude, timed};
use super::design::Design;
use super::error::Result;
use super::source::Source;
use super::space::{Scaling, Space};
use super::weighing::{Truth, Weighing};
use super::workload::distinct_kernels;

/// One kernel's values, and the splits that they serve.
pub(crate) struct Stage<'a> {
    pub(crate) space: &'a Space<'a>,
    /// The test items against `space`, which then holds only the training part of one split. For
    /// pairs they are against each other, and `space` is empty unless something is learned from it.
    pub(crate) test: Option<&'a Space<'a>>,
    pub(crate) splits: Range<usize>,
    /// The items of `space`.
    pub(crate) items: Vec<usize>,
    /// Where each of those lies in `space`.
    pub(crate) positions: Vec<usize>,
}

/// What learns from a kernel: SVMs, ridge regression, or a threshold on pairs.
pub(crate) trait Learner {
    /// The result on one split's test part.
    type Tested: Clone;

    /// The labels or targets of all items.
    fn truth(&self) -> Truth<'_>;

    /// Whether each part of an `auto` kernel is also tested by itself.
    fn tests_parts(&self) -> bool;

    /// Has each candidate [test](Candidate::test) the splits of `stage`, in order.
    fn learn(
        &self,
        stage: &Stage<'_>,
        candidates: &mut [&mut Candidate<'_, Self::Tested>],
    ) -> Result<()>;
}

/// Runs `rows` of resolved options.
pub(crate) fn execute<L: Learner>(
    design: &Design<'_>,
    learner: &L,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Conclusion<L::Tested>>> {
    let flat = rows
        .iter()
        .flat_map(|row| row.iter().map(|options| Candidate::new(options, row.len() > 1)));
    let mut candidates = Vec::from_iter(flat);
    let execution = Execution { design, learner, run };
    match design.source {
        Source::Matrix(gram) => execution.learn(
            &Space::Gram(Cow::Borrowed(gram), Scaling::IfExtreme),
            None,
            0..design.splits.len(),
            &mut candidates.iter_mut().collect::<Vec<_>>(),
        )?,
        Source::Items(corpus) => {
            let kernels = distinct_kernels(&rows.concat());
            let workload = design.workload(design.test().is_none());
            for batch in setkern_pipeline::batches(&kernels, workload.rows * workload.columns, run)
            {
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
        let splits = test.map_or(0..self.design.splits.len(), |(split, _)| split..split + 1);
        let test = test.map(|(_, test)| test);
        let columns = (!self.design.is_pairwise()).then_some(fitted);
        // A sum of parts is never in a batch with another kernel.
        if kernels[0].is_auto() {
            let members =
                candidates.iter_mut().filter(|one| one.options.essential() == *kernels[0]);
            let mut members = Vec::from_iter(members);
            let ((parts, tested), gram) = timed(|| {
                let tested = test.map(|test| Separate::new(&fits[0], test, columns, run));
                Ok((Separate::new(&fits[0], fitted, None, run)?, tested.transpose()?))
            })?;
            let sharers = members.len() as f64;
            for member in &mut members {
                member.seconds.fit += fit / sharers;
                member.seconds.gram += gram / sharers;
            }
            return splits
                .into_iter()
                .try_for_each(|split| self.weigh(&parts, tested.as_ref(), split, &mut members));
        }
        let ((spaces, tests), gram) = timed(|| {
            let spaces = match columns.is_some() || tunes {
                true => Space::all(&fits, fitted, None, run)?,
                false => fits.iter().map(|_| Space::Vectors(Vec::new(), 1)).collect(),
            };
            Ok((spaces, test.map(|test| Space::all(&fits, test, columns, run)).transpose()?))
        })?;
        for (k, kernel) in kernels.iter().enumerate() {
            let mut members: Vec<_> = candidates
                .iter_mut()
                .filter(|candidate| candidate.options.essential() == **kernel)
                .collect();
            let diagnosed = splits.start == 0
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
                tests.as_ref().map(|tests| &tests[k]),
                splits.clone(),
                &mut members,
            )?;
        }
        Ok(())
    }

    /// Learns the weights of `parts` on one split's training part, and then trains on their sum.
    fn weigh(
        &self,
        parts: &Separate<'_>,
        test: Option<&Separate<'_>>,
        split: usize,
        candidates: &mut [&mut Candidate<'_, L::Tested>],
    ) -> Result<()> {
        let Self { design, learner, run } = *self;
        let learn = |factors: &[f64], candidates: &mut [&mut Candidate<'_, L::Tested>]| {
            let space = Space::joined(parts, factors, run)?;
            let test = test.map(|test| Space::joined(test, factors, run)).transpose()?;
            self.learn(&space, test.as_ref(), split..split + 1, candidates).map(|()| space)
        };
        let options = candidates[0].options;
        let (_, positions) = self.places(test.is_some(), split);
        let train = &design.splits[split].train;
        let (weighing, seconds) =
            timed(|| Weighing::learn(options, parts, learner.truth(), train, &positions, run))?;
        learn(&weighing.factors, candidates)?.warn_if_degenerate(run);

        let sharers = candidates.len() as f64;
        for candidate in candidates {
            candidate.seconds.fit += seconds / sharers;
            candidate.shares.push(weighing.shares.clone());
            let count = if learner.tests_parts() { options.parts.len() } else { 0 };
            candidate.alone.resize_with(count, || Candidate::new(candidate.options, false));
            for (part, alone) in candidate.alone.iter_mut().enumerate() {
                let only = Vec::from_iter((0..count).map(|other| f64::from(other == part)));
                learn(&only, &mut [alone])?;
            }
        }
        Ok(())
    }

    /// The items of a space, and where each lies in it: all items, or a split's training part.
    fn places(&self, is_training_part: bool, split: usize) -> (Vec<usize>, Vec<usize>) {
        let design = self.design;
        let items = match is_training_part {
            true => design.splits[split].train.clone(),
            false => Vec::from_iter(0..design.items()),
        };
        let mut positions = vec![0; design.items()];
        items.iter().enumerate().for_each(|(at, &item)| positions[item] = at);
        (items, positions)
    }

    /// Trains and scores the candidates that share `space`. With `test`, the space holds only the
    /// training part of the one split.
    fn learn(
        &self,
        space: &Space<'_>,
        test: Option<&Space<'_>>,
        splits: Range<usize>,
        candidates: &mut [&mut Candidate<'_, L::Tested>],
    ) -> Result<()> {
        let (items, positions) = self.places(test.is_some(), splits.start);
        self.learner.learn(&Stage { space, test, splits, items, positions }, candidates)
    }
}
