//! `auto`: picking the parts of a kernel from a look at the items, and never at their labels.

mod parts;
mod survey;

use setkern_features::Features;

use crate::error::{Error, Result};
use crate::options::is_learning;
use crate::{Corpus, Options};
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
    /// let noise = Picture::grey(32, 32, (0..1024u32).map(|p| (p * p % 251) as u8).collect())?;
    /// let corpus = Corpus::new(Items::from_pictures(vec![noise]));
    /// let options = corpus.planned(&Options::default().with("auto", "true")?)?;
    /// assert_eq!(options.part_names(), ["cdk(sift)", "sum(dense-sift)", "nested(dense-sift)"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn planned(&self, options: &Options) -> Result<Options> {
        self.planned_for(options, self.len(), self.len())
    }

    /// [`planned`](Self::planned), where a learner trains on `trained` of `items` items.
    #[doc(hidden)]
    pub fn planned_for(&self, options: &Options, trained: usize, items: usize) -> Result<Options> {
        if !options.is_auto() {
            return Ok(options.clone());
        }
        let has =
            |parts: &[Options], features| parts.iter().any(|part| part.features == Some(features));
        let wants_network =
            options.network.is_some() || options.features == Some(Features::Network);
        let adds_network = wants_network && !has(&options.parts, Features::Network);
        if adds_network && !self.items().are_pictures() {
            let kind = self.items().kind();
            return Err(Error::Options(format!("a network describes pictures, not {kind}")));
        }
        let mut whole = Vec::from_iter(adds_network.then_some(Features::Network));
        let mut planned = options.clone();
        let mut size = Size { landmarks: None, rank: None };
        if options.parts.is_empty() {
            let has_vectors =
                options.features == Some(Features::Vectors) || self.vectors().is_some();
            whole.extend(has_vectors.then_some(Features::Vectors));
            let survey = Survey::of(self);
            size = Size::of(options, survey, trained, items);
            planned = options
                .clone()
                .retaining(|name| is_learning(name) || name == "auto" || name == "seed");
            if !options.features.is_some_and(Features::is_whole) {
                planned.parts = self.picked(options, survey, size)?;
            }
        } else if options.parts.iter().all(|part| part.is_embedded()) {
            size.landmarks = options.parts[0].landmarks;
        }

        // Vectors of whole items count as much as all other parts together.
        let others: f64 = planned.parts.iter().map(|part| part.weight.unwrap_or(1.0)).sum();
        let weight = (others > 0.0).then(|| others / whole.len() as f64);
        for features in whole {
            let part = Options {
                features: Some(features),
                weight,
                landmarks: size.landmarks,
                ..Options::default()
            };
            let given = |name: &str| {
                name.starts_with("network") && part.reads(name)
                    || others == 0.0 && is_passed(name) && part.reads(name)
            };
            planned
                .parts
                .push(Options { parts: Vec::new(), ..options.clone() }.retaining(given).or(&part));
        }
        if adds_network {
            (planned.network, planned.network_digest) = (None, None);
        }
        Ok(planned)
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
            let part = Options { features: part.features.or(given.features), ..part };
            let known = self.with_features(&part);
            let part =
                given.clone().retaining(|name| is_passed(name) && known.reads(name)).or(&part);
            // Whitening leaves only 32 directions.
            let rank = size.rank.map(|rank| if part.whitens() { rank.min(32) } else { rank });
            let quick = Options { rank, landmarks: size.landmarks, ..part.clone() };
            match self.resolve(&quick) {
                Err(cause) if given.landmarks > Some(0) => Err(cause),
                Err(_) => Ok(part),
                Ok(_) => Ok(quick),
            }
        };
        let mut parts = Vec::new();
        for part in picked {
            let part = complete(part)?;
            parts.extend((!parts.contains(&part)).then_some(part));
        }
        Ok(parts)
    }
}

/// Whether an option that is given beside `auto` goes to the parts as it is.
fn is_passed(name: &str) -> bool {
    let own = ["auto", "features", "kernel", "rank", "landmarks", "seed", "combine", "weight"];
    !own.contains(&name) && !is_learning(name)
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
        let needs_matrix = given.repair.is_some() || given.loss == Some(crate::SvmLoss::Squared);
        let landmarks =
            (has_points && trained > MATRIX_UP_TO && !needs_matrix).then_some(LANDMARKS);
        let rank = (has_points && items > EXACT_UP_TO).then_some(RANK);
        Self {
            landmarks: given.landmarks.or(landmarks).filter(|&count| count > 0),
            rank: given.rank.or(rank).filter(|&directions| directions > 0),
        }
    }
}
