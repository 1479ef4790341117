//! Explanations as the plain numbers that their page draws.

use std::collections::BTreeMap;

use rayon::prelude::*;
use setkern_pipeline::{Corpus, Run};
use setkern_report::{Card, Explained, ExplanationReport, Match, Scene};

use super::{Explanation, Model, Neighbour};
use crate::study::cards::{MOST_SHOWN, Shown, in_words};
use crate::study::drawing::item_scene;
use crate::study::error::{Result, one_each};

/// The longer side of a new item's picture, in pixels.
const SIDE: usize = 280;

impl Model {
    /// The page that [explains](Self::explain) the first 500 items of `corpus`, under these `names`.
    /// With `reject`, it marks those that are [refused](super::Predictions::refused) at that rate.
    /// Add a title, then call [`ExplanationReport::to_html`].
    pub fn explanation_report(
        &self,
        corpus: &Corpus,
        names: &[String],
        reject: Option<f64>,
        run: Run<'_>,
    ) -> Result<ExplanationReport> {
        one_each("names", names.len(), corpus.len())?;
        if corpus.len() > MOST_SHOWN {
            let count = corpus.len();
            run.monitor
                .warn(&format!("the page explains only the first {MOST_SHOWN} of {count} items"));
        }
        let corpus = corpus.select(&Vec::from_iter(0..corpus.len().min(MOST_SHOWN)))?;
        let (predictions, explanations) = self.explain_at_once(&corpus, run)?;
        let probabilities = predictions.probabilities().ok();
        let refused = reject.map(|rate| predictions.refused(rate)).transpose()?;
        let scenes = (0..corpus.len()).into_par_iter();
        let scenes = scenes.map(|at| item_scene(corpus.items(), at, &names[at], SIDE));

        let mut report = ExplanationReport::default();
        let mut shown = Shown::default();
        for (at, scene) in scenes.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            let Explanation { winner, nearest, .. } = &explanations[at];
            let mut item = self.explained(scene, &explanations[at]);
            let classes = [winner.class, explanations[at].runner_up.class];
            let row = probabilities.as_ref().map(|all| &all[at * self.classes().len()..]);
            item.probabilities = row.map(|row| classes.map(|class| row[class]));
            if predictions.featureless[at] {
                item.doubt = "This item has no features, so any class is a guess.".into();
            } else if refused.as_ref().is_some_and(|refused| refused[at]) {
                item.doubt =
                    "Refused: this item is unlike the training items of every class.".into();
            }
            for neighbour in nearest.iter().filter(|_| !predictions.featureless[at]) {
                let card = shown.card(neighbour.support);
                if card == report.cards.len() {
                    report.cards.push(self.card(neighbour)?);
                }
                let is_known = !neighbour.classes.is_empty();
                let agrees = is_known.then(|| neighbour.classes.contains(&winner.class));
                item.nearest.push(Match::new(card, neighbour.similarity, agrees));
            }
            report.items.push(item);
        }
        report.description = format!(
            "A model of {} classes, on the kernel {}. A class’s decision value is its bias plus a term from each part of the kernel, and the highest value wins.",
            self.classes().len(),
            self.options().part_names().join(", ")
        );
        report.notes = self.caveats(&explanations);
        Ok(report)
    }

    fn caveats(&self, explanations: &[Explanation]) -> Vec<String> {
        if self.support.is_none() {
            return vec!["A model on landmarks keeps no training items and compares whole vectors, so only its parts can be shown.".into()];
        }
        let mut notes = vec![format!(
            "The nearest training items are among the {} that the model keeps, with their similarity. ✓ marks those of the winning class.",
            self.support_sets()
        )];
        if self.album.is_none() {
            notes[0] +=
                " It holds no names or pictures of them; train with --thumbnails to see those.";
        }
        let parts = explanations.first().map_or(&[][..], |first| &first.winner.parts);
        let is_whole =
            |part: &usize| explanations.iter().all(|one| one.winner.parts[*part].points.is_empty());
        let whole =
            Vec::from_iter((0..parts.len()).filter(is_whole).map(|part| parts[part].part.as_str()));
        if !whole.is_empty() {
            notes.push(format!("No terms of single points are drawn for {}.", whole.join(", ")));
        }
        notes
    }

    fn card(&self, neighbour: &Neighbour) -> Result<Card> {
        let scene = match (&self.album, neighbour.item) {
            (Some(album), _) => album.scene(neighbour.support)?,
            (None, Some(item)) => Scene::new(format!("training item {item}"), Vec::new(), None),
            (None, None) => {
                Scene::new(format!("support set {}", neighbour.support), Vec::new(), None)
            }
        };
        Ok(Card::new(scene, in_words(self.classes(), &neighbour.classes)))
    }

    fn explained(&self, scene: Scene, explanation: &Explanation) -> Explained {
        let both = [&explanation.winner, &explanation.runner_up];
        let mut terms = Vec::new();
        // Parts on the same points vote together.
        let mut votes = BTreeMap::<[u64; 2], [f64; 2]>::new();
        for (first, second) in both[0].parts.iter().zip(&both[1].parts) {
            terms.push((first.part.clone(), [first.total, second.total]));
            for (point, (a, b)) in first.points.iter().zip(&second.points).enumerate() {
                let node = scene.points.get(point).map(|at| [at.x, at.y]);
                if let Some(place) = first.places.get(point).copied().or(node) {
                    let vote = votes.entry(place.map(f64::to_bits)).or_default();
                    *vote = [vote[0] + a, vote[1] + b];
                }
            }
        }
        terms.push(("bias".into(), both.map(|decision| decision.bias)));
        let classes = both.map(|decision| &self.classes()[decision.class]);
        let mut item = Explained::new(scene, classes, both.map(|decision| decision.value));
        item.votes =
            votes.into_iter().map(|(place, vote)| (place.map(f64::from_bits), vote)).collect();
        item.terms = terms;
        item
    }
}
