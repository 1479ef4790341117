//! The results of classifiers.

use serde_json::Value;
use setkern_eval::Outcome;
use setkern_eval::classifier::{Experiment, Trial};
use setkern_pipeline::{KernelKind, Monitor};

use super::{Page, Results, Table, points, weights};
use crate::failure::Result;
use crate::output;
use crate::output::terminal::Terminal;

pub struct Classes<'a> {
    pub experiment: &'a Experiment<'a>,
    pub trials: &'a [Trial],
}

impl Classes<'_> {
    fn diagnoses(&self) -> impl Iterator<Item = String> {
        self.trials.iter().enumerate().filter_map(|(row, trial)| diagnosis(row, trial))
    }
}

impl Results for Classes<'_> {
    fn description(&self) -> String {
        self.experiment.description()
    }

    fn warn(&self, terminal: &Terminal) {
        self.trials.iter().flat_map(Trial::doubts).for_each(|doubt| terminal.warn(&doubt));
    }

    fn json(&self) -> Vec<Value> {
        self.trials.iter().map(Trial::to_json).collect()
    }

    fn table(&self, varied: &[String]) -> Table {
        let rows = || self.trials.iter();
        let percent = |of: fn(&Outcome) -> f64| {
            rows().map(move |trial| format!("{:.2}", 100.0 * of(&trial.outcome)))
        };
        let area =
            |of: fn(&Outcome) -> f64| rows().map(move |trial| format!("{:.4}", of(&trial.outcome)));
        let mut table = Table::new(rows().map(|trial| &trial.options), varied);
        table.numbers("EER %", percent(Outcome::eer));
        table.numbers("± sd", percent(Outcome::eer_sd));
        if self.trials.len() > 1 {
            let difference =
                |trial: &Trial| trial.difference.map_or("-".into(), |by| points(by.eer));
            table.numbers("Δ EER [95%]", rows().map(difference));
        }
        table.numbers("accuracy %", percent(Outcome::accuracy));
        table.numbers("AUC", area(Outcome::auc));
        table.numbers("AP", area(Outcome::average_precision));
        table.numbers("seconds", rows().map(|trial| format!("{:.1}", trial.seconds.total)));
        table.words("SVM", rows().map(|trial| trial.solver_status().into()));
        self.diagnoses().for_each(|note| table.note(note));
        table.explain("EER", rows().any(|trial| !trial.chosen.is_empty()));
        weights::note(&mut table, rows().map(|trial| &trial.weights[..]));
        table
    }

    fn scores(&self) -> Vec<Vec<String>> {
        let experiment = self.experiment;
        let classes = experiment.labels().classes();
        let mut entries = Vec::new();
        for (fold, scored) in self.trials[0].outcome.splits().iter().enumerate() {
            entries.extend(
                scored
                    .split
                    .test
                    .iter()
                    .zip(scored.scores.chunks_exact(classes.len()))
                    .map(|(&item, scores)| (item, fold, scores)),
            );
        }
        entries.sort_by_key(|&(item, fold, _)| (item, fold));
        let header = ["name", "fold"]
            .into_iter()
            .chain(classes.iter().map(String::as_str))
            .map(output::text)
            .collect();
        let row = |(item, fold, scores): (usize, usize, &[f64])| {
            [output::text(&experiment.name(item)), fold.to_string()]
                .into_iter()
                .chain(scores.iter().copied().map(output::number))
                .collect()
        };
        [header].into_iter().chain(entries.into_iter().map(row)).collect()
    }

    fn report(&self, page: Page<'_>) -> Result<String> {
        let mut report = self.experiment.report(page.title, self.trials, page.varied)?;
        report.command = page.command;
        report.warnings = page.warnings;
        report.notes.extend(self.diagnoses());
        Ok(report.to_html()?)
    }
}

fn diagnosis(row: usize, trial: &Trial) -> Option<String> {
    let found = trial.diagnostics.as_ref()?;
    let residuals: Vec<String> =
        found.residuals.iter().map(|&residual| output::rounded(residual)).collect();
    let verdict = |holds| if holds { "holds" } else { "fails" };
    let theory = (trial.options.kernel == Some(KernelKind::CdkPaper)).then(|| {
        format!(
            "ζ = {}, condition 4 {}, condition 5 {}; ",
            output::rounded(found.zeta),
            verdict(found.condition_4()),
            verdict(found.condition_5())
        )
    });
    let residuals = if residuals.is_empty() { "none".into() } else { residuals.join(" ") };
    Some(format!(
        "row {} ({}): {}residual per iteration: {residuals}",
        row + 1,
        trial.options.get("kernel")?,
        theory.unwrap_or_default()
    ))
}
