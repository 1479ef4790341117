//! Items that are ready to be searched, and their file.

use std::path::Path;

use setkern_io::{Archive, Items};
use setkern_kernels::Observer;
use setkern_pipeline::{Corpus, Fit, Monitor, Options, Run, StoredSets};

use crate::Labels;
use crate::study::album::Album;
use crate::study::error::{Error, Result, one_each};
use crate::study::space::batch_size;

const KIND: &str = "gallery";
const LABELS: &str = "labels";
/// The kernel is fitted to at most this many items, so that the features of the rest can pass by.
const MOST_FITTED: usize = 2048;

/// Items as a kernel compares them, with their names, and perhaps their labels and thumbnails.
///
/// It takes about 0.5 KB for each SIFT point, or with `rank` N + 4 bytes in its file and twice that
/// in memory. A query costs one pair of sets for each item. The [module](super) has an example.
#[derive(Debug, Clone)]
pub struct Gallery {
    pub(super) fit: Fit,
    pub(super) sets: StoredSets,
    pub(super) album: Album,
    pub(super) labels: Option<Labels>,
}

impl Gallery {
    /// The version of the file format that [`save`](Self::save) writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// Fits the kernel to a seeded sample of up to 2,048 items, and prepares all of them. Unless
    /// `options` name a Gram norm, it is `cosine-centred` on 128 items, or `cosine` if there are
    /// fewer than five. `auto` keeps fixed weights.
    ///
    /// # Errors
    /// If there are no items, the options do not suit them, or they do not fit in memory.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        if corpus.is_empty() {
            return Err(Error::Invalid("a gallery needs at least one item".into()));
        }
        let options = corpus.planned_as_similarity(options)?;
        let sample = corpus.sample(MOST_FITTED, options.seed.unwrap_or_default())?;
        let (fit, sets) = prepare(&options, sample, corpus, run)?;
        let album = Album::of_names(corpus.items().names().to_vec());
        Ok(Self { fit, sets, album, labels: None })
    }

    /// The same gallery with other names for its items.
    pub fn with_names(mut self, names: Vec<String>) -> Result<Self> {
        one_each("names", names.len(), self.len())?;
        self.album.names = names;
        Ok(self)
    }

    /// The same gallery with labels, by which searches are judged. They never affect the ranking.
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        one_each("labels", labels.len(), self.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// The same gallery with a thumbnail of each of its `items`, for reports: about 3 KB a photo.
    pub fn with_thumbnails(self, items: &Items, run: Run<'_>) -> Result<Self> {
        Ok(Self { album: self.album.illustrated(items, run)?, ..self })
    }

    /// The same gallery, which looks for its network under another name or in another folder.
    pub fn with_network(self, name: &str) -> Result<Self> {
        Ok(Self { fit: self.fit.with_network(name)?, ..self })
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.sets.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The items' names.
    pub fn names(&self) -> &[String] {
        &self.album.names
    }

    /// The items' labels, if it has any. A gallery that was loaded has them as multi-label data.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The kernel's options, all resolved.
    pub fn options(&self) -> &Options {
        self.fit.options()
    }

    /// Writes the gallery atomically, as one safetensors file with a checksum.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.fit.store(&mut archive)?;
        self.sets.store(&mut archive)?;
        self.album.store(&mut archive)?;
        if let Some(labels) = &self.labels {
            let of_items = Vec::from_iter((0..labels.len()).map(|item| labels.of(item)));
            archive.put(LABELS, &(labels.classes(), of_items))?;
        }
        Ok(archive.write(path, KIND, Self::FORMAT_VERSION)?)
    }

    /// Reads a gallery. A damaged file, another kind, or one in a later format is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let archive = Archive::read(path, KIND, Self::FORMAT_VERSION)?;
        let (fit, sets) = rayon::join(|| Fit::load(&archive), || StoredSets::load(&archive));
        let (fit, sets) = (fit?, sets?);
        let album = Album::load(&archive, sets.len())?;
        let album = album.ok_or_else(|| archive.damaged("it has no names"))?;
        let gallery = Self { fit, sets, album, labels: None };
        let Some((classes, items)) = archive.get(LABELS)? else { return Ok(gallery) };
        let labelled = Labels::multi(classes, items).map_err(Error::from);
        let labelled = labelled.and_then(|labels| gallery.with_labels(labels));
        Ok(labelled.map_err(|cause| archive.damaged(cause))?)
    }
}

/// Passes on progress but no warnings, which would each count the items of one batch.
struct Unwarned<'a>(&'a dyn Monitor);

impl Observer for Unwarned<'_> {
    fn start(&self, stage: &str, total: u64) {
        self.0.start(stage, total);
    }

    fn advance(&self, units: u64) {
        self.0.advance(units);
    }

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

impl Monitor for Unwarned<'_> {}

fn prepare(
    options: &Options,
    sample: Corpus,
    corpus: &Corpus,
    run: Run<'_>,
) -> Result<(Fit, StoredSets)> {
    let unwarned = Unwarned(run.monitor);
    let mut inner = run;
    inner.monitor = &unwarned;
    sample.extract(options, inner)?;
    let fit = Fit::new(options, &sample, run)?;

    let mut featureless = Vec::new();
    let mut store = |batch: Corpus| -> Result<StoredSets> {
        let sets = StoredSets::new(&fit, &batch, inner)?;
        featureless.extend(batch.featureless(fit.options())?);
        Ok(sets)
    };
    let sets = if sample.len() == corpus.len() {
        store(sample)?
    } else {
        drop(sample);
        let all = Vec::from_iter(0..corpus.len());
        let (first, rest) = all.split_at(batch_size(&fit).min(MOST_FITTED));
        let mut sets = store(corpus.select(first)?)?;
        let what = format!("a gallery of {} items", corpus.len());
        let advice = "use --rank 128 or less, --max-points or --limit";
        run.require(sets.bytes() / first.len() as u64 * rest.len() as u64, what, advice)?;
        for batch in rest.chunks(first.len()) {
            sets.append(store(corpus.select(batch)?)?);
        }
        sets
    };
    corpus.warn_of_featureless(&featureless, "their similarities mean nothing", run);
    Ok((fit, sets))
}
