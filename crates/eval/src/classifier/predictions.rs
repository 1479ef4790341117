//! A model's answers for new items, and how far they can be trusted.

use setkern_pipeline::{Corpus, Run};

use super::Model;
use super::familiarity::{Signs, familiarity};
use crate::study::error::{Error, Result};
use crate::study::space::Space;

/// What a [`Model`] says of some items.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predictions<'a> {
    model: &'a Model,
    /// The decision values: a row for each item, a column for each class.
    pub scores: Vec<f64>,
    /// Whether each item is without features: an empty set, or a picture of one shade.
    pub featureless: Vec<bool>,
    signs: Vec<Signs>,
}

impl Model {
    /// Scores new items. It warns of those that have no features.
    pub fn predict(&self, corpus: &Corpus, run: Run<'_>) -> Result<Predictions<'_>> {
        self.predict_with(corpus, run, |_| ())
    }

    /// Also shows `visit` each batch of items as the machine sees it.
    pub(super) fn predict_with(
        &self,
        corpus: &Corpus,
        run: Run<'_>,
        mut visit: impl FnMut(&Space<'_>),
    ) -> Result<Predictions<'_>> {
        let machine = &self.head.machine;
        let mut scores = Vec::new();
        let mut signs = Vec::new();
        let featureless =
            Space::each_batch(&self.fit, self.support.as_ref(), corpus, run, |space| {
                let own = machine.score_all(space)?;
                if let Some(members) = &self.head.members {
                    let items = Vec::from_iter(0..own.len() / self.classes().len());
                    signs.extend(members.signs(space, &items, machine.support(), &own));
                }
                scores.extend(own);
                visit(space);
                Ok(())
            })?;
        Ok(Predictions { model: self, scores, featureless, signs })
    }

    fn held_out(&self) -> Result<&[Signs]> {
        let cause = match (&self.head.members, self.head.held_out.as_chunks().0) {
            (None, _) => {
                "it was made by an earlier setkern, which kept no threshold; train it again"
            }
            (_, []) => {
                "the threshold comes from held-out items; train it again with at least two in every class"
            }
            (_, signs) => return Ok(signs),
        };
        Err(Error::Invalid(format!("this model cannot refuse items: {cause}")))
    }

    /// Checks before the long work that [`Predictions::refused`] will take `rate`, and warns if too
    /// few items were held out to meet it.
    #[doc(hidden)]
    pub fn check_rejection(&self, rate: f64, run: Run<'_>) -> Result<()> {
        if !(0.0..1.0).contains(&rate) {
            return Err(Error::Invalid(format!(
                "the rate of refusal must be a fraction from 0 to below 1, such as 0.05, not {rate:?}"
            )));
        }
        let count = self.held_out()?.len();
        // Whatever is below all held-out items in either sign is refused.
        let least = 2.0 / (count + 1) as f64;
        if rate > 0.0 && least > 1.5 * rate {
            run.monitor.warn(&format!(
                "the model has only {count} held-out items, so up to about {least:.2} of known items will be refused, not {rate:?}"
            ));
        }
        Ok(())
    }
}

impl Predictions<'_> {
    /// Calibrated probabilities, laid out as the scores. An item without features gets the same for
    /// every class: one over their number, or ½ if they may overlap.
    pub fn probabilities(&self) -> Result<Vec<f64>> {
        let classes = self.model.classes().len();
        let even = if self.model.is_multi_label() { 0.5 } else { 1.0 / classes as f64 };
        let mut all = self.model.probabilities(&self.scores)?;
        let rows = all.chunks_mut(classes).zip(&self.featureless);
        rows.filter(|row| *row.1).for_each(|(row, _)| row.fill(even));
        Ok(all)
    }

    /// For each item, the share of held-out training items that fitted their class less well. It is
    /// about uniform from 0 to 1 on items of the known classes, and 0 on an item without features.
    ///
    /// # Errors
    /// If the model holds nothing of held-out items, and so must be trained again.
    pub fn familiarity(&self) -> Result<Vec<f64>> {
        let mut shares = familiarity(self.model.held_out()?, &self.signs);
        shares
            .iter_mut()
            .zip(&self.featureless)
            .filter(|item| *item.1)
            .for_each(|item| *item.0 = 0.0);
        Ok(shares)
    }

    /// Whether each item is unlike all classes: its [familiarity](Self::familiarity) is below `rate`,
    /// as that of about this share of known items is too. Items without features always are.
    ///
    /// # Errors
    /// If `rate` is not from 0 to below 1, or the model has no familiarity to give.
    pub fn refused(&self, rate: f64) -> Result<Vec<bool>> {
        self.model.check_rejection(rate, Run::default())?;
        let items = self.familiarity()?.into_iter().zip(&self.featureless);
        Ok(items.map(|(share, &is_blank)| is_blank || share < rate).collect())
    }
}
