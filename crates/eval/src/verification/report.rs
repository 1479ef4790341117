//! Trials on pairs as the plain numbers that the report draws.

use setkern_io::{Item, Picture};
use setkern_report::{Mistake, Report, Row};

use super::{Experiment, Pair, Trial};
use crate::study::drawing::{MISTAKES, thumbnail};
use crate::study::error::Result;
use crate::study::rows::{TUNED, as_flags, report_parts, row_phrases};

/// The longer side of each picture of a pair, and the gap between them, in pixels.
const SIDE: usize = 96;
const GAP: usize = 4;

impl Experiment<'_> {
    /// The report on `trials`, with their ROC and DET curves. The rows are told apart by the options
    /// named in `varied`. Add the command and any warnings, then call [`Report::to_html`].
    pub fn report(&self, title: &str, trials: &[Trial], varied: &[String]) -> Result<Report> {
        let mut report = Report::new(title, [""; 0]);
        report.description = format!("{}.", self.description());
        report.notes.push(
            "A pair is taken for the same if its similarity reaches the threshold; those that are the same are the positives. \
             The figures are for all folds under one threshold. The spread of the EER is over the folds."
                .into(),
        );
        if trials.len() > 1 {
            report.notes.push("Differences from the first row are in percentage points, with paired 95% intervals from a bootstrap over the classes.".into());
        }
        report
            .notes
            .extend(trials.iter().any(|trial| !trial.chosen.is_empty()).then(|| TUNED.into()));
        let options = Vec::from_iter(trials.iter().map(|trial| &trial.options));
        for (trial, label) in trials.iter().zip(row_phrases(&options, varied)) {
            let outcome = &trial.outcome;
            let eer = outcome.eer();
            let mut row = Row::new(format!("{label}; threshold {:.3}", eer.threshold), eer.rate);
            row.eer_sd = (self.splits().len() > 1).then(|| outcome.eer_sd());
            row.eer_difference = trial.difference.map(|by| [by.estimate, by.low, by.high]);
            row.auc = Some(outcome.roc().auc());
            row.average_precision = Some(outcome.roc().average_precision());
            row.seconds = Some(trial.seconds.total);
            row.options = as_flags(&trial.options);
            row.parts = report_parts(&trial.weights, std::iter::empty());
            let curve = outcome.curve().into_iter();
            row.roc = curve.map(|at| (at.false_positive_rate, at.true_positive_rate)).collect();
            row.roc.push((eer.rate, 1.0 - eer.rate));
            row.mistakes = self.mistakes(outcome.pairs(), eer.threshold)?;
            report.rows.push(row);
        }
        Ok(report)
    }

    /// The pairs farthest on the wrong side, as many of each sort, and no item twice in a sort.
    fn mistakes(&self, pairs: &[Pair], threshold: f64) -> Result<Vec<Mistake>> {
        let margin = |pair: &Pair| (pair.similarity - threshold).abs();
        let mut all = Vec::new();
        for (is_same, words) in [(false, ["different", "same"]), (true, ["same", "different"])] {
            let is_wrong = |pair: &&Pair| {
                pair.is_same() == is_same && (pair.similarity < threshold) == is_same
            };
            let mut wrong = Vec::from_iter(pairs.iter().filter(is_wrong));
            wrong.sort_by(|a, b| margin(b).total_cmp(&margin(a)));
            let mut seen = std::collections::HashSet::new();
            let is_new = |pair: &&Pair| {
                let is_new = !pair.items.iter().any(|item| seen.contains(item));
                seen.extend(pair.items.into_iter().filter(|_| is_new));
                is_new
            };
            for pair in wrong.into_iter().filter(is_new).take(MISTAKES / 2) {
                let name = pair.items.map(|item| self.name(item)).join(" and ");
                let mut mistake = Mistake::new(name, words[0], words[1], margin(pair));
                if let (Some(a), Some(b)) =
                    (self.picture(pair.items[0])?, self.picture(pair.items[1])?)
                {
                    mistake.thumbnail = Some(thumbnail(&side_by_side([a, b])?, 2 * SIDE + GAP)?);
                }
                all.push(mistake);
            }
        }
        Ok(all)
    }

    fn picture(&self, item: usize) -> Result<Option<Picture>> {
        let found = self.design.locate(item).filter(|(corpus, _)| corpus.items().are_pictures());
        Ok(match found.map(|(corpus, at)| corpus.items().load(at)).transpose()? {
            Some(Item::Picture(picture)) => Some(picture.thumbnail(SIDE)),
            _ => None,
        })
    }
}

fn side_by_side(pair: [Picture; 2]) -> Result<Picture> {
    let width = pair[0].width() + GAP + pair[1].width();
    let height = pair[0].height().max(pair[1].height());
    let mut pixels = vec![[u8::MAX; 3]; width * height];
    for (picture, left) in pair.iter().zip([0, pair[0].width() + GAP]) {
        for (at, pixel) in picture.pixels().chunks(picture.channels()).enumerate() {
            let place = at / picture.width() * width + left + at % picture.width();
            pixels[place] = std::array::from_fn(|channel| pixel[channel % pixel.len()]);
        }
    }
    Ok(Picture::rgb(width, height, pixels.into_flattened())?)
}
