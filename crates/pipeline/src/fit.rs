//! A kernel fitted to items.

use serde::{Deserialize, Serialize};
use setkern_features::{EXTRACTOR_VERSION, Features};

use crate::error::{Error, Result};
use crate::items::{Kind, Set};
use crate::part::FittedPart;
use crate::stored::StoredFit;
use crate::{Corpus, DistributedFit, Options, Run};

/// A kernel fitted to unlabelled items, with every option resolved. It compares any two items,
/// whatever else is in the batch.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_io::Items;
/// use setkern_pipeline::{Corpus, Fit, Options, Run};
///
/// // Red, green and blue points in a row, in some order.
/// let row = |order: [usize; 3]| {
///     let points = (0..3).map(|i| Keypoint::new(f64::from(i), 0.0)).collect();
///     let colours = order.iter().flat_map(|&c| (0..3).map(move |k| f32::from(k == c))).collect();
///     Constellation::new(points, colours, 3)
/// };
/// let known = Corpus::new(Items::from_sets(vec![row([0, 1, 2])?, row([1, 0, 2])?]));
/// let new = Corpus::new(Items::from_sets(vec![row([1, 0, 2])?]));
///
/// let fit = Fit::new(&Options::default().with("kernel", "cdk")?, &known, Run::default())?;
/// let gram = fit.gram_against(&new, &known, Run::default())?;
/// assert!(gram[(0, 0)] < 0.5 && gram[(0, 1)] > 0.999);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses options that do not suit the items, an item that cannot be read or compared, and work
/// that is foreseen not to fit in memory. A [`Run`] may also cancel it.
///
/// # Cost
/// A matrix compares each row's item with each column's, at the kernel's cost for a pair, and takes
/// 8 bytes an entry.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredFit", into = "StoredFit")]
pub struct Fit {
    pub(crate) options: Options,
    pub(crate) extractor_version: u32,
    /// One for each part of the options.
    pub(crate) parts: Vec<FittedPart>,
    /// The descriptor that the fitted keypoint file named.
    pub(crate) descriptor: Option<String>,
    /// Whether the fitted keypoints came from text of a known format, and so were in Lowe's order.
    pub(crate) lowe_order: bool,
}

impl Fit {
    /// Resolves `options` and fits their kernel to `corpus`, or takes that fit from the checkpoint.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.pin(options, run)?;
        let uncentred = || {
            // The matrix that follows needs all features, so a sample should share them.
            corpus.extract_resolved(&options, run)?;
            let has_passes = |part: &Options| part.method().in_passes.is_some();
            if let Some(checkpoint) = run.checkpoint
                && options.components().iter().any(has_passes)
            {
                return DistributedFit::start(&options, corpus, run)?
                    .finish(corpus, checkpoint, run);
            }
            let parts = options.components().iter().map(|part| FittedPart::new(part, corpus, run));
            Ok(Self {
                options: options.clone(),
                extractor_version: EXTRACTOR_VERSION,
                parts: parts.collect::<Result<_>>()?,
                descriptor: corpus.items().features().map(str::to_owned),
                lowe_order: corpus.items().format().is_some(),
            })
        };
        let compute = || uncentred()?.centred_on(corpus, run);
        match run.checkpoint.filter(|_| options.learns_from_sets()) {
            Some(checkpoint) => Self::kept_in(checkpoint, &options, corpus, compute),
            None => compute(),
        }
    }

    /// The resolved options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The same fit, which looks for its network under another name or in another folder. The
    /// weights must still be those that it was made with.
    pub fn with_network(mut self, name: &str) -> Result<Self> {
        let parts = self.options.components_mut().iter_mut();
        let mut parts = Vec::from_iter(parts.filter(|part| part.reads("network")));
        if parts.is_empty() {
            return Err(Error::options("this kernel uses no network"));
        }
        parts.iter_mut().for_each(|part| part.network = Some(name.to_owned()));
        Ok(self)
    }

    /// The plain sum of this fit's parts, each times its weight. Those with weight 0 are left out.
    #[doc(hidden)]
    pub fn with_weights(&self, weights: &[f64]) -> Result<Self> {
        let mut options = Options { auto: None, ..self.options.clone() };
        let mut own = Vec::new();
        let mut parts = Vec::new();
        for ((part, fitted), &weight) in self.options.parts.iter().zip(&self.parts).zip(weights) {
            if weight > 0.0 {
                own.push(Options { weight: Some(weight), ..part.clone() });
                parts.push(fitted.clone());
            }
        }
        if parts.is_empty() {
            return Err(Error::options("no part has a weight above 0"));
        }
        options.parts = own;
        Ok(Self { options, parts, ..self.clone() })
    }

    pub(crate) fn part(&self, part: usize) -> &Options {
        &self.options.components()[part]
    }

    /// Refuses keypoints whose file names another descriptor than the kernel was set up for, and
    /// a network with other weights.
    pub(crate) fn check_descriptor(
        &self,
        part: &Options,
        corpus: &Corpus,
        run: Run<'_>,
    ) -> Result<()> {
        if part.features == Some(Features::Vectors) {
            return Ok(());
        }
        corpus.network(part, run)?;
        let own = part.descriptor_name().or(self.descriptor.clone());
        // A network's name may come without its digest.
        let agree = |a: &str, b: &str| a.split(':').zip(b.split(':')).all(|(a, b)| a == b);
        match own.zip(corpus.items().features()) {
            Some((own, theirs)) if !agree(&own, theirs) && part.kind() == Kind::Points => {
                let (features, digest) = own.split_once(':').unwrap_or((&own, ""));
                let network = if digest.is_empty() { "" } else { " and the same --network" };
                Err(Error::Mismatch(format!(
                    "these keypoints have {theirs} descriptors, but the kernel was set up for {own}; extract them with --features {features}{network}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The items as one part compares them.
    pub(crate) fn sets(&self, part: usize, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Set>> {
        let corpus = self.in_fitted_order(corpus, run);
        self.check_descriptor(self.part(part), corpus, run)?;
        if part == 0 && self.parts.len() > 1 {
            self.options
                .parts
                .iter()
                .try_for_each(|part| self.check_descriptor(part, corpus, run))?;
            // One pass over the items serves all parts.
            corpus.extract_resolved(&self.options, run)?;
        }
        self.parts[part].sets(self.part(part), corpus, run)
    }
}
