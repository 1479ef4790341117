//! Items, with the features that have been extracted from them.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use setkern_features::Features;
use setkern_geometry::Constellation;
use setkern_io::{Archive, Digest, Items, listed};
use setkern_kernels::Graph;
use sha2::{Digest as _, Sha256};

use super::{Description, Kind, Set, Typed, typed};
use crate::error::Result;
use crate::{KernelKind, Options, Run, stored};

/// With more items than this, a few are described first to see whether all will fit in memory.
const PROBE_ABOVE: usize = 2000;
const PROBE: usize = 32;

#[derive(Debug, Clone)]
struct Extracted {
    description: Description,
    sets: Vec<Set>,
    seconds: f64,
}

/// Items that remember their features, so that each kind is extracted once.
#[derive(Debug)]
pub struct Corpus {
    items: Items,
    /// Graphs that came with their adjacency, for which `items` are only placeholders.
    graphs: Option<Vec<Set>>,
    extracted: Mutex<Vec<Extracted>>,
    digest: OnceLock<Digest>,
}

fn pick(sets: &[Set], indices: &[usize]) -> Vec<Set> {
    indices.iter().map(|&index| sets[index].clone()).collect()
}

impl Corpus {
    /// Takes over the items. Nothing is read yet.
    pub fn new(items: Items) -> Self {
        Self { items, graphs: None, extracted: Mutex::default(), digest: OnceLock::new() }
    }

    /// Graphs whose adjacency is given in place of a partition. The options of features and of the
    /// partition have no effect on them, and their [`items`](Self::items) hold only their names.
    pub fn of_graphs(graphs: Vec<Graph>) -> Self {
        let items = Items::from_sets(vec![Constellation::empty(0); graphs.len()]);
        let graphs = graphs.into_iter().map(|graph| Set::Graph(Arc::new(graph)));
        Self { graphs: Some(graphs.collect()), ..Self::new(items) }
    }

    /// One item of a corpus [of graphs](Self::of_graphs).
    #[doc(hidden)]
    pub fn graph(&self, index: usize) -> Option<Arc<Graph>> {
        Typed::of(self.graphs.as_ref()?.get(index)?)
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
        let options = self.with_features(options);
        let options = Options { features: options.features.or(named), ..options };
        let mut resolved = options.resolved(self.items.are_pictures())?;
        // Graphs that are taken for keypoints must stay so when they are resolved again.
        if Kind::of(self.items.kind()) != Kind::Points {
            resolved.features = resolved.features.or(options.features);
            for (part, given) in resolved.parts.iter_mut().zip(&options.parts) {
                part.features = given.features.or(options.features);
            }
        }
        Ok(resolved)
    }

    /// `options`, with the `features` that graphs or molecules select unless others are given.
    #[doc(hidden)]
    pub fn with_features(&self, options: &Options) -> Options {
        let features = options.features.or(Kind::of(self.items.kind()).features());
        Options { features, ..options.clone() }
    }

    /// The descriptor that the items' file names, if it is one of setkern's.
    pub fn features(&self) -> Option<Features> {
        Options::default()
            .with("features", self.items.features()?)
            .ok()?
            .features
            .filter(|features| Features::ALL.contains(features))
    }

    /// Some of the items, sharing the features extracted so far.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let mut selected = Self::new(self.items.select(indices)?);
        selected.graphs = self.graphs.as_ref().map(|graphs| pick(graphs, indices));
        let narrow = |all: &Extracted| Extracted { sets: pick(&all.sets, indices), ..*all };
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
        let digest = if let Some(graphs) = &self.graphs {
            let mut archive = Archive::default();
            stored::pack(graphs, 0, &mut archive).map(|_| archive.digest())?
        } else {
            let scan = self.items.scan(|_| ControlFlow::Continue(()))?.all_good()?;
            let hash =
                scan.digests.iter().fold(Sha256::new(), |hash, item| hash.chain_update(item.0));
            Digest(hash.finalize().into())
        };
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
        let Options { features, max_points, upright, .. } = *options;
        let options = Options { features, max_points, upright, ..Options::default() };
        let description = options.resolved(self.items.are_pictures())?.description()?;
        Ok(typed(&self.extracted(description, run)?.sets)?)
    }

    /// The items as a resolved part describes them.
    pub(crate) fn sets(&self, part: &Options, run: Run<'_>) -> Result<Vec<Set>> {
        Ok(self.extracted(part.description()?, run)?.sets)
    }

    /// Whether it holds these sets already.
    pub(crate) fn has(&self, description: Description) -> bool {
        self.cache().iter().any(|known| known.description == description)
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
            let probe = Vec::from_iter((0..PROBE).map(|k| k * self.len() / PROBE));
            let bytes: u64 =
                self.describe(description, &probe, Run::default())?.iter().map(Set::bytes).sum();
            let what = format!("holding the features of {} items", self.len());
            let advice = "use --landmarks, --max-points or --limit";
            run.require(bytes / PROBE as u64 * self.len() as u64, what, advice)?;
        }
        let start = Instant::now();
        run.monitor.start("features", self.len() as u64);
        let sets = self.describe(description, &Vec::from_iter(0..self.len()), run)?;
        self.warn_of_empty(&Vec::from_iter(sets.iter().map(Set::len)), run);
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
    ) -> Result<Vec<Set>> {
        let cached = self.cached(description).map(|known| known.sets);
        if let Some(known) = self.graphs.as_ref().or(cached.as_ref()) {
            return Ok(pick(known, indices));
        }
        let one =
            |&index: &usize| run.advance(1).and_then(|()| description.apply(&self.items, index));
        indices.par_iter().with_max_len(8).map(one).collect()
    }

    /// Warns of the items whose size is 0.
    pub(crate) fn warn_of_empty(&self, sizes: &[usize], run: Run<'_>) {
        let named = self.items.names().iter().zip(sizes);
        let empty = Vec::from_iter(named.filter(|entry| *entry.1 == 0).map(|entry| entry.0));
        if !empty.is_empty() && self.graphs.is_none() {
            let share = format!("{} of {} items", empty.len(), self.len());
            let names = listed(&empty);
            let what = match Kind::of(self.items.kind()) {
                Kind::Points => "keypoints",
                Kind::Graphs => "nodes",
                Kind::Molecules => "atoms",
            };
            run.monitor.warn(&format!("no {what} in {share}, kept as empty sets: {names}"));
        }
    }
}
