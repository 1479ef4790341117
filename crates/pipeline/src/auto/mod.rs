//! `auto`: picking the parts of a kernel from a look at the items, and never at their labels.

mod parts;
mod survey;

use setkern_features::Features;

use crate::error::{Error, Result};
use crate::items::Description;
use crate::options::is_learning;
use crate::{Corpus, KernelKind, Options, SvmLoss};
use survey::Survey;

/// Up to this many items, an exact matrix takes about as long as fitting `rank`.
const EXACT_UP_TO: usize = 40;
/// With more training items than this, the parts' matrices take too long and too much memory.
const MATRIX_UP_TO: usize = 5000;
const LANDMARKS: usize = 2048;
const RANK: usize = 128;

impl Corpus {
    /// `options`, with the parts that `auto` picks for these items, unless they have parts already
    /// or `auto` is not set. Each part's weight is the one that holds without labels.
    ///
    /// `features` and `kernel` narrow the choice, and other options go to each part that reads them.
    ///
    /// ```
    /// use setkern_io::{Items, Picture};
    /// use setkern_pipeline::{Corpus, Options};
    ///
    /// let waves = |p: u16| (128.0 + 99.0 * f32::from(p % 32 * (p / 32) / 4).sin()) as u8;
    /// let grey = Picture::grey(32, 32, (0..1024).map(waves).collect())?;
    /// let corpus = Corpus::new(Items::from_pictures(vec![grey]));
    /// let options = corpus.planned(&Options::default().with("auto", "true")?)?;
    /// assert_eq!(options.part_names(), ["cdk(sift)", "sum(dense-sift)", "nested(dense-sift)"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn planned(&self, options: &Options) -> Result<Options> {
        self.planned_for(options, self.len())
    }

    /// [`planned`](Self::planned), where a learner trains on only `trained` of the items.
    #[doc(hidden)]
    pub fn planned_for(&self, options: &Options, trained: usize) -> Result<Options> {
        if !options.is_auto() {
            return Ok(options.clone());
        }
        let asks_for = |features| options.features == Some(features);
        let has_network = options.parts.iter().any(|part| part.features == Some(Features::Network));
        let adds_network =
            (options.network.is_some() || asks_for(Features::Network)) && !has_network;
        if adds_network && !self.items().are_pictures() {
            let kind = self.items().kind();
            return Err(Error::Options(format!("a network describes pictures, not {kind}")));
        }
        let mut whole = Vec::from_iter(adds_network.then_some(Features::Network));
        let mut planned = options.clone();
        let mut landmarks = options.landmarks;
        if options.parts.is_empty() {
            let has_vectors = asks_for(Features::Vectors) || self.has(&Description::Vectors);
            whole.extend(has_vectors.then_some(Features::Vectors));
            planned = planned.retaining(stays_on_top);
            let survey = Survey::of(self);
            let size = Size::of(options, survey, trained, self.len());
            landmarks = size.landmarks;
            if !options.features.is_some_and(Features::is_whole) {
                planned.parts = match self.picked(options, survey, size) {
                    // Landmarks that nobody asked for give way to the options that were given.
                    Err(_) if options.landmarks.is_none() => {
                        self.picked(options, survey, Size { landmarks: None, ..size })
                    }
                    picked => picked,
                }?;
            }
        }
        if let Some(first) = planned.parts.first() {
            landmarks = first.landmarks.filter(|_| planned.is_embedded());
        }

        // Vectors of whole items count as much as all other parts together.
        let others: f64 = planned.parts.iter().map(Options::weight).sum();
        let weight = (others > 0.0).then(|| others / whole.len() as f64);
        for features in whole {
            let part = Options {
                features: Some(features),
                kernel: Some(KernelKind::Sum),
                weight,
                landmarks,
                ..Options::default()
            };
            planned.parts.push(self.given_to(options, part));
        }
        Ok(planned)
    }

    /// `part`, with those of the `given` options that it reads.
    fn given_to(&self, given: &Options, part: Options) -> Options {
        let known = self.with_features(&part);
        let is_planned = |name: &str| ["features", "kernel", "rank", "landmarks"].contains(&name);
        let passes = |name: &str| !stays_on_top(name) && !is_planned(name) && known.reads(name);
        Options { parts: Vec::new(), combine: None, weight: None, ..given.clone() }
            .retaining(passes)
            .or(&part)
    }

    fn picked(&self, given: &Options, survey: Survey, size: Size) -> Result<Vec<Options>> {
        let candidates = parts::candidates(survey, size.landmarks.is_some())?;
        let is_asked_for = |(part, suits): &(Options, bool)| {
            let features = given.features.zip(part.features).map(|(given, own)| given == own);
            features.unwrap_or(*suits)
                && given.kernel.is_none_or(|kernel| part.kernel == Some(kernel))
        };
        let mut picked =
            Vec::from_iter(candidates.into_iter().filter(is_asked_for).map(|entry| entry.0));
        if picked.is_empty() {
            picked.push(Options { kernel: given.kernel, ..Options::default() });
        }
        let complete = |part: Options| {
            let part = self
                .given_to(given, Options { features: part.features.or(given.features), ..part });
            // Whitening leaves only 32 directions.
            let rank = size.rank.map(|rank| if part.whitens() { rank.min(32) } else { rank });
            let quick = Options { rank, landmarks: size.landmarks, ..part.clone() };
            match self.resolve(&quick) {
                Err(cause) if size.landmarks.is_some() => Err(cause),
                Err(_) => Ok(part),
                Ok(_) => Ok(quick),
            }
        };
        let mut parts = Vec::new();
        for part in picked {
            let part = complete(part)?;
            parts.extend((!parts.contains(&part)).then_some(part));
        }
        if given.rank > Some(0) && parts.iter().all(|part| part.rank.is_none()) {
            // This names what `rank` needs.
            self.resolve(&Options { rank: given.rank, ..parts[0].clone() })?;
        }
        Ok(parts)
    }
}

/// Whether an option remains one of the whole kernel, where a flag can override a written plan.
fn stays_on_top(name: &str) -> bool {
    is_learning(name)
        || ["auto", "seed", "network", "network_digest", "centre_items"].contains(&name)
}

/// The approximations, for the parts that allow them.
#[derive(Debug, Clone, Copy)]
struct Size {
    landmarks: Option<usize>,
    rank: Option<usize>,
}

impl Size {
    fn of(given: &Options, survey: Survey, trained: usize, items: usize) -> Self {
        let has_points = !matches!(survey, Survey::Graphs(_) | Survey::Molecules);
        let needs_matrix = given.repair.is_some() || given.loss == Some(SvmLoss::Squared);
        let landmarks =
            (has_points && trained > MATRIX_UP_TO && !needs_matrix).then_some(LANDMARKS);
        let rank = (has_points && items > EXACT_UP_TO).then_some(RANK);
        Self {
            landmarks: given.landmarks.or(landmarks).filter(|&count| count > 0),
            rank: given.rank.or(rank).filter(|&directions| directions > 0),
        }
    }
}
