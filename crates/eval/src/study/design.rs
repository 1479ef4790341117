//! The items of an experiment, and how they are divided.

use std::collections::HashMap;

use setkern_io::Digest;
use setkern_pipeline::{Corpus, Monitor, Options};

use super::error::{Error, Result};
use super::source::Source;
use crate::Split;

/// The most folds that tuning makes of a training part.
pub(crate) const INNER_FOLDS: usize = 4;

/// The most folds that `attempt` can make, from `most` down to two; else its error for two.
pub(crate) fn most_folds<E>(
    most: usize,
    attempt: impl Fn(usize) -> std::result::Result<Vec<Split>, E>,
) -> std::result::Result<Vec<Split>, E> {
    (3..=most).rev().find_map(|count| attempt(count).ok()).map_or_else(|| attempt(2), Ok)
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Protocol<'a> {
    Folds,
    TrainPerClass(usize),
    Test(&'a Corpus),
    /// Test items are compared with each other: those of other classes, or of a separate set.
    Pairs(Option<&'a Corpus>),
}

/// Items and their splits. The items of a separate test set are numbered after the others.
#[derive(Debug)]
pub struct Design<'a> {
    pub(crate) source: &'a Source,
    pub(crate) groups: Option<&'a [usize]>,
    pub(crate) protocol: Protocol<'a>,
    pub(crate) splits: Vec<Split>,
}

impl<'a> Design<'a> {
    /// One split that trains on `train` and tests on `test`.
    pub(crate) fn train_and_test(
        train: &'a Source,
        groups: Option<&'a [usize]>,
        test: &'a Source,
    ) -> Result<Self> {
        let trained = train.items("a separate test set")?.len();
        let test = test.items("a separate test set")?;
        let split = Split::by(trained + test.len(), |item| item >= trained);
        Ok(Self { source: train, groups, protocol: Protocol::Test(test), splits: vec![split] })
    }

    /// The items, and then those of a separate test set. None for a precomputed matrix.
    pub fn corpora(&self) -> Vec<&'a Corpus> {
        self.source.corpus().into_iter().chain(self.test()).collect()
    }

    pub(crate) fn test(&self) -> Option<&'a Corpus> {
        match self.protocol {
            Protocol::Test(test) | Protocol::Pairs(Some(test)) => Some(test),
            _ => None,
        }
    }

    pub(super) fn is_pairwise(&self) -> bool {
        matches!(self.protocol, Protocol::Pairs(_))
    }

    /// When some row is tuned, what `folds` makes of each split's training part and the seed.
    pub(crate) fn inner_folds<E: std::fmt::Display>(
        &self,
        rows: &[Vec<Options>],
        folds: impl Fn(&[usize], u64) -> std::result::Result<Vec<Split>, E>,
    ) -> Result<Vec<Vec<Split>>> {
        let of_split = |split: &Split| {
            folds(&split.train, rows[0][0].seed.unwrap_or_default()).map_err(|cause| {
                Error::Invalid(format!("the training part is too small to tune on: {cause}"))
            })
        };
        let tunes = rows.iter().any(|row| row.len() > 1);
        self.splits.iter().filter(|_| tunes).map(of_split).collect()
    }

    pub(crate) fn items(&self) -> usize {
        self.source.len() + self.test().map_or(0, Corpus::len)
    }

    /// The name of an item; for a precomputed matrix, its row from 0. Panics if there is no such item.
    pub(crate) fn name(&self, item: usize) -> String {
        self.locate(item)
            .map_or_else(|| item.to_string(), |(corpus, at)| corpus.items().names()[at].clone())
    }

    pub(crate) fn locate(&self, item: usize) -> Option<(&'a Corpus, usize)> {
        let corpus = self.source.corpus()?;
        self.test().zip(item.checked_sub(corpus.len())).or(Some((corpus, item)))
    }

    /// The data and the protocol, in a sentence. `learned` says what the items have, such as `3 classes`.
    pub(crate) fn description(&self, learned: &str) -> String {
        let splits = self.splits.len();
        let grouped = if self.groups.is_some() { ", groups kept together" } else { "" };
        let (protocol, fitting) = match self.protocol {
            Protocol::Folds => (
                format!("{splits}-fold cross-validation{grouped}"),
                "once on all sets, without labels (transductive)",
            ),
            Protocol::TrainPerClass(count) => {
                let times = if splits == 1 { "once".into() } else { format!("{splits} times") };
                (
                    format!("hold-out with {count} a class for training, {times}{grouped}"),
                    "on the training sets",
                )
            }
            Protocol::Test(test) => {
                (format!("tested on {} other items", test.len()), "on the training sets")
            }
            Protocol::Pairs(None) => {
                (format!("pairs within each of {splits} folds of classes"), "on the other classes")
            }
            Protocol::Pairs(Some(test)) => (
                format!("tested on the pairs of {} other items", test.len()),
                "on the training sets",
            ),
        };
        let fitting = self
            .source
            .corpus()
            .map_or_else(String::new, |_| format!("; kernels fitted {fitting}"));
        format!("{} items, {learned}; {protocol}{fitting}", self.source.len())
    }

    /// Pairs of a training item and a test item of one split that are identical, given every
    /// item's [digest](setkern_io::Scan::digests). Each pair is listed once.
    pub(crate) fn leaks(&self, digests: &[Digest]) -> Vec<(usize, usize)> {
        let mut leaks = Vec::new();
        for split in &self.splits {
            let trained: HashMap<_, _> = split
                .train
                .iter()
                .rev()
                .filter_map(|&item| Some((digests.get(item)?, item)))
                .collect();
            let twins = split
                .test
                .iter()
                .filter_map(|&item| Some((*trained.get(digests.get(item)?)?, item)));
            leaks.extend(twins.map(|(a, b)| (a.min(b), a.max(b))));
        }
        leaks.sort_unstable();
        leaks.dedup();
        leaks
    }

    /// Tells `monitor` of identical items on both sides of a split, given every item's digest.
    pub fn warn_of_leaks(&self, digests: &[Digest], monitor: &dyn Monitor) {
        let pair = |(a, b): (usize, usize)| format!("{} = {}", self.name(a), self.name(b));
        let leaks = Vec::from_iter(self.leaks(digests).into_iter().map(pair));
        if !leaks.is_empty() {
            monitor.warn(&format!(
                "identical items are on both sides of a split, which flatters the result; remove the duplicates or join them with --groups: {}",
                setkern_io::listed(&leaks)
            ));
        }
    }

    /// `options`, with the parts that `auto` picks for these items and the size of a training part,
    /// and for pairs with the Gram norm that suits them.
    pub fn planned(&self, options: &Options) -> Result<Options> {
        if let Some(corpus) = self.source.corpus().filter(|_| self.is_pairwise()) {
            return Ok(corpus.planned_as_similarity(options)?);
        }
        if !options.is_auto() {
            return Ok(options.clone());
        }
        Ok(self.source.items("auto")?.planned_for(options, self.splits[0].train.len())?)
    }

    pub(crate) fn resolve(&self, rows: &[Vec<Options>]) -> Result<Vec<Vec<Options>>> {
        let row = |row: &Vec<Options>| {
            let mut resolved = Vec::new();
            for options in row {
                let options = match self.source.corpus() {
                    Some(corpus) => corpus.resolve(&self.planned(options)?)?,
                    None => self.planned(options)?.resolved_for_matrix()?,
                };
                resolved.extend((!resolved.contains(&options)).then_some(options));
            }
            if resolved.is_empty() {
                Err(Error::Invalid("a row has no options".into()))
            } else {
                Ok(resolved)
            }
        };
        rows.iter().map(row).collect()
    }
}
