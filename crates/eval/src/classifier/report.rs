//! Trials as the plain numbers that the report draws.

use setkern_report::{GramMatrix, Mistake, Report, Row};

use super::{Experiment, Trial};
use crate::study::cards::in_words;
use crate::study::drawing::MISTAKES;
use crate::study::error::Result;
use crate::study::rows::{TUNED, as_flags, report_parts, row_phrases};
use crate::{Outcome, Roc, ScoredSplit, best_class};

/// Points of a mean curve on each side of its EER. They crowd toward it.
const STEPS: i32 = 200;
/// Without residuals of its own, a row shows at least this many iterations,
const TRACED_ITERATIONS: usize = 6;
/// on a sample of this many sets.
const TRACED_SETS: usize = 24;

impl Experiment<'_> {
    /// The report on `trials`, whose rows are told apart by the options named in `varied`. Add
    /// the command and any warnings, then call [`Report::to_html`].
    pub fn report(&self, title: &str, trials: &[Trial], varied: &[String]) -> Result<Report> {
        let mut report = Report::new(title, self.labels().classes().to_vec());
        report.description = format!("{}.", self.description());
        report.notes.push(
            "The EER is taken per class and split, then averaged; its spread is the standard deviation over classes. \
             The spread of the accuracy is over splits. The curves are averaged like the EER."
                .into(),
        );
        if trials.len() > 1 {
            report.notes.push(
                "Differences from the first row are in percentage points, with paired 95% intervals from a bootstrap over the test items."
                    .into(),
            );
        }
        if trials.iter().any(|trial| !trial.chosen.is_empty()) {
            report.notes.push(TUNED.into());
        }
        let options = Vec::from_iter(trials.iter().map(|trial| &trial.options));
        for (trial, label) in trials.iter().zip(row_phrases(&options, varied)) {
            report.rows.push(self.row(label, trial)?);
        }
        Ok(report)
    }

    fn row(&self, label: String, trial: &Trial) -> Result<Row> {
        let outcome = &trial.outcome;
        let labels = self.labels();
        let mut row = Row::new(label, outcome.eer());
        row.eer_sd = Some(outcome.eer_sd());
        row.accuracy = Some(outcome.accuracy());
        row.eer_difference = trial.difference.map(|by| [by.eer.estimate, by.eer.low, by.eer.high]);
        row.accuracy_sd = (outcome.splits().len() > 1).then(|| outcome.accuracy_sd());
        row.auc = Some(outcome.auc());
        row.average_precision = Some(outcome.average_precision());
        row.seconds = Some(trial.seconds.total);
        row.options = as_flags(&trial.options);
        row.parts = report_parts(
            &trial.weights,
            trial.alone.iter().map(|alone| [alone.eer(), alone.accuracy()]),
        );
        row.class_eer = vec![f64::NAN; labels.classes().len()];
        outcome.classes().iter().for_each(|class| row.class_eer[class.class] = class.eer);

        row.roc = mean_curve(outcome);
        if let Some(confusion) = outcome.confusion() {
            row.confusion =
                confusion.counts().chunks(confusion.classes()).map(<[usize]>::to_vec).collect();
        }
        if let Some(heat) = &trial.heat {
            let classes = heat.items.iter().map(|&item| labels.of(item).first().copied());
            row.gram =
                Some(GramMatrix::from_fn(classes, |i, j| heat.values[i * heat.items.len() + j])?);
        }
        row.mistakes = self.mistakes(outcome)?;

        if let Some(diagnostics) =
            trial.diagnostics.as_ref().filter(|diagnostics| diagnostics.residuals.len() > 1)
        {
            row.residuals.clone_from(&diagnostics.residuals);
            row.residual_caption =
                "Relative change of the point kernel at each iteration, over all fitted sets."
                    .into();
        } else if let Some(corpus) = self.design.source.corpus() {
            let used = trial.options.iterations.unwrap_or(1);
            let sample = corpus.sample(TRACED_SETS, 0)?;
            // Iterations that the row never ran may overflow, which must not cost the report.
            row.residuals =
                setkern_pipeline::residuals(&trial.options, &sample, used.max(TRACED_ITERATIONS))
                    .unwrap_or_default();
            row.residual_caption = format!(
                "Relative change of the point kernel at each iteration, on a sample of {} sets. This row stops after iteration {used}.",
                sample.len()
            );
        }
        Ok(row)
    }

    /// The test items that are most confidently wrong.
    fn mistakes(&self, outcome: &Outcome) -> Result<Vec<Mistake>> {
        let labels = self.labels();
        let judge = |(item, scores): (usize, &[f64])| {
            let (predicted, margin) = if labels.is_multi_label() {
                let wrong_by = |(class, &score): (usize, &f64)| {
                    if labels.has(item, class) { -score } else { score }
                };
                let margin = scores.iter().enumerate().map(wrong_by).fold(0.0, f64::max);
                ((0..scores.len()).filter(|&class| scores[class] > 0.0).collect(), margin)
            } else {
                let best = best_class(scores)?;
                (vec![best], scores[best] - scores[*labels.of(item).first()?])
            };
            (predicted != labels.of(item)).then_some((item, predicted, margin))
        };
        let mut wrong: Vec<(usize, Vec<usize>, f64)> =
            scored_items(outcome).filter_map(judge).collect();
        wrong.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut seen = std::collections::HashSet::new();
        let names = |classes: &[usize]| match classes {
            [] => "none".to_owned(),
            _ => in_words(labels.classes(), classes),
        };
        let mistake = |(item, predicted, margin): (usize, Vec<usize>, f64)| {
            let mistake =
                Mistake::new(self.name(item), names(labels.of(item)), names(&predicted), margin);
            self.design.illustrated(mistake, item)
        };
        wrong.into_iter().filter(|entry| seen.insert(entry.0)).take(MISTAKES).map(mistake).collect()
    }
}

