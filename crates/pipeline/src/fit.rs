//! A kernel fitted to items.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setkern_features::EXTRACTOR_VERSION;

use crate::error::{Error, Result};
use crate::items::Set;
use crate::methods::Comparer;
use crate::stored::StoredFit;
use crate::{Corpus, Options, Run, memory};

/// A kernel fitted to unlabelled items, with every option resolved. It compares any two items,
/// whatever else is in the batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredFit", into = "StoredFit")]
pub struct Fit {
    pub(crate) options: Options,
    pub(crate) extractor_version: u32,
    /// One for each part of the options.
    pub(crate) kernels: Vec<Arc<dyn Comparer>>,
    /// The descriptor that the fitted keypoint file named.
    pub(crate) descriptor: Option<String>,
}

/// Fits one resolved part, to all items or to the sample that it asks for.
pub(crate) fn fit_part(part: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Arc<dyn Comparer>> {
    let learner = part.learner()?;
    let sample = learner.sample_size.map(|size| corpus.sample(size, part.seed.unwrap_or_default()));
    let sample = sample.transpose()?;
    let names = sample.as_ref().unwrap_or(corpus).items().names();
    let sets = match &sample {
        Some(sample) => {
            run.monitor.start("features of a sample", sample.len() as u64);
            sample.describe(part.description()?, &Vec::from_iter(0..sample.len()), run)?
        }
        None => corpus.sets(part, run)?,
    };
    memory::check_sets(part, &sets, names)?;
    (learner.fit)(&sets, run.monitor).map_err(Error::within(names))
}

impl Fit {
    /// Resolves `options` and fits their kernel to `corpus`, or takes that fit from the checkpoint.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.resolve(options)?;
        let compute = || {
            let kernels = options.components().iter().map(|part| fit_part(part, corpus, run));
            Ok(Self {
                options: options.clone(),
                extractor_version: EXTRACTOR_VERSION,
                kernels: kernels.collect::<Result<_>>()?,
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

    /// A part's kernel, if it is a `K`.
    pub(crate) fn kernel<K: Any>(&self, part: usize) -> Option<&K> {
        (&*self.kernels[part] as &dyn Any).downcast_ref()
    }

    /// Refuses keypoints whose file names another descriptor than the kernel was set up for.
    pub(crate) fn check_descriptor(&self, part: &Options, corpus: &Corpus) -> Result<()> {
        let own = part.features.map(|features| features.name()).or(self.descriptor.as_deref());
        match own.zip(corpus.items().features()) {
            Some((own, theirs)) if own != theirs => Err(Error::Mismatch(format!(
                "these keypoints have {theirs} descriptors, but the kernel was set up for {own}; extract them with --features {own}"
            ))),
            _ => Ok(()),
        }
    }

    /// The items as one part compares them.
    pub(crate) fn sets(&self, part: usize, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Set>> {
        self.check_descriptor(self.part(part), corpus)?;
        self.kernels[part].sets(self.part(part), corpus, run)
    }
}
