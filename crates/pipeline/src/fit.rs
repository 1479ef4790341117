//! A kernel fitted to items.

use serde::{Deserialize, Serialize};
use setkern_features::EXTRACTOR_VERSION;

use crate::error::{Error, Result};
use crate::items::{Kind, Set};
use crate::part::FittedPart;
use crate::stored::StoredFit;
use crate::{Corpus, DistributedFit, Options, Run};

/// A kernel fitted to unlabelled items, with every option resolved. It compares any two items,
/// whatever else is in the batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredFit", into = "StoredFit")]
pub struct Fit {
    pub(crate) options: Options,
    pub(crate) extractor_version: u32,
    /// One for each part of the options.
    pub(crate) parts: Vec<FittedPart>,
    /// The descriptor that the fitted keypoint file named.
    pub(crate) descriptor: Option<String>,
}

impl Fit {
    /// Resolves `options` and fits their kernel to `corpus`, or takes that fit from the checkpoint.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.resolve(options)?;
        let compute = || {
            // The matrix that follows needs all features, so a sample should share them.
            corpus.extract(&options, run)?;
            let has_passes = |part: &Options| part.method().in_passes.is_some();
            if let Some(checkpoint) = run.checkpoint
                && options.components().iter().any(has_passes)
            {
                return DistributedFit::new(&options, corpus, run)?.finish(corpus, checkpoint, run);
            }
            let parts = options.components().iter().map(|part| FittedPart::new(part, corpus, run));
            Ok(Self {
                options: options.clone(),
                extractor_version: EXTRACTOR_VERSION,
                parts: parts.collect::<Result<_>>()?,
                descriptor: corpus.items().features().map(str::to_owned),
            })
        };
        match run.checkpoint.filter(|_| options.learns_from_sets()) {
            Some(checkpoint) => Self::kept_in(checkpoint, &options, corpus, compute),
            None => compute(),
        }
    }

    /// The resolved options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn part(&self, part: usize) -> &Options {
        &self.options.components()[part]
    }

    /// Refuses keypoints whose file names another descriptor than the kernel was set up for.
    pub(crate) fn check_descriptor(&self, part: &Options, corpus: &Corpus) -> Result<()> {
        let own = part.features.map(|features| features.name()).or(self.descriptor.as_deref());
        match own.zip(corpus.items().features()) {
            Some((own, theirs)) if own != theirs && part.kind() == Kind::Points => {
                Err(Error::Mismatch(format!(
                    "these keypoints have {theirs} descriptors, but the kernel was set up for {own}; extract them with --features {own}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The items as one part compares them.
    pub(crate) fn sets(&self, part: usize, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Set>> {
        self.check_descriptor(self.part(part), corpus)?;
        self.parts[part].sets(self.part(part), corpus, run)
    }
}
