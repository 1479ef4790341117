/// Why the pipeline stopped. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is unknown, out of range, or does not go with another.
    #[error("{0}")]
    Options(String),
    /// One item cannot be used.
    #[error("{}: {cause}", spoken(name))]
    Item {
        /// The item.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The job needs more memory than there is.
    #[error("{what} needs about {}, but {} of memory is available; {advice}", bytes(*needed), bytes(*available))]
    Memory {
        /// What would be allocated.
        what: String,
        /// Its estimated size.
        needed: u64,
        /// What the system has free.
        available: u64,
        /// The options that help.
        advice: &'static str,
    },
    /// Data, a fit, a checkpoint or shards do not belong together.
    #[error("{0}")]
    Mismatch(String),
    /// From a kernel.
    #[error(transparent)]
    Kernel(#[from] setkern_kernels::Error),
    /// From a file.
    #[error(transparent)]
    Io(#[from] setkern_io::Error),
    /// A network cannot be had, or has other weights than those asked for.
    #[error("{0}")]
    Network(String),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that the caller has yet to blame on an item or a file.
pub(crate) type Cause = Box<dyn std::error::Error>;

impl Error {
    pub(crate) fn options(cause: impl ToString) -> Self {
        Self::Options(cause.to_string())
    }

    pub(crate) fn item(name: &str, cause: impl ToString) -> Self {
        Self::Item { name: name.to_owned(), cause: cause.to_string() }
    }

    /// Replaces a kernel's set indices by the names of the rows and columns, which stored sets lack.
    pub(crate) fn between(names: [&[String]; 2]) -> impl Fn(setkern_kernels::Error) -> Self {
        use setkern_kernels::Error::{Overflow, Set};
        move |error| match error {
            Set { index, column, cause } if index < names[usize::from(column)].len() => {
                Self::item(&names[usize::from(column)][index], cause)
            }
            Overflow { row, column } if row < names[0].len() => {
                let other = names[1].get(column).map_or("a stored set".into(), |name| spoken(name));
                let cause = format!(
                    "its kernel value with {other} overflows; lower --alpha or raise --beta"
                );
                Self::item(&names[0][row], cause)
            }
            other => other.into(),
        }
    }

    pub(crate) fn within(names: &[String]) -> impl Fn(setkern_kernels::Error) -> Self {
        Self::between([names; 2])
    }
}

/// A number alone would not be taken for an item's name.
fn spoken(name: &str) -> String {
    if name.parse::<u64>().is_ok() { format!("item {name}") } else { name.to_owned() }
}

pub(crate) fn bytes(count: u64) -> String {
    match count as f64 {
        count if count >= 1e9 => format!("{:.1} GB", count / 1e9),
        count => format!("{:.0} MB", (count / 1e6).ceil()),
    }
}