/// The mean ROC curve over splits, then classes. It is taken along lines of equal FPR − FNR, so it
/// has equal error rates exactly at the mean EER, which a curve of pooled scores does not.
fn mean_curve(outcome: &Outcome) -> Vec<(f64, f64)> {
    let labels = outcome.labels();
    let classes = labels.classes().len();
    let gaps =
        Vec::from_iter((-STEPS..=STEPS).map(|step| (f64::from(step) / f64::from(STEPS)).powi(3)));
    let mean = |curves: Vec<Vec<f64>>| {
        let at = |k: usize| curves.iter().map(|curve| curve[k]).sum::<f64>() / curves.len() as f64;
        (!curves.is_empty()).then(|| Vec::from_iter((0..gaps.len()).map(at)))
    };
    let false_positive_rates = |class: usize, scored: &ScoredSplit| {
        let scores = Vec::from_iter(scored.scores.iter().skip(class).step_by(classes).copied());
        let truths = Vec::from_iter(scored.split.test.iter().map(|&item| labels.has(item, class)));
        let roc = Roc::new(&scores, &truths).ok()?;
        let vertices = Vec::from_iter(roc.points().map(|point| {
            (point.false_positive_rate + point.true_positive_rate - 1.0, point.false_positive_rate)
        }));
        let rate = |&gap: &f64| {
            let next =
                vertices.partition_point(|vertex| vertex.0 < gap).clamp(1, vertices.len() - 1);
            let (from, to) = (vertices[next - 1], vertices[next]);
            from.1 + (to.1 - from.1) * (gap - from.0) / (to.0 - from.0)
        };
        Some(gaps.iter().map(rate).collect())
    };
    let of_class = |class| {
        mean(
            outcome
                .splits()
                .iter()
                .filter_map(|scored| false_positive_rates(class, scored))
                .collect(),
        )
    };
    let rates = mean((0..classes).filter_map(of_class).collect()).unwrap_or_default();
    rates
        .into_iter()
        .zip(&gaps)
        .map(|(rate, gap)| (rate, (1.0 + gap - rate).clamp(0.0, 1.0)))
        .collect()
}

fn scored_items(outcome: &Outcome) -> impl Iterator<Item = (usize, &[f64])> {
    let classes = outcome.labels().classes().len();
    outcome.splits().iter().flat_map(move |scored| {
        scored.split.test.iter().copied().zip(scored.scores.chunks_exact(classes))
    })
}
