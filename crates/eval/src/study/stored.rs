//! Model files of either kind.

use std::path::Path;

use setkern_io::Archive;
use setkern_pipeline::{Fit, Options};

use super::error::Result;
use super::weighing::Weight;
use crate::{classifier, regressor};

pub(crate) const CLASSIFIER: &str = "model";
pub(crate) const REGRESSOR: &str = "regressor";

const WEIGHTS: &str = "weights";

/// Only a model that has weights gets the entry.
pub(crate) fn put_weights(archive: &mut Archive, weights: &[Weight]) -> Result<()> {
    if weights.is_empty() { Ok(()) } else { Ok(archive.put(WEIGHTS, &weights)?) }
}

pub(crate) fn get_weights(archive: &Archive) -> Result<Vec<Weight>> {
    Ok(archive.get::<Option<_>>(WEIGHTS)?.unwrap_or_default())
}

/// `fit`, with its network under `name`. A network that got no weight is not needed anywhere.
pub(crate) fn relocated(fit: Fit, weights: &[Weight], name: &str) -> Result<Fit> {
    let is_dropped = !fit.options().reads("network")
        && weights.iter().any(|weight| weight.name.contains("(network"));
    Ok(if is_dropped { fit } else { fit.with_network(name)? })
}

/// What a model file holds.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a program holds one model, not many")]
pub enum AnyModel {
    /// It predicts classes.
    Classifier(classifier::Model),
    /// It predicts a number.
    Regressor(regressor::Model),
}

impl AnyModel {
    /// The options it was trained with, all resolved.
    pub fn options(&self) -> &Options {
        match self {
            Self::Classifier(model) => model.options(),
            Self::Regressor(model) => model.options(),
        }
    }

    /// The same model, which looks for its network under `name`.
    pub fn with_network(self, name: &str) -> Result<Self> {
        match self {
            Self::Classifier(model) => model.with_network(name).map(Self::Classifier),
            Self::Regressor(model) => model.with_network(name).map(Self::Regressor),
        }
    }

    /// Reads the file once, so it may be a pipe.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|cause| setkern_io::Error::Read { path: path.to_owned(), cause })?;
        let is_regressor = Archive::is_of_kind(&bytes, REGRESSOR);
        let archive = |kind, newest| Archive::from_vec(bytes, path, kind, newest);
        if is_regressor {
            regressor::Model::from_archive(&archive(REGRESSOR, regressor::Model::FORMAT_VERSION)?)
                .map(Self::Regressor)
        } else {
            classifier::Model::from_archive(&archive(
                CLASSIFIER,
                classifier::Model::FORMAT_VERSION,
            )?)
            .map(Self::Classifier)
        }
    }
}
