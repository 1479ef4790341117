//! Networks from the Hugging Face hub, through the cache that its other clients use.

mod client;
mod settings;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use hf_hub::Repo;
use tempfile::NamedTempFile;

use self::client::Client;
use self::settings::Settings;
use crate::config::{self, Config};
use crate::error::Error;
use crate::weights;

/// An observer of the download of a network's weights. It hears nothing if they are in a folder
/// or in the cache.
pub trait Download {
    /// The download of `file` begins. It has `bytes` bytes, or 0 if the hub does not say.
    fn start(&self, file: &str, bytes: u64);

    /// Another `bytes` bytes have arrived.
    fn advance(&self, bytes: u64);
}

impl Download for () {
    fn start(&self, _: &str, _: u64) {}

    fn advance(&self, _: u64) {}
}

/// Whether `name` has the form `owner/model`, in the characters that the hub allows.
pub(crate) fn is_name(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model))
}

/// One model on the hub.
pub(crate) struct Hub<'a> {
    name: &'a str,
    settings: Settings,
}

impl<'a> Hub<'a> {
    pub(crate) fn from_env(name: &'a str) -> Result<Self, Error> {
        let settings = Settings::from_env().ok_or_else(|| Error::Cache {
            name: name.into(),
            reason: "there is no home folder".into(),
        })?;
        Ok(Self { name, settings })
    }

    /// The folder in the cache that holds both files, after a download if there was none.
    pub(crate) fn snapshot(&self, observer: &dyn Download) -> Result<PathBuf, Error> {
        let cache = self.settings.cache.model(self.name.into());
        if let (Some(mut folder), Some(_)) = (cache.get(config::FILE), cache.get(weights::FILE)) {
            folder.pop();
            return Ok(folder);
        }
        if self.settings.offline {
            return Err(Error::Offline { name: self.name.into() });
        }

        let client = Client::new(self.name, &self.settings);
        let commit = client.latest_commit()?;
        let text = config::read(client.get(&commit, config::FILE)?.into_reader())
            .map_err(|error| client.failed(error))?;
        Config::parse(self.name, &text)?;

        let folder = cache.pointer_path(&commit);
        if !folder.join(weights::FILE).exists() {
            let body = client.get(&commit, weights::FILE)?;
            let mut file = self.partial_file()?;
            observer.start(weights::FILE, body.content_length().unwrap_or(0));
            let mut reader = body.into_reader();
            let mut buffer = vec![0; 1 << 16];
            while let count @ 1.. = reader.read(&mut buffer).map_err(|e| client.failed(e))? {
                file.write_all(&buffer[..count]).map_err(|error| self.unwritable(error))?;
                observer.advance(count as u64);
            }
            keep(file, &folder, weights::FILE).map_err(|error| self.unwritable(error))?;
        }
        if !folder.join(config::FILE).exists() {
            let mut file = self.partial_file()?;
            file.write_all(&text)
                .and_then(|()| keep(file, &folder, config::FILE))
                .map_err(|error| self.unwritable(error))?;
        }
        // Last, so that no client is led to a snapshot that is not whole.
        cache.create_ref(&commit).map_err(|error| self.unwritable(error))?;
        Ok(folder)
    }

    /// A file that is deleted unless it is kept. Its name is its own, so that several processes
    /// can download at once, and its permissions are the usual ones, so that a cache can be shared.
    fn partial_file(&self) -> Result<NamedTempFile, Error> {
        let model = Repo::model(self.name.into()).folder_name();
        let folder = self.settings.cache.path().join(model).join("blobs");
        fs::create_dir_all(&folder).map_err(|error| self.unwritable(error))?;
        tempfile::Builder::new()
            .suffix(".incomplete")
            .make_in(folder, |path| File::create_new(path))
            .map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, error: io::Error) -> Error {
        let reason = format!("{}: {error}", self.settings.cache.path().display());
        Error::Cache { name: self.name.into(), reason }
    }
}

/// Moves a finished file into `folder`, in one step.
fn keep(file: NamedTempFile, folder: &Path, name: &str) -> io::Result<()> {
    file.as_file().sync_all()?;
    fs::create_dir_all(folder)?;
    file.persist(folder.join(name))?;
    Ok(())
}
