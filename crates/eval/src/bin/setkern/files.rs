//! The files that a command reads and writes, and the rule that no output is any other of them.
//!
//! A path on the command line is an [`Input`], an [`Output`] or a [`Cache`], and a test refuses
//! arguments that are plain paths. [`Files::named_in`] enters them all before a command starts.
//! Files that come to light later are entered where they do: a data set's when it is opened, and
//! the default checkpoint and fit when they are named. Commands read before they write, so a
//! refusal comes before any loss.

use std::cell::RefCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser, ValueParserFactory};

use crate::failure::{Failure, Result};

macro_rules! paths {
    ($(#[$doc:meta] $name:ident,)*) => {$(
        #[$doc]
        #[derive(Clone)]
        pub struct $name(PathBuf);

        impl Deref for $name {
            type Target = Path;

            fn deref(&self) -> &Path {
                &self.0
            }
        }

        impl AsRef<Path> for $name {
            fn as_ref(&self) -> &Path {
                self
            }
        }

        impl ValueParserFactory for $name {
            type Parser = ValueParser;

            fn value_parser() -> ValueParser {
                PathBufValueParser::new().map(Self).into()
            }
        }
    )*};
}

paths! {
    /// A file or folder that is only read.
    Input,
    /// A file that is written, changed or deleted.
    Output,
    /// A file that is read if it exists, and written if it does not.
    Cache,
}

/// A regular file, or the place for one, however its path is spelt.
#[derive(PartialEq)]
enum Identity {
    /// The device and the inode, which hard links share.
    #[cfg(unix)]
    Node(u64, u64),
    Place(PathBuf),
}

impl Identity {
    /// `None` for what writing cannot destroy: folders, pipes, devices and names that are free.
    fn of_file(path: &Path) -> Option<Self> {
        let _metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            Some(Self::Node(_metadata.dev(), _metadata.ino()))
        }
        #[cfg(not(unix))]
        path.canonicalize().ok().map(Self::Place)
    }

    /// Where a free name leads, through any links.
    fn of_free_name(path: &Path) -> Option<Self> {
        const MOST_LINKS: usize = 40;
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
        let end = chain.take(MOST_LINKS).last()?;
        Some(Self::Place(end.parent()?.canonicalize().ok()?.join(end.file_name()?)))
    }
}

struct Claim {
    path: PathBuf,
    identity: Identity,
    exists: bool,
}

/// The files of one run of a command. Each is checked against those entered before it.
#[derive(Default)]
pub struct Files {
    inputs: RefCell<Vec<PathBuf>>,
    outputs: RefCell<Vec<Claim>>,
}

impl Files {
    /// Enters every path among a command's arguments.
    pub fn named_in(arguments: &ArgMatches) -> Result<Self> {
        fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches) -> impl Iterator<Item = &T> {
            matches.ids().filter_map(|id| matches.try_get_many(id.as_str()).ok()?).flatten()
        }
        let files = Self::default();
        files.reads(all::<Input>(arguments))?;
        all::<Cache>(arguments).try_for_each(|path| files.caches(path))?;
        all::<Output>(arguments).try_for_each(|path| files.writes(path))?;
        Ok(files)
    }

    pub fn reads(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let paths = Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned()));
        refuse_overlap(&paths, &self.outputs.borrow())?;
        self.inputs.borrow_mut().extend(paths);
        Ok(())
    }

    /// Also refuses, before any long work, a file that cannot be written.
    pub fn writes(&self, path: &Path) -> Result<()> {
        let exists = path.exists();
        let identity = if exists { Identity::of_file(path) } else { Identity::of_free_name(path) };
        if let Some(identity) = identity {
            let claim = Claim { path: path.to_owned(), identity, exists };
            refuse_overlap(&self.inputs.borrow(), std::slice::from_ref(&claim))?;
            if self.outputs.borrow().iter().any(|other| other.identity == claim.identity) {
                return Err(Failure::usage(format!(
                    "{} is named for two outputs; give each its own file",
                    path.display()
                )));
            }
            self.outputs.borrow_mut().push(claim);
        }
        Ok(setkern_io::check_writable(path)?)
    }

    pub fn caches(&self, path: &Path) -> Result<()> {
        if path.exists() { self.reads([path]) } else { self.writes(path) }
    }
}

fn refuse_overlap(inputs: &[PathBuf], outputs: &[Claim]) -> Result<()> {
    // New files replace nothing, which spares a look at each of a million pictures.
    if !outputs.iter().any(|output| output.exists) {
        return Ok(());
    }
    for input in inputs {
        let Some(identity) = Identity::of_file(input) else { continue };
        if let Some(output) = outputs.iter().find(|output| output.identity == identity) {
            let alias = (output.path != *input).then(|| format!(" (as {})", input.display()));
            return Err(Failure::usage(format!(
                "{} is an input{}, and would be overwritten",
                output.path.display(),
                alias.unwrap_or_default()
            )));
        }
    }
    Ok(())
}
