//! From a name to a network's two files.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::config::{self, Config};
use crate::error::Error;
use crate::hub::{self, Download, Hub};
use crate::weights;

/// A checked configuration, and the weights that go with it.
pub(crate) struct Source {
    pub(crate) config: Config,
    pub(crate) weights: PathBuf,
    /// The user's folder, if the files are not the hub's.
    pub(crate) folder: Option<PathBuf>,
}

impl Source {
    pub(crate) fn find(name: &str, observer: &dyn Download) -> Result<Self, Error> {
        let Some(folder) = user_folder(name)? else {
            return Self::read(name, &Hub::from_env(name)?.snapshot(observer)?);
        };
        let source = Self::read(name, &folder)?;
        let absolute =
            folder.canonicalize().map_err(|reason| Error::Read { path: folder, reason })?;
        Ok(Self { folder: Some(absolute), ..source })
    }

    fn read(name: &str, folder: &Path) -> Result<Self, Error> {
        let existing = |file| match folder.join(file) {
            path if path.is_file() => Ok(path),
            _ => Err(Error::MissingFile { name: name.into(), file }),
        };
        let path = existing(config::FILE)?;
        let text = File::open(&path)
            .and_then(config::read)
            .map_err(|reason| Error::Read { path, reason })?;
        let config = Config::parse(name, &text)?;
        Ok(Self { config, weights: existing(weights::FILE)?, folder: None })
    }
}

/// The folder that `name` means, or `None` if it is a name for the hub.
fn user_folder(name: &str) -> Result<Option<PathBuf>, Error> {
    let path = Path::new(name);
    let names_a_file = path.ends_with(weights::FILE) || path.ends_with(config::FILE);
    if path.is_dir() {
        Ok(Some(path.into()))
    } else if path.is_file() && names_a_file {
        Ok(Some(path.with_file_name(".")))
    } else if path.exists() {
        Err(Error::NotAFolder { name: name.into() })
    } else if hub::is_name(name) && !names_a_file {
        Ok(None)
    } else {
        Err(Error::NoFolder { name: name.into() })
    }
}
