//! The crate's error, and how its messages show names and values.

use std::fmt::{Debug, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::scan::BadItem;

/// Why a file could not be read or written. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to open or read a file.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file could not be written. An older file of that name is untouched.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The input is damaged, ambiguous or not what was expected.
    #[error("{place}: {cause}")]
    Invalid {
        /// The file, with the line or entry where there is one.
        place: String,
        /// What is wrong, and how to mend it.
        cause: String,
    },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{place}: {found} {what} is over the limit of {limit}")]
    TooLarge {
        /// The file, with the entry where there is one.
        place: String,
        /// What was counted.
        what: &'static str,
        /// How many the input has or promises.
        found: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// Some items of a data set cannot be used. All of them are listed.
    #[error(
        "{} of the items cannot be used; mend or remove them, or go on without them with --skip-bad:{}",
        .0.len(),
        .0.iter().map(|bad| format!("\n  {}", bad.error)).collect::<String>()
    )]
    BadItems(Vec<BadItem>),
    /// An index is past the last item.
    #[error("there is no item {index} among {len}")]
    NoSuchItem {
        /// The index asked for.
        index: usize,
        /// Number of items.
        len: usize,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn invalid(place: impl Display, cause: impl Display) -> Self {
        Self::Invalid { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::invalid(path.display(), cause)
    }

    /// Line 0 stands for a file that has no lines.
    pub(crate) fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        if line == 0 {
            return Self::in_file(path, cause);
        }
        Self::invalid(format_args!("{}, line {line}", path.display()), cause)
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}

/// A value from a file, quoted and cut to a length that suits a message.
pub(crate) fn quoted(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}

/// For a message: the first few names, and how many more there are.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 20;
    let shown = names.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A number for a message, with an exponent in place of a long run of zeros.
pub fn brief(number: impl Debug + Into<f64>) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}
