//! A trained classifier, and its file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use setkern_io::{Archive, Items};
use setkern_pipeline::{Corpus, Fit, Options, Run, StoredSets};

use super::Examples;
use super::familiarity::Members;
use super::machine::Machine;
use crate::solvers::observer::announce;
use crate::study::album::Album;
use crate::study::error::{Error, Result, one_each};
use crate::study::space::Space;
use crate::study::stored::{AnyModel, CLASSIFIER, get_weights, put_weights, relocated};
use crate::study::weighing::{Truth, Weight};
use crate::{Calibration, Relay, Split, Status, Stop, SvmModel, best_class};

const CALIBRATION_FOLDS: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Head {
    classes: Vec<String>,
    multi_label: bool,
    pub(super) machine: Machine,
    calibration: Option<Calibration>,
    /// A file may lack these and the next, and then refuses nothing.
    #[serde(default)]
    pub(super) members: Option<Members>,
    /// The signs of the items that calibration held out, side by side.
    #[serde(default)]
    pub(super) held_out: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class_type: Option<String>,
}

/// Everything that prediction needs: the resolved options, the extractor's version, the fitted
/// kernel, the class names, and the support sets or the weights. No training picture or name is
/// kept, unless [`with_thumbnails`](Self::with_thumbnails) asks for it.
///
/// An item's scores are the same alone or in a batch.
///
/// ```
/// use setkern_eval::Labels;
/// use setkern_eval::classifier::{Examples, Model};
/// use setkern_io::{Items, Picture};
/// use setkern_pipeline::{Corpus, Options, Run};
///
/// // Six pictures of upright stripes and six of level ones.
/// let stripes = |i: usize| {
///     let phase = move |p: usize| (if i < 6 { p % 32 } else { p / 32 } + i) % 8;
///     Picture::grey(32, 32, (0..1024).map(|p| 30 * phase(p) as u8).collect())
/// };
/// let items = Items::from_pictures((0..12).map(stripes).collect::<Result<_, _>>()?);
/// let labels = Labels::from_names(&[["upright"; 6], ["level"; 6]].concat());
/// let examples = Examples::new(Corpus::new(items), labels)?;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("stripes.model");
/// let options = Options::default().with("features", "dense-sift")?;
/// Model::train(&options, &examples, Run::default())?.save(&path)?;
///
/// let model = Model::load(&path)?;
/// let new = Corpus::new(Items::from_pictures(vec![stripes(13)?]));
/// let scores = model.predict(&new, Run::default())?.scores;
/// assert_eq!(model.classes()[model.decide(&scores)[0]], "level");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Training refuses examples that are only a Gram matrix, and whatever a
/// [`Fit`](setkern_pipeline::Fit) does. Prediction refuses items that the kernel cannot compare.
///
/// # Cost
/// Without landmarks, training computes the Gram matrix of the examples, and a new item is compared
/// with each of the [support sets](Self::support_sets).
#[derive(Debug, Clone)]
pub struct Model {
    pub(super) fit: Fit,
    pub(super) head: Head,
    /// Present exactly when the machine is a kernel SVM.
    pub(super) support: Option<StoredSets>,
    /// Of the support sets.
    pub(super) album: Option<Album>,
    weights: Vec<Weight>,
}

impl Model {
    /// The version of the file format that [`save`](Self::save) writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// Fits the kernel to the examples and trains one SVM for each class. Probabilities are
    /// calibrated on up to five held-out folds, if every class has at least two items.
    pub fn train(options: &Options, examples: &Examples, run: Run<'_>) -> Result<Self> {
        let corpus = examples.source.items("a model")?;
        let labels = &examples.labels;
        labels.check_contrast()?;
        let (fit, space, weights) =
            Space::of_training(options, corpus, Truth::Classes(labels), run)?;
        let options = fit.options();
        let all = Vec::from_iter(0..corpus.len());
        let trainer = space.trainer()?;
        trainer.check_room(options, all.len(), 1, run)?;

        let folds = examples.inner_folds(&all, CALIBRATION_FOLDS, options.seed.unwrap_or_default());
        let observer = &Relay::as_stage("SVM and calibration", run.monitor);
        announce(observer, (1 + folds.as_ref().map_or(0, Vec::len)) * labels.classes().len());
        let mut machine = trainer.train(options, labels, &all, observer)?;
        let capped =
            machine.statuses().iter().filter(|status| status.stop == Stop::IterationCap).count();
        if capped > 0 {
            run.monitor.warn(&format!(
                "{capped} SVMs stopped at the iteration cap; lower --cost, or see --repair"
            ));
        }
        let mut held_out = Vec::new();
        let watch = |split: &Split, machine: &Machine, scores: &[f64]| {
            let members = Members::of(machine, &space, labels, &split.train);
            held_out.extend(members.signs(&space, &split.test, machine.support(), scores).concat());
        };
        let calibration = match folds {
            Ok(folds) => Some(Calibration::from_outcome(
                &trainer.evaluate_with(options, labels, folds, observer, watch)?,
            )?),
            Err(cause) => {
                run.monitor.warn(&format!("the model will give no probabilities, because no folds could be held out: {cause}"));
                None
            }
        };

        let members = Some(Members::of(&machine, &space, labels, &all));
        let mut support = None;
        if let Machine::Kernel(svm) = &mut machine {
            support = Some(StoredSets::new(&fit, &corpus.select(svm.support())?, run)?);
            let renumbered = (0..svm.support().len()).collect();
            *svm = SvmModel::from_parts(
                renumbered,
                svm.coefficients().to_vec(),
                svm.biases().to_vec(),
                svm.statuses().to_vec(),
            )?;
        }
        let head = Head {
            classes: labels.classes().to_vec(),
            multi_label: labels.is_multi_label(),
            machine,
            calibration,
            members,
            held_out,
            class_type: None,
        };
        Ok(Self { fit, head, support, album: None, weights })
    }

