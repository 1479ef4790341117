//! Items, with the features that have been extracted from them.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use setkern_features::Features;
use setkern_geometry::Constellation;
use setkern_io::{Archive, Digest, Items};
use setkern_kernels::Graph;
use sha2::{Digest as _, Sha256};

use super::blankness::Blanks;
use super::description::lone;
use super::extraction::{Extracted, pick};
use super::network::Networks;
use super::{Description, Kind, Set, Typed};
use crate::error::{Error, Result};
use crate::{KernelKind, Options, stored};

/// Items that remember their features, so that each kind is extracted once.
///
/// ```
/// use setkern_io::{Items, Picture};
/// use setkern_pipeline::Corpus;
///
/// let shades = (0..10).map(|shade| Picture::grey(8, 8, vec![shade; 64]));
/// let corpus = Corpus::new(Items::from_pictures(shades.collect::<Result<_, _>>()?));
/// assert_eq!(corpus.select(&[7, 2])?.items().names(), ["7", "2"]);
/// assert_eq!(corpus.sample(4, 0)?.len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Making one cannot fail. An item that cannot be read fails the first job that needs it.
///
/// # Cost
/// The features stay in memory for as long as the corpus or a selection of it does.
#[derive(Debug)]
pub struct Corpus {
    items: Items,
    /// Graphs that came with their adjacency, for which `items` are only placeholders.
    pub(super) graphs: Option<Vec<Set>>,
    pub(super) extracted: Mutex<Vec<Extracted>>,
    pub(super) networks: Networks,
    pub(super) blanks: Blanks,
    /// The same items, for a fit that takes VLFeat's descriptors as it wrote them.
    pub(super) unconverted: OnceLock<Box<Self>>,
    digest: OnceLock<Digest>,
}

impl Corpus {
    /// Takes over the items. Nothing is read yet.
    pub fn new(items: Items) -> Self {
        Self {
            items,
            graphs: None,
            extracted: Mutex::default(),
            networks: Networks::default(),
            blanks: Blanks::default(),
            unconverted: OnceLock::new(),
            digest: OnceLock::new(),
        }
    }

    /// Graphs whose adjacency is given in place of a partition. The options of features and of the
    /// partition have no effect on them, and their [`items`](Self::items) hold only their names.
    pub fn of_graphs(graphs: Vec<Graph>) -> Self {
        let items = Items::from_sets(vec![Constellation::empty(0); graphs.len()]);
        let graphs = graphs.into_iter().map(|graph| Set::Graph(Arc::new(graph)));
        Self { graphs: Some(graphs.collect()), ..Self::new(items) }
    }

    /// Gives each item a vector of `dim` finite numbers, row after row, such as another network's
    /// embedding of it. A part with `features = vectors` compares them, and `auto` adds such a part.
    pub fn with_vectors(self, values: &[f32], dim: usize) -> Result<Self> {
        if dim == 0 || dim.checked_mul(self.len()) != Some(values.len()) {
            return Err(Error::Mismatch(format!(
                "{} numbers do not make a vector of length {dim} for each of {} items",
                values.len(),
                self.len()
            )));
        }
        let set = |(vector, name): (&[f32], &String)| {
            lone(vector.to_vec()).map_err(|_| Error::item(name, "its vector is not finite"))
        };
        let sets = values.chunks(dim).zip(self.items.names()).map(set).collect::<Result<_>>()?;
        self.cache().retain(|known| known.description != Description::Vectors);
        self.cache().push(Extracted { description: Description::Vectors, sets, seconds: 0.0 });
        Ok(Self { digest: OnceLock::new(), unconverted: OnceLock::new(), ..self })
    }

    /// What [`with_vectors`](Self::with_vectors) was given, if anything.
    #[doc(hidden)]
    pub fn vectors(&self) -> Option<(Vec<f32>, usize)> {
        let sets = self.cached(&Description::Vectors)?.sets;
        let sets = Vec::from_iter(sets.iter().filter_map(Arc::<Constellation>::of));
        let values = sets.iter().flat_map(|set| set.descriptor(0)).copied().collect();
        Some((values, sets.first()?.dim()))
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
    /// descriptor get its defaults, as their pictures would, and `auto` gets its parts.
    pub fn resolve(&self, options: &Options) -> Result<Options> {
        let options = &self.planned(options)?;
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
            .with("features", self.items.features()?.split(':').next()?)
            .ok()?
            .features
            .filter(|features| Features::ALL.contains(features) || *features == Features::Network)
    }

    /// Some of the items, sharing the features extracted so far.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let mut selected = Self::new(self.items.select(indices)?);
        selected.graphs = self.graphs.as_ref().map(|graphs| pick(graphs, indices));
        selected.networks = self.networks.clone();
        selected.blanks = self.blanks.select(indices);
        let narrow = |all: &Extracted| Extracted {
            description: all.description.clone(),
            sets: pick(&all.sets, indices),
            seconds: all.seconds,
        };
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
            stored::pack(graphs, "sets.0", &mut archive).map(|_| archive.digest())?
        } else {
            let scan = self.items.scan(|_| ControlFlow::Continue(()))?.all_good()?;
            let hash =
                scan.digests.iter().fold(Sha256::new(), |hash, item| hash.chain_update(item.0));
            Digest(hash.finalize().into())
        };
        let with_vectors = |(values, _): (Vec<f32>, usize)| {
            let hash = Sha256::new().chain_update(digest.0);
            let hash =
                values.iter().fold(hash, |hash, value| hash.chain_update(value.to_le_bytes()));
            Digest(hash.finalize().into())
        };
        let digest = self.vectors().map_or(digest, with_vectors);
        Ok(*self.digest.get_or_init(|| digest))
    }
}
