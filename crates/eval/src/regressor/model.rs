//! A trained regressor, and its file.

use std::path::Path;

use setkern_io::Archive;
use setkern_pipeline::{Corpus, Fit, Options, Run, StoredSets};

use super::examples::check_targets;
use super::learning::{STAGE, check_room};
use crate::Relay;
use crate::regression::{Ridge, RidgeModel};
use crate::study::error::{Error, Result};
use crate::study::space::Space;
use crate::study::stored::{AnyModel, REGRESSOR, get_weights, put_weights, relocated};
use crate::study::weighing::{Truth, Weight};

/// Everything that prediction needs: the resolved options, the fitted kernel, and either all
/// training sets with their coefficients or, with landmarks, one vector of weights.
///
/// An item's prediction is the same alone or in a batch. The [module](super) has an example.
#[derive(Debug, Clone)]
pub struct Model {
    fit: Fit,
    ridge: RidgeModel,
    /// Absent exactly when the kernel makes each set a vector.
    support: Option<StoredSets>,
    weights: Vec<Weight>,
}

impl Model {
    /// The version of the file format that [`save`](Self::save) writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// Fits the kernel to `corpus`, whose items have a finite target each, and chooses λ by
    /// leave-one-out. For n items it takes O(n³) time and 16 n² bytes, unless landmarks are used.
    pub fn train(
        options: &Options,
        corpus: &Corpus,
        targets: &[f64],
        run: Run<'_>,
    ) -> Result<Self> {
        check_targets(targets, corpus.len())?;
        let keeps_sets = !corpus.resolve(options)?.is_embedded();
        if keeps_sets {
            check_room(corpus.len(), corpus.len(), run)?;
        }
        let (fit, space, weights) =
            Space::of_training(options, corpus, Truth::Values(targets), run)?;
        let inputs = space.inputs(corpus.len(), run)?;
        let all = Vec::from_iter(0..corpus.len());
        run.monitor.start(STAGE, 1);
        let observer = &Relay::only_cancelling(run.monitor);
        let ridge = Ridge::default().train_observed(inputs, targets, &all, observer)?;
        run.monitor.advance(1);
        let support = keeps_sets.then(|| StoredSets::new(&fit, corpus, run)).transpose()?;
        Ok(Self { fit, ridge, support, weights })
    }

    /// Writes the model atomically, as one safetensors file with a checksum.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.fit.store(&mut archive)?;
        archive.put("ridge", &self.ridge)?;
        put_weights(&mut archive, &self.weights)?;
        if let Some(support) = &self.support {
            support.store(&mut archive)?;
        }
        Ok(archive.write(path, REGRESSOR, Self::FORMAT_VERSION)?)
    }

    /// Reads a model. A damaged file, one in a later format, or a classifier's is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match AnyModel::load(path.as_ref())? {
            AnyModel::Regressor(model) => Ok(model),
            AnyModel::Classifier(_) => Err(Error::Invalid(format!(
                "{} holds a classifier, which predicts classes, but a regressor is needed here",
                path.as_ref().display()
            ))),
        }
    }

    pub(crate) fn from_archive(archive: &Archive) -> Result<Self> {
        let fit = Fit::load(archive)?;
        let ridge: RidgeModel = archive.get("ridge")?;
        let support =
            (!fit.options().is_embedded()).then(|| StoredSets::load(archive)).transpose()?;
        if support.as_ref().is_some_and(|support| support.len() != ridge.coefficients().len()) {
            return Err(archive.damaged("its parts do not fit together").into());
        }
        Ok(Self { fit, ridge, support, weights: get_weights(archive)? })
    }

    /// The options it was trained with, all resolved.
    pub fn options(&self) -> &Options {
        self.fit.options()
    }

    /// The same model, which looks for its network under another name or in another folder. The
    /// weights must still be those that it was trained with.
    pub fn with_network(self, name: &str) -> Result<Self> {
        Ok(Self { fit: relocated(self.fit, &self.weights, name)?, ..self })
    }

    /// If it was trained with `auto`, each part's weight; else none. Its [`options`](Self::options)
    /// are the plain sum of the parts whose weight is above 0.
    pub fn weights(&self) -> &[Weight] {
        &self.weights
    }

    /// The weight of the ridge penalty, in the kernel's own units.
    pub fn lambda(&self) -> f64 {
        self.ridge.lambda()
    }

    /// The mean absolute leave-one-out error on the training items, unless there was only one.
    pub fn left_out_error(&self) -> Option<f64> {
        self.ridge.left_out_error()
    }

    /// How many training sets it keeps; 0 with landmarks.
    pub fn support_sets(&self) -> usize {
        self.support.as_ref().map_or(0, StoredSets::len)
    }

    /// The predicted value of each item.
    pub fn predict(&self, corpus: &Corpus, run: Run<'_>) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        Space::each_batch(&self.fit, self.support.as_ref(), corpus, run, |space| {
            space.regress(&self.ridge).map(|batch| values.extend(batch))
        })?;
        Ok(values)
    }
}
