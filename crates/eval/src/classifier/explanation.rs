//! Why a model gave an item its class.

use setkern_pipeline::{Attribution, Corpus, Run};

use super::familiarity::Members;
use super::machine::Machine;
use super::{Model, Predictions};
use crate::study::error::Result;
use crate::study::space::Space;

/// How many training items an explanation names.
const NEAREST: usize = 6;
/// Items whose features are in memory at once.
const BATCH: usize = 256;

/// The reasons for one prediction.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The class with the highest decision value.
    pub winner: Decision,
    /// The class with the next highest.
    pub runner_up: Decision,
    /// The most similar of the training items that the model keeps, best first. With landmarks
    /// it is empty.
    pub nearest: Vec<Neighbour>,
}

/// One class's decision value, which is its bias plus the totals of the parts.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// An index into [`Model::classes`].
    pub class: usize,
    /// The decision value.
    pub value: f64,
    /// What every item gets.
    pub bias: f64,
    /// What each part of the kernel adds, and each of the item's points in it.
    pub parts: Vec<Attribution>,
}

/// A training item that resembles a new one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its place among the model's support sets.
    pub support: usize,
    /// Its place among the training items, if the model's file says.
    pub item: Option<usize>,
    /// Its name, if the model has [thumbnails](Model::with_thumbnails).
    pub name: Option<String>,
    /// Its classes, as far as the model knows them.
    pub classes: Vec<usize>,
    /// The kernel's cosine between the two.
    pub similarity: f64,
}

/// The indices of the `count` largest values, largest first.
fn largest(values: &[f64], count: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order.truncate(count);
    order
}

impl Model {
    /// Explains each item's prediction. With an exact kernel that takes several times as long as
    /// predicting.
    ///
    /// ```
    /// use setkern_eval::Labels;
    /// use setkern_eval::classifier::{Examples, Model};
    /// use setkern_io::{Items, Picture};
    /// use setkern_pipeline::{Corpus, Options, Run};
    ///
    /// let stripes = |i: usize| {
    ///     let phase = move |p: usize| (if i % 2 == 0 { p % 32 } else { p / 32 } + i) % 8;
    ///     Picture::grey(32, 32, (0..1024).map(|p| 30 * phase(p) as u8).collect())
    /// };
    /// let corpus = |items: std::ops::Range<usize>| {
    ///     items.map(stripes).collect::<Result<_, _>>().map(Items::from_pictures).map(Corpus::new)
    /// };
    /// let examples = Examples::new(corpus(0..6)?, Labels::from_ids(&[0, 1, 0, 1, 0, 1]))?;
    /// let (options, run) = (Options::default().with("features", "dense-sift")?, Run::default());
    /// let model = Model::train(&options, &examples, run)?;
    ///
    /// let winner = model.explain(&corpus(7..8)?, run)?.remove(0).winner;
    /// let points: f64 = winner.parts[0].points.iter().sum();
    /// assert!(winner.class == 1 && (winner.bias + points - winner.value).abs() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain(&self, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Explanation>> {
        let mut all = Vec::new();
        for batch in Vec::from_iter(0..corpus.len()).chunks(BATCH) {
            all.extend(self.explain_at_once(&corpus.select(batch)?, run)?.1);
        }
        Ok(all)
    }

    pub(super) fn explain_at_once(
        &self,
        corpus: &Corpus,
        run: Run<'_>,
    ) -> Result<(Predictions<'_>, Vec<Explanation>)> {
        corpus.extract(self.options(), run)?;
        let mut nearest = Vec::new();
        let mut vectors = Vec::new();
        let predictions = self.predict_with(corpus, run, |space| match space {
            Space::Gram(gram, _) => {
                let cosines = gram.clone().into_owned().normalized();
                nearest.extend((0..gram.rows()).map(|item| self.neighbours(cosines.row(item))));
            }
            Space::Vectors(values, _) => vectors.extend(values),
        })?;
        nearest.resize(corpus.len(), Vec::new());
        let rows = || predictions.scores.chunks(self.classes().len());
        let leaders = Vec::from_iter(
            rows().map(|row| largest(row, 2)).map(|two| [two[0], two[two.len() - 1]]),
        );

        let (terms, biases) = match (&self.head.machine, &self.support) {
            (Machine::Kernel(svm), Some(support)) => {
                let of_class =
                    |class| &svm.coefficients()[class * support.len()..][..support.len()];
                let coefficients = Vec::from_iter(leaders.iter().map(|two| two.map(of_class)));
                (self.fit.attribute(corpus, support, &coefficients, run)?, svm.biases())
            }
            (Machine::Linear(svm), _) => {
                let terms = vectors.chunks(svm.dim()).zip(&leaders).map(|(vector, two)| {
                    two.map(|class| {
                        self.fit.attribute_vector(vector, &svm.weights()[class * svm.dim()..])
                    })
                });
                (terms.collect(), svm.biases())
            }
            (Machine::Kernel(_), None) => unreachable!("a kernel machine has its support sets"),
        };
        let mut all = Vec::new();
        for (((row, classes), [first, second]), nearest) in
            rows().zip(leaders).zip(terms).zip(nearest)
        {
            let decision = |class: usize, parts| Decision {
                class,
                value: row[class],
                bias: biases[class],
                parts,
            };
            let winner = decision(classes[0], first);
            all.push(Explanation { winner, runner_up: decision(classes[1], second), nearest });
        }
        Ok((predictions, all))
    }

    fn neighbours(&self, cosines: &[f64]) -> Vec<Neighbour> {
        let neighbour = |support: usize| {
            let (item, classes) = match &self.head.members {
                Some(Members::Support { items, classes }) => {
                    (Some(items[support]), classes[support].clone())
                }
                _ => (None, self.classes_by_sign(support)),
            };
            let name = self.album.as_ref().map(|album| album.names[support].clone());
            Neighbour { support, item, name, classes, similarity: cosines[support] }
        };
        largest(cosines, NEAREST).into_iter().map(neighbour).collect()
    }

    /// Under the hinge loss, only a member of a class has a positive coefficient in it.
    fn classes_by_sign(&self, support: usize) -> Vec<usize> {
        let is_plain = self.options().repair.is_none()
            && self.options().loss != Some(setkern_pipeline::SvmLoss::Squared);
        let Machine::Kernel(svm) = &self.head.machine else { return Vec::new() };
        let column = svm.coefficients().iter().skip(support).step_by(svm.support().len());
        column.enumerate().filter(|entry| is_plain && *entry.1 > 0.0).map(|entry| entry.0).collect()
    }
}
