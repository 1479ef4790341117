//! What examples are made of: the items themselves, or only their Gram matrix.

use setkern_kernels::Gram;
use setkern_pipeline::Corpus;

use super::error::{Error, Result};

#[derive(Debug)]
pub(crate) enum Source {
    Items(Corpus),
    Matrix(Gram),
}

impl Source {
    pub(crate) fn corpus(&self) -> Option<&Corpus> {
        match self {
            Self::Items(corpus) => Some(corpus),
            Self::Matrix(_) => None,
        }
    }

    pub(crate) fn items(&self, purpose: &str) -> Result<&Corpus> {
        self.corpus().ok_or_else(|| {
            Error::Invalid(format!("{purpose} needs the items themselves, not a Gram matrix"))
        })
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Items(corpus) => corpus.len(),
            Self::Matrix(gram) => gram.rows(),
        }
    }
}
