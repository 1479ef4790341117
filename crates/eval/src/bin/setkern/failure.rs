//! Errors, and the exit status that each gets.

use std::io::Write;
use std::process::ExitCode;

use setkern_eval::classifier;

pub enum Failure {
    Input(String),
    /// Bad input in an item that has a number for its name.
    Item {
        number: String,
        cause: String,
    },
    Usage(String),
    /// Bad usage, or a request for help, as the parser words it.
    Parser(clap::Error),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn input(cause: impl ToString) -> Self {
        Self::Input(cause.to_string())
    }

    pub fn usage(cause: impl ToString) -> Self {
        Self::Usage(cause.to_string())
    }

    /// The same failure, whose advice names the flag `new` in place of `old`.
    pub fn renaming(self, old: &str, new: &str) -> Self {
        match self {
            Self::Input(message) => Self::Input(message.replace(old, new)),
            other => other,
        }
    }

    pub fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Input(message) => (message, 1),
            Self::Item { number, cause } => (format!("item {number}: {cause}"), 1),
            Self::Usage(message) => (message, 2),
            Self::Parser(error) => error.exit(),
        };
        _ = writeln!(std::io::stderr(), "error: {message}");
        ExitCode::from(status)
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        Self::Parser(error)
    }
}

impl From<setkern_pipeline::Error> for Failure {
    fn from(error: setkern_pipeline::Error) -> Self {
        match error {
            setkern_pipeline::Error::Options(cause) => Self::Usage(cause),
            setkern_pipeline::Error::Item { name, cause } if name.parse::<u64>().is_ok() => {
                Self::Item { number: name, cause }
            }
            other => Self::input(other),
        }
    }
}

impl From<classifier::Error> for Failure {
    fn from(error: classifier::Error) -> Self {
        match error {
            classifier::Error::Pipeline(cause) => cause.into(),
            other => Self::input(other),
        }
    }
}

macro_rules! bad_input {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::input(error)
            }
        }
    )*};
}
bad_input!(
    setkern_eval::Error,
    setkern_eval::regression::Error,
    setkern_io::Error,
    setkern_kernels::Error,
    setkern_report::Error
);