    /// The same model with the names and thumbnails of the training items that it keeps, for
    /// [explanations](Self::explain). `items` and `names` must be those that it was trained on.
    ///
    /// # Errors
    /// If it keeps no items, as with landmarks, or there are too few items or names.
    pub fn with_thumbnails(self, items: &Items, names: &[String], run: Run<'_>) -> Result<Self> {
        let Some(Members::Support { items: kept, .. }) = &self.head.members else {
            return Err(Error::Invalid(
                match self.support {
                    Some(_) => {
                        "this model does not say which training items it keeps; train it again"
                    }
                    None => "a model on landmarks keeps no training items, and so no thumbnails",
                }
                .into(),
            ));
        };
        one_each("names", names.len(), items.len())?;
        let items = items.select(kept)?;
        let album = Album::of_names(kept.iter().map(|&item| names[item].clone()).collect());
        Ok(Self { album: Some(album.illustrated(&items, run)?), ..self })
    }

    /// Writes the model atomically, as one safetensors file with a checksum.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.fit.store(&mut archive)?;
        archive.put("classifier", &self.head)?;
        put_weights(&mut archive, &self.weights)?;
        if let Some(support) = &self.support {
            support.store(&mut archive)?;
        }
        if let Some(album) = &self.album {
            album.store(&mut archive)?;
        }
        Ok(archive.write(path, CLASSIFIER, Self::FORMAT_VERSION)?)
    }

    /// Reads a model. A damaged file, one in a later format, or a regressor's is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match AnyModel::load(path.as_ref())? {
            AnyModel::Classifier(model) => Ok(model),
            AnyModel::Regressor(_) => Err(Error::Invalid(format!(
                "{} holds a regressor, which predicts numbers, but a classifier is needed here",
                path.as_ref().display()
            ))),
        }
    }

    pub(crate) fn from_archive(archive: &Archive) -> Result<Self> {
        let fit = Fit::load(archive)?;
        let head: Head = archive.get("classifier")?;
        let (support, fits) = match &head.machine {
            Machine::Kernel(svm) => {
                let support = StoredSets::load(archive)?;
                let fits = svm.support().iter().copied().eq(0..support.len());
                (Some(support), fits)
            }
            Machine::Linear(_) => (None, true),
        };
        let counts = [
            head.machine.statuses().len(),
            head.calibration.as_ref().map_or(head.classes.len(), Calibration::classes),
        ];
        let fits = fits && head.members.as_ref().is_none_or(|members| members.suit(&head.machine));
        if !fits || counts != [head.classes.len(); 2] {
            return Err(archive.damaged("its parts do not fit together").into());
        }
        let album = Album::load(archive, head.machine.support().len())?;
        Ok(Self { fit, head, support, album, weights: get_weights(archive)? })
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

    /// The class names, in the order of the scores.
    pub fn classes(&self) -> &[String] {
        &self.head.classes
    }

    /// The same model, whose class names stand for values of this NumPy type.
    #[doc(hidden)]
    #[must_use]
    pub fn with_class_type(mut self, name: Option<String>) -> Self {
        self.head.class_type = name;
        self
    }

    /// What [`with_class_type`](Self::with_class_type) was given.
    #[doc(hidden)]
    pub fn class_type(&self) -> Option<&str> {
        self.head.class_type.as_deref()
    }

    /// Whether an item may have any number of classes.
    pub fn is_multi_label(&self) -> bool {
        self.head.multi_label
    }

    /// How many training sets it keeps; 0 with landmarks.
    pub fn support_sets(&self) -> usize {
        self.support.as_ref().map_or(0, StoredSets::len)
    }

    /// How each class's solver ended.
    pub fn statuses(&self) -> &[Status] {
        self.head.machine.statuses()
    }

    /// Whether it can give [`probabilities`](Self::probabilities).
    pub fn is_calibrated(&self) -> bool {
        self.head.calibration.is_some()
    }

    /// The SVMs' decision values: a row for each item, a column for each class.
    pub fn decision_values(&self, corpus: &Corpus, run: Run<'_>) -> Result<Vec<f64>> {
        Ok(self.predict(corpus, run)?.scores)
    }

    /// The classes that one item's decision values choose: the best, or for multi-label data all
    /// that are positive.
    pub fn decide(&self, scores: &[f64]) -> Vec<usize> {
        if self.is_multi_label() {
            (0..scores.len()).filter(|&class| scores[class] > 0.0).collect()
        } else {
            best_class(scores).into_iter().collect()
        }
    }

    /// Calibrated probabilities for rows of decision values. These cannot show that an item had no
    /// features, so [`Predictions::probabilities`](super::Predictions::probabilities) is safer.
    pub fn probabilities(&self, scores: &[f64]) -> Result<Vec<f64>> {
        let missing = || {
            Error::Invalid("this model has no probabilities: calibration needs two training items in every class".into())
        };
        let calibration = self.head.calibration.as_ref().ok_or_else(missing)?;
        let mut all = Vec::new();
        for row in scores.chunks(self.classes().len()) {
            all.extend(calibration.probabilities(row)?);
        }
        Ok(all)
    }
}
