//! Fitting whose passes over all pairs of items are shared among workers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setkern_features::EXTRACTOR_VERSION;
use setkern_kernels::{Normalising, Tally};

use crate::error::{Error, Result};
use crate::items::{Encoding, Points, encode, typed};
use crate::memory::Work;
use crate::part::FittedPart;
use crate::stored::{StoredFit, checkpoint, kept_tallies};
use crate::{Checkpoint, Corpus, Fit, Options, Run};

/// A [`Fit`] in the making, which can be sent to workers.
///
/// Only `cdk-paper` has passes to share: [`Normalising`] says how to run them. Any other kernel is
/// fitted at once, and so is a centred one. The fit equals that of [`Fit::new`], however the items
/// are grouped.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DistributedFit {
    options: Options,
    parts: Vec<Progress>,
    descriptor: Option<String>,
    #[serde(default)]
    lowe_order: bool,
    /// Of each part that has passes.
    #[serde(default)]
    encodings: Vec<Option<Arc<Encoding>>>,
    /// A fit that was made at once, in place of `parts`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    whole: Option<Fit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Progress {
    Fitted(Value),
    Paper(Normalising),
}

impl DistributedFit {
    /// Does what cannot be shared. Features are extracted only for a kernel that learns from
    /// them in another way.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.pin(options, run)?;
        if !options.components().iter().any(Options::is_centred) {
            return Self::start(&options, corpus, run);
        }
        let whole = Some(Fit::new(&options, corpus, run)?);
        Ok(Self {
            options,
            parts: Vec::new(),
            descriptor: None,
            lowe_order: false,
            encodings: Vec::new(),
            whole,
        })
    }

    /// For resolved options. The fit that it leads to has no centres yet.
    pub(crate) fn start(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let nothing = corpus.select(&[])?;
        let names = corpus.items().names();
        let start = |part: &Options| {
            let Some(kernel) = part.method().in_passes else {
                let corpus = if part.learns_from_sets() { corpus } else { &nothing };
                return Ok((Progress::Fitted(FittedPart::new(part, corpus, run)?.stored()), None));
            };
            let needs_sets = part.words().is_some() || part.is_encoded();
            let sets = if needs_sets { corpus } else { &nothing }.sets(part, run)?;
            let encoding = Encoding::fit(part, &sets).map_err(Error::within(names))?;
            let sets = encode(encoding.as_ref(), sets).map_err(Error::within(names))?;
            let state = Normalising::new(
                &kernel(&part.after_encoding()?)?,
                &typed::<Points>(&sets)?,
                run.monitor,
            );
            Ok((Progress::Paper(state.map_err(Error::within(names))?), encoding.map(Arc::new)))
        };
        let (parts, encodings) = options.components().iter().map(start).collect::<Result<_>>()?;
        let descriptor = corpus.items().features().map(str::to_owned);
        let lowe_order = corpus.items().format().is_some();
        Ok(Self { options: options.clone(), parts, descriptor, lowe_order, encodings, whole: None })
    }

    fn encoding(&self, part: usize) -> Option<Arc<Encoding>> {
        self.encodings.get(part).cloned().flatten()
    }

    fn sets(&self, part: usize, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Points>> {
        let options = &self.options.components()[part];
        let names = corpus.items().names();
        let sets = encode(self.encoding(part).as_deref(), corpus.sets(options, run)?);
        let sets = sets.map_err(Error::within(names))?;
        run.check_sets(options, Work::Compare, &sets, names)?;
        Ok(typed(&sets)?)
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
        let sets = |corpus: &Corpus| self.sets(part, corpus, run);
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

    /// Runs all passes here, and keeps their progress in `checkpoint`.
    pub(crate) fn finish(
        mut self,
        corpus: &Corpus,
        checkpoint: &Checkpoint,
        run: Run<'_>,
    ) -> Result<Fit> {
        let job = (self.options.essential(), corpus.digest()?.to_string());
        while let Some((part, state)) = self.pending() {
            let sets = self.sets(part, corpus, run)?;
            let key = checkpoint::key(&(&job, part, state));
            self.advance(kept_tallies(state, &sets, corpus.items().names(), checkpoint, key, run)?);
        }
        self.fit().ok_or_else(|| checkpoint.damaged())
    }

    /// The fit, once no pass is left.
    pub fn fit(&self) -> Option<Fit> {
        if self.whole.is_some() {
            return self.whole.clone();
        }
        let kernels = self.parts.iter().enumerate().map(|(part, progress)| match progress {
            Progress::Fitted(kernel) => Some(kernel.clone()),
            Progress::Paper(state) => state.fitted().map(|kernel| {
                let kernel = Arc::new(kernel.clone());
                FittedPart { encoding: self.encoding(part), kernel, centre: None }.stored()
            }),
        });
        let stored = StoredFit {
            options: self.options.clone(),
            extractor_version: EXTRACTOR_VERSION,
            kernels: kernels.collect::<Option<_>>()?,
            descriptor: self.descriptor.clone(),
            lowe_order: self.lowe_order,
            centres: Vec::new(),
        };
        stored.uncentred().ok()
    }
}
