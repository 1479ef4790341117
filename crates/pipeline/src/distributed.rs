//! Fitting whose passes over all pairs of items are shared among workers.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setkern_features::EXTRACTOR_VERSION;
use setkern_kernels::{Normalising, Tally};

use crate::error::{Error, Result};
use crate::fit::fit_part;
use crate::items::{Points, typed};
use crate::methods::Comparer;
use crate::stored::StoredFit;
use crate::{Corpus, Fit, Options, Run};

/// A [`Fit`] in the making, which can be sent to workers.
///
/// Only `cdk-paper` has passes to share: [`Normalising`] says how to run them. Any other kernel is
/// fitted at once. The fit equals that of [`Fit::new`], however the items are grouped.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DistributedFit {
    options: Options,
    parts: Vec<Progress>,
    descriptor: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Progress {
    Fitted(Value),
    Paper(Normalising),
}

impl DistributedFit {
    /// Does what cannot be shared. Features are extracted only for a kernel that clusters them or
    /// that iterates `cdk` to a tolerance.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.resolve(options)?;
        let nothing = corpus.select(&[])?;
        let start = |part: &Options| {
            let Some(kernel) = part.method().in_passes else {
                let corpus = if part.learns_from_sets() { corpus } else { &nothing };
                return Ok(Progress::Fitted(fit_part(part, corpus, run)?.stored()));
            };
            let corpus = if part.words().is_some() { corpus } else { &nothing };
            let state = Normalising::new(
                &kernel(part)?,
                &typed::<Points>(&corpus.sets(part, run)?)?,
                run.monitor,
            );
            state.map(Progress::Paper).map_err(Error::within(corpus.items().names()))
        };
        let parts = options.components().iter().map(start).collect::<Result<_>>()?;
        Ok(Self { options, parts, descriptor: corpus.items().features().map(str::to_owned) })
    }

    /// The first part that has a pass left.
    fn pending(&self) -> Option<(usize, &Normalising)> {
        self.parts.iter().enumerate().find_map(|(part, progress)| match progress {
            Progress::Paper(state) if state.fitted().is_none() => Some((part, state)),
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
        let sets = |corpus: &Corpus| -> Result<Vec<Points>> {
            Ok(typed(&corpus.sets(&self.options.components()[part], run)?)?)
        };
        let names = [group, earlier.unwrap_or(group)].map(|corpus| corpus.items().names());
        state
            .measure(&sets(group)?, earlier.map(sets).transpose()?.as_deref(), run.monitor)
            .map_err(Error::between(names))
    }

    /// Ends the current pass with the tallies of all pairs, in any order.
    pub fn advance(&mut self, tallies: impl IntoIterator<Item = Tally>) {
        let pending = self.pending().map(|(part, _)| part);
        if let Some(Progress::Paper(state)) = pending.map(|part| &mut self.parts[part]) {
            state.advance(tallies);
        }
    }

    /// The fit, once no pass is left.
    pub fn fit(&self) -> Option<Fit> {
        let kernels = self.parts.iter().map(|progress| match progress {
            Progress::Fitted(kernel) => Some(kernel.clone()),
            Progress::Paper(state) => state.fitted().map(Comparer::stored),
        });
        let stored = StoredFit {
            options: self.options.clone(),
            extractor_version: EXTRACTOR_VERSION,
            kernels: kernels.collect::<Option<_>>()?,
            descriptor: self.descriptor.clone(),
        };
        stored.try_into().ok()
    }
}
