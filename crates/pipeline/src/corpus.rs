//! Items, with the features that have been extracted from them.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use setkern_features::Features;
use setkern_geometry::Constellation;
use setkern_io::{Digest, Items, listed};
use sha2::{Digest as _, Sha256};

use crate::error::Result;
use crate::sets::{Description, Sets, colours_of, points_of};
use crate::{KernelKind, Options, Run, estimate};

/// With more items than this, a few are described first to see whether all will fit in memory.
const PROBE_ABOVE: usize = 2000;
const PROBE: usize = 32;

#[derive(Debug, Clone)]
struct Extracted {
    description: Description,
    sets: Sets,
    seconds: f64,
}

/// Items that remember their features, so that each kind is extracted once.
#[derive(Debug)]
pub struct Corpus {
    items: Items,
    extracted: Mutex<Vec<Extracted>>,
    digest: OnceLock<Digest>,
}

impl Corpus {
    /// Takes over the items. Nothing is read yet.
    pub fn new(items: Items) -> Self {
        Self { items, extracted: Mutex::default(), digest: OnceLock::new() }
    }

    /// The items.
    pub fn items(&self) -> &Items {
        &self.items
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// `options`, [resolved](Options::resolved) for these items. Keypoints whose file names their
    /// descriptor get its defaults, as their pictures would.
    pub fn resolve(&self, options: &Options) -> Result<Options> {
        // `nested` on colour counts pixels, and on colour points counts words.
        let is_nested = |part: &Options| part.kernel.or(options.kernel) == Some(KernelKind::Nested);
        let named = self.features().filter(|_| !options.components().iter().any(is_nested));
        Options { features: options.features.or(named), ..options.clone() }
            .resolved(self.items.are_pictures())
    }

    /// The descriptor that the items' file names, if it is one of setkern's.
    pub fn features(&self) -> Option<Features> {
        Options::default().with("features", self.items.features()?).ok()?.features
    }

    /// Some of the items, sharing the features extracted so far.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let selected = Self::new(self.items.select(indices)?);
        let narrow = |all: &Extracted| Extracted { sets: all.sets.select(indices), ..*all };
        *selected.cache() = self.cache().iter().map(narrow).collect();
        Ok(selected)
    }

    /// A seeded random sample of at most `size` items, in their order.
    pub fn sample(&self, size: usize, seed: u64) -> Result<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut indices =
            rand::seq::index::sample(rng, self.len(), size.min(self.len())).into_vec();
        indices.sort_unstable();
        self.select(&indices)
    }

    /// A fingerprint of the items' contents, in order. The first call reads them all.
    pub fn digest(&self) -> Result<Digest> {
        if let Some(digest) = self.digest.get() {
            return Ok(*digest);
        }
        let scan = self.items.scan(|_| ControlFlow::Continue(()))?.all_good()?;
        let digest = Digest(
            scan.digests
                .iter()
                .fold(Sha256::new(), |hash, item| hash.chain_update(item.0))
                .finalize()
                .into(),
        );
        Ok(*self.digest.get_or_init(|| digest))
    }

    /// Extracts what `options` need unless it is there already, and returns the seconds that took
    /// the first time. Kernels on landmarks stream their features, so nothing is kept for them.
    pub fn extract(&self, options: &Options, run: Run<'_>) -> Result<f64> {
        let options = self.resolve(options)?;
        let exact = options.components().iter().filter(|part| !part.is_embedded());
        exact.map(|part| Ok(self.extracted(part.description()?, run)?.seconds)).sum()
    }

    /// The items as constellations with raw descriptors.
    pub fn constellations(
        &self,
        options: &Options,
        run: Run<'_>,
    ) -> Result<Vec<Arc<Constellation>>> {
        let (features, max_points, upright) =
            (options.features, options.max_points, options.upright);
        let options = Options { features, max_points, upright, ..Options::default() }
            .resolved(self.items.are_pictures())?;
        Ok(self.sets(&options, run)?.points()?.to_vec())
    }

    pub(crate) fn sets(&self, part: &Options, run: Run<'_>) -> Result<Sets> {
        Ok(self.extracted(part.description()?, run)?.sets)
    }

    fn cache(&self) -> MutexGuard<'_, Vec<Extracted>> {
        self.extracted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cached(&self, description: Description) -> Option<Extracted> {
        self.cache().iter().find(|known| known.description == description).cloned()
    }

    fn extracted(&self, description: Description, run: Run<'_>) -> Result<Extracted> {
        if let Some(known) = self.cached(description) {
            return Ok(known);
        }
        if self.len() > PROBE_ABOVE {
            let probe: Vec<usize> = (0..PROBE).map(|k| k * self.len() / PROBE).collect();
            let needed = self.describe(description, &probe, Run::default())?.bytes() / PROBE as u64
                * self.len() as u64;
            estimate::require(
                needed,
                format!("holding the features of {} items", self.len()),
                "use --landmarks, --max-points or --limit",
            )?;
        }
        let start = Instant::now();
        run.monitor.start("features", self.len() as u64);
        let sets = self.describe(description, &Vec::from_iter(0..self.len()), run)?;
        self.warn_of_empty(&sets.sizes(), run);
        let extracted = Extracted { description, sets, seconds: start.elapsed().as_secs_f64() };
        self.cache().push(extracted.clone());
        Ok(extracted)
    }

    /// The sets of some items, without keeping them.
    pub(crate) fn describe(
        &self,
        description: Description,
        indices: &[usize],
        run: Run<'_>,
    ) -> Result<Sets> {
        fn each<T: Send + Sync>(
            indices: &[usize],
            run: Run<'_>,
            make: impl Fn(usize) -> Result<T> + Sync,
        ) -> Result<Vec<Arc<T>>> {
            indices
                .par_iter()
                .with_max_len(8)
                .map(|&index| run.advance(1).and_then(|()| make(index)).map(Arc::new))
                .collect()
        }
        Ok(match (self.cached(description), description) {
            (Some(known), _) => known.sets.select(indices),
            (None, Description::Points { extractor, limit }) => {
                Sets::Points(each(indices, run, |i| points_of(&self.items, i, extractor, limit))?)
            }
            (None, Description::Colours { side }) => {
                Sets::Histograms(each(indices, run, |i| colours_of(&self.items, i, side))?)
            }
        })
    }

    pub(crate) fn warn_of_empty(&self, sizes: &[usize], run: Run<'_>) {
        let empty: Vec<&String> = self
            .items
            .names()
            .iter()
            .zip(sizes)
            .filter(|(_, size)| **size == 0)
            .map(|(name, _)| name)
            .collect();
        if !empty.is_empty() {
            run.monitor.warn(&format!(
                "no keypoints in {} of {} items, kept as empty sets: {}",
                empty.len(),
                self.len(),
                listed(&empty)
            ));
        }
    }
}
