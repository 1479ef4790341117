//! What is known of one set of options as an experiment runs, and a row's conclusion from it.

use std::time::Instant;

use serde::Serialize;
use setkern_kernels::Diagnostics;
use setkern_pipeline::{Options, Run};

use super::error::Result;
use super::weighing::Weight;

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
    pub(super) splits: Vec<(T, Loss)>,
    /// With `auto`: the parts' shares in each split.
    pub(super) shares: Vec<Vec<f64>>,
    /// With `auto`, if asked for: each part by itself.
    pub(super) alone: Vec<Self>,
    pub(super) seconds: Seconds,
    pub(super) diagnostics: Option<Diagnostics>,
    /// When tuning: what is wrong with its matrix, which matters only if it wins.
    pub(super) degeneracy: Option<&'static str>,
}

impl<'a, T> Candidate<'a, T> {
    pub(super) fn new(options: &'a Options, tuned: bool) -> Self {
        Self {
            options,
            tuned,
            heat: None,
            splits: Vec::new(),
            shares: Vec::new(),
            alone: Vec::new(),
            seconds: Seconds::default(),
            diagnostics: None,
            degeneracy: None,
        }
    }

    /// Records what `work` finds on the next splits, and how long it takes.
    pub(crate) fn test(&mut self, work: impl FnOnce() -> Result<Vec<(T, Loss)>>) -> Result<()> {
        let (tested, seconds) = timed(work)?;
        self.splits.extend(tested);
        self.seconds.svm += seconds;
        Ok(())
    }
}

/// The result of a row. After tuning, the options and what describes the kernel are those of the
/// candidate chosen most often.
pub(crate) struct Conclusion<T> {
    pub(crate) options: Options,
    pub(crate) chosen: Vec<Options>,
    pub(crate) splits: Vec<T>,
    pub(crate) weights: Vec<Weight>,
    /// Each part's results by itself, if they were asked for.
    pub(crate) alone: Vec<Vec<T>>,
    pub(crate) seconds: Seconds,
    pub(crate) diagnostics: Option<Diagnostics>,
    pub(crate) heat: Option<Heat>,
}

pub(super) fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// Takes each split's result from the candidate that its training part chose.
pub(super) fn conclude<T: Clone>(mut row: Vec<Candidate<'_, T>>, run: Run<'_>) -> Conclusion<T> {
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
    let usual = (0..row.len()).rev().max_by_key(wins).unwrap_or_default();
    let has_same_parts =
        |winner: usize| row[winner].options.part_names() == row[usual].options.part_names();
    let shares = winners.iter().enumerate().filter(|entry| has_same_parts(*entry.1));
    let shares = shares.filter_map(|(split, &winner)| Some(&row[winner].shares.get(split)?[..]));
    let weights = Weight::means(row[usual].options, &Vec::from_iter(shares));
    let Candidate { options, heat, diagnostics, degeneracy, alone, .. } = row.swap_remove(usual);
    let alone =
        alone.into_iter().map(|part| part.splits.into_iter().map(|split| split.0).collect());
    let alone = alone.collect();
    if let Some(message) = degeneracy {
        run.monitor.warn(message);
    }
    Conclusion {
        options: options.clone(),
        chosen,
        splits,
        weights,
        alone,
        seconds,
        diagnostics,
        heat,
    }
}
