//! A fit in a model, in a file of its own, or in a checkpoint.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setkern_features::{EXTRACTOR_VERSION, Features};
use setkern_io::{Archive, Digest};

use super::PartSets;
use super::checkpoint::{self, Key};
use crate::error::{Cause, Error, Result};
use crate::matrix::Centre;
use crate::part::FittedPart;
use crate::{Checkpoint, Corpus, Fit, Options, Run};

const KIND: &str = "fit";
const VERSION: u32 = 1;

/// A [`Fit`] as it is serialised. Each part's options say which type its kernel has.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFit {
    pub(crate) options: Options,
    pub(crate) extractor_version: u32,
    pub(crate) kernels: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) descriptor: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lowe_order: bool,
    /// The bytes of an archive with the centres. [`Fit::store`] writes them as tensors instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) centres: Vec<u8>,
}

impl StoredFit {
    fn without_centres(fit: &Fit) -> Self {
        Self {
            options: fit.options.clone(),
            extractor_version: fit.extractor_version,
            kernels: fit.parts.iter().map(FittedPart::stored).collect(),
            descriptor: fit.descriptor.clone(),
            lowe_order: fit.lowe_order,
            centres: Vec::new(),
        }
    }

    pub(crate) fn uncentred(self) -> Result<Fit, Cause> {
        self.check_extractor()?;
        let Self { options, extractor_version, kernels, descriptor, lowe_order, .. } = self;
        if kernels.len() != options.components().len() {
            return Err("its kernels do not match its options".into());
        }
        let parts = options.components().iter().zip(kernels);
        let parts =
            parts.map(|(part, kernel)| FittedPart::load(part, kernel)).collect::<Result<_, _>>()?;
        Ok(Fit { options, extractor_version, parts, descriptor, lowe_order })
    }

    /// Only features that setkern extracts itself can change with its version.
    fn check_extractor(&self) -> Result<(), String> {
        let version = self.extractor_version;
        let mut features = self.options.components().iter().filter_map(|part| part.features);
        let extracts = features.any(|features| Features::ALL.contains(&features));
        if extracts && version != EXTRACTOR_VERSION {
            return Err(format!(
                "it was made with version {version} of the feature extractor, and this setkern has version {EXTRACTOR_VERSION}; use the setkern that made it, or make it again"
            ));
        }
        Ok(())
    }
}

impl From<Fit> for StoredFit {
    fn from(fit: Fit) -> Self {
        let mut stored = Self::without_centres(&fit);
        let mut archive = Archive::default();
        // Centres that could not be written are missed when the fit is read.
        if fit.parts.iter().any(|part| part.centre.is_some())
            && fit.store_centres(&mut archive).is_ok()
        {
            _ = archive.write_to(&mut stored.centres, KIND, VERSION);
        }
        stored
    }
}

impl TryFrom<StoredFit> for Fit {
    type Error = Cause;

    fn try_from(mut stored: StoredFit) -> Result<Self, Cause> {
        let centres = match std::mem::take(&mut stored.centres) {
            bytes if bytes.is_empty() => Archive::default(),
            bytes => Archive::from_bytes(&bytes, Path::new("its centres"), KIND, VERSION)?,
        };
        Ok(stored.uncentred()?.load_centres(&centres)?)
    }
}

fn key(options: &Options, corpus: &Corpus) -> Result<Key> {
    let essential = corpus.resolve(options)?.essential();
    Ok(checkpoint::key(&(KIND, essential, corpus.digest()?.to_string())))
}

impl Fit {
    /// Like [`new`](Self::new), through a file: the fit is read from `path` if that exists, and
    /// else computed and saved there. A file made from other data or options is refused.
    pub fn shared(path: &Path, options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let data = corpus.digest()?.to_string();
        if !path.exists() {
            setkern_io::check_writable(path)?;
            let mut archive = Self::new(options, corpus, run)?.archive()?;
            archive.put("data", &data)?;
            // Another worker may have finished meanwhile; then all use its fit.
            if !path.exists() {
                archive.write(path, KIND, VERSION)?;
            }
        }
        let archive = Archive::read(path, KIND, VERSION)?;
        let fit = Self::load(&archive)?;
        let wanted = corpus.pin(options, run)?.essential();
        let cause = match fit.options.essential().difference(&wanted) {
            Some(difference) => format!("with other options ({difference})"),
            None if archive.get::<String>("data")? != data => "from other data".into(),
            None => return Ok(fit),
        };
        let path = path.display();
        Err(Error::Mismatch(format!("the fit {path} was made {cause}; delete it or name another")))
    }

    /// A name for the file of a [`shared`](Self::shared) fit, on which all workers with the same
    /// data and options agree.
    pub fn file_name(options: &Options, corpus: &Corpus) -> Result<String> {
        Ok(format!("setkern-{:.16}.fit", Digest(key(options, corpus)?).to_string()))
    }

    /// The fit that `checkpoint` has for these resolved options, or else a computed one, which it keeps.
    pub(crate) fn kept_in(
        checkpoint: &Checkpoint,
        options: &Options,
        corpus: &Corpus,
        compute: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let key = key(options, corpus)?;
        if let Some(bytes) = checkpoint.journal.records(key).next() {
            let archive = Archive::from_bytes(&bytes?, checkpoint.path(), KIND, VERSION)?;
            return Ok(Self { options: options.clone(), ..Self::load(&archive)? });
        }
        let fit = compute()?;
        let mut bytes = Vec::new();
        fit.archive()?.write_to(&mut bytes, KIND, VERSION).map_err(Error::options)?;
        checkpoint.journal.append(key, &bytes)?;
        Ok(fit)
    }

    /// Adds the fit to `archive`, under the name `fit`.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        archive.put(KIND, &StoredFit::without_centres(self))?;
        self.store_centres(archive)
    }

    /// The fit that [`store`](Self::store) put in `archive`. One that needs another version of
    /// the feature extractor is refused.
    pub fn load(archive: &Archive) -> Result<Self> {
        let stored: StoredFit = archive.get(KIND)?;
        let source = archive.source().display();
        stored.check_extractor().map_err(|cause| Error::Mismatch(format!("{source}: {cause}")))?;
        stored.uncentred().map_err(|cause| archive.damaged(cause))?.load_centres(archive)
    }

    fn store_centres(&self, archive: &mut Archive) -> Result<()> {
        for (index, part) in self.parts.iter().enumerate() {
            if let Some(centre) = &part.centre {
                let name = format!("centre.{index}");
                let layout = centre.references.store(&name, archive)?;
                archive.put(&name, &layout)?;
            }
        }
        Ok(())
    }

    fn load_centres(mut self, archive: &Archive) -> Result<Self> {
        let parts = self.parts.iter_mut().zip(self.options.components());
        for (index, (fitted, _)) in parts.enumerate().filter(|(_, (_, part))| part.is_centred()) {
            let name = format!("centre.{index}");
            let references = PartSets::load(&name, &archive.get(&name)?, archive)?;
            if references.means.len() != references.sets.len() {
                return Err(archive.damaged("its centre has no means").into());
            }
            fitted.centre = Some(Arc::new(Centre::of(references)));
        }
        Ok(self)
    }

    fn archive(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        self.store(&mut archive).map(|()| archive)
    }

    /// A fingerprint of everything that decides the kernel's values.
    pub(crate) fn digest(&self) -> Result<String> {
        // Shards that were made with and without that note must merge.
        let essential =
            Self { options: self.options.essential(), lowe_order: false, ..self.clone() };
        Ok(essential.archive()?.digest().to_string())
    }
}
