//! Model files of either kind.

use std::path::Path;

use setkern_io::Archive;

use super::error::Result;
use crate::{classifier, regressor};

pub(crate) const CLASSIFIER: &str = "model";
pub(crate) const REGRESSOR: &str = "regressor";

/// What a model file holds.
#[derive(Debug)]
pub enum AnyModel {
    /// It predicts classes.
    Classifier(classifier::Model),
    /// It predicts a number.
    Regressor(regressor::Model),
}

impl AnyModel {
    /// Reads the file once, so it may be a pipe.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|cause| setkern_io::Error::Read { path: path.to_owned(), cause })?;
        let archive = |kind, newest| Archive::from_bytes(&bytes, path, kind, newest);
        if Archive::is_of_kind(&bytes, REGRESSOR) {
            regressor::Model::of(&archive(REGRESSOR, regressor::Model::FORMAT_VERSION)?)
                .map(Self::Regressor)
        } else {
            classifier::Model::of(&archive(CLASSIFIER, classifier::Model::FORMAT_VERSION)?)
                .map(Self::Classifier)
        }
    }
}
