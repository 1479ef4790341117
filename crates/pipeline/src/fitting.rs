//! Fitting whose passes over all pairs of items are shared among workers.

use serde::{Deserialize, Serialize};
use setkern_kernels::{Graph, Normalising, Tally};

use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::options::Unfitted;
use crate::{Corpus, Fit, Options, Run, estimate, graphs};

/// A [`Fit`] in the making, which can be sent to workers.
///
/// Only `cdk-paper` has passes to share: [`Normalising`] says how to run them. Any other kernel is
/// fitted at once. The fit equals that of [`Fit::new`], however the items are grouped.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fitting {
    options: Options,
    parts: Vec<Part>,
    descriptor: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Part {
    Fitted(Box<Fitted>),
    Paper(Normalising),
}

impl Fitting {
    /// Does what cannot be shared. Features are extracted only for a kernel that clusters them or
    /// that iterates `cdk` to a tolerance.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let (options, nothing) = (corpus.resolve(options)?, corpus.select(&[])?);
        let start = |part: &Options| {
            if let Unfitted::CdkPaper(kernel) = part.unfitted()? {
                let corpus = if part.words().is_some() { corpus } else { &nothing };
                let (sets, names) = (corpus.sets(part, run)?, corpus.items().names());
                let state = Normalising::new(&kernel, sets.points()?, run.monitor);
                return state.map(Part::Paper).map_err(|error| Error::named(error, names, names));
            }
            let corpus = if part.learns_from_sets() { corpus } else { &nothing };
            let alone = Fit::new(&Options { weight: None, ..part.clone() }, corpus, run)?;
            Ok(Part::Fitted(Box::new(alone.kernels()[0].clone())))
        };
        let parts = options.components().iter().map(start).collect::<Result<_>>()?;
        Ok(Self { options, parts, descriptor: corpus.items().features().map(str::to_owned) })
    }

    /// Like [`new`](Self::new), for graphs.
    pub fn of_graphs(options: &Options, sets: &[Graph], run: Run<'_>) -> Result<Self> {
        let options = options.resolved(false)?;
        let start = |part: &Options| match part.unfitted()? {
            Unfitted::CdkPaper(kernel) => {
                Ok(Part::Paper(Normalising::new(&kernel, sets, run.monitor)?))
            }
            kernel => Ok(Part::Fitted(Box::new(graphs::fit(&kernel, sets, run)?))),
        };
        let parts = options.components().iter().map(start).collect::<Result<_>>()?;
        Ok(Self { options, parts, descriptor: None })
    }

    /// The first part that has a pass left.
    fn pending(&self) -> Option<(&Options, &Normalising)> {
        self.options.components().iter().zip(&self.parts).find_map(|(options, part)| match part {
            Part::Paper(state) if state.fitted().is_none() => Some((options, state)),
            _ => None,
        })
    }

    /// Whether the current pass needs pairs of different items.
    pub fn is_pairwise(&self) -> bool {
        self.pending().is_some_and(|(_, state)| state.is_pairwise())
    }

    /// The current pass on the pairs within `group`, or between `group` and an `earlier` one.
    pub fn measure(&self, group: &Corpus, earlier: Option<&Corpus>, run: Run<'_>) -> Result<Tally> {
        let Some((part, state)) = self.pending() else { return Ok(Tally::default()) };
        let sets = |corpus: &Corpus| -> Result<_> {
            let sets = corpus.sets(part, run)?;
            estimate::check_blocks(part, &sets, corpus.items().names())?;
            Ok(sets.points()?.to_vec())
        };
        let names = [group, earlier.unwrap_or(group)].map(|corpus| corpus.items().names());
        state
            .measure(&sets(group)?, earlier.map(sets).transpose()?.as_deref(), run.monitor)
            .map_err(|error| Error::named(error, names[0], names[1]))
    }

    /// Like [`measure`](Self::measure), for graphs.
    pub fn measure_graphs(
        &self,
        group: &[Graph],
        earlier: Option<&[Graph]>,
        run: Run<'_>,
    ) -> Result<Tally> {
        let Some((_, state)) = self.pending() else { return Ok(Tally::default()) };
        Ok(state.measure(group, earlier, run.monitor)?)
    }

    /// Ends the current pass with the tallies of all pairs, in any order.
    pub fn advance(&mut self, tallies: impl IntoIterator<Item = Tally>) {
        let pending = self.parts.iter_mut().find_map(|part| match part {
            Part::Paper(state) if state.fitted().is_none() => Some(state),
            _ => None,
        });
        if let Some(state) = pending {
            state.advance(tallies);
        }
    }

    /// The fit, once no pass is left.
    pub fn fit(&self) -> Option<Fit> {
        let kernels = self.parts.iter().map(|part| match part {
            Part::Fitted(kernel) => Some(Fitted::clone(kernel)),
            Part::Paper(state) => state.fitted().cloned().map(Fitted::Cdk),
        });
        Some(Fit {
            options: self.options.clone(),
            extractor_version: setkern_features::EXTRACTOR_VERSION,
            descriptor: self.descriptor.clone(),
            kernels: kernels.collect::<Option<_>>()?,
        })
    }
}
