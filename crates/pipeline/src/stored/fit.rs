//! A fit in a model, in a file of its own, or in a checkpoint.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setkern_features::{EXTRACTOR_VERSION, Features};
use setkern_io::{Archive, Digest};

use super::checkpoint::{self, Key};
use crate::error::{Error, Result};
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
}

impl StoredFit {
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
    fn from(Fit { options, extractor_version, parts, descriptor }: Fit) -> Self {
        let kernels = parts.iter().map(FittedPart::stored).collect();
        Self { options, extractor_version, kernels, descriptor }
    }
}

impl TryFrom<StoredFit> for Fit {
    type Error = Box<dyn std::error::Error>;

    fn try_from(stored: StoredFit) -> Result<Self, Self::Error> {
        stored.check_extractor()?;
        let StoredFit { options, extractor_version, kernels, descriptor } = stored;
        if kernels.len() != options.components().len() {
            return Err("its kernels do not match its options".into());
        }
        let parts = options.components().iter().zip(kernels);
        let parts =
            parts.map(|(part, kernel)| FittedPart::load(part, kernel)).collect::<Result<_, _>>()?;
        Ok(Self { options, extractor_version, parts, descriptor })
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
        Ok(archive.put(KIND, self)?)
    }

    /// The fit that [`store`](Self::store) put in `archive`. One that needs another version of
    /// the feature extractor is refused.
    pub fn load(archive: &Archive) -> Result<Self> {
        let stored: StoredFit = archive.get(KIND)?;
        let source = archive.source().display();
        stored.check_extractor().map_err(|cause| Error::Mismatch(format!("{source}: {cause}")))?;
        Ok(stored.try_into().map_err(|cause| archive.damaged(cause))?)
    }

    fn archive(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        self.store(&mut archive).map(|()| archive)
    }

    /// A fingerprint of everything that decides the kernel's values.
    pub(crate) fn digest(&self) -> Result<String> {
        let essential = Self { options: self.options.essential(), ..self.clone() };
        Ok(essential.archive()?.digest().to_string())
    }
}
