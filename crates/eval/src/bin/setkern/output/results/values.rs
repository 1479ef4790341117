//! The results of regressors.

use serde_json::Value;
use setkern_eval::regression::Prediction;
use setkern_eval::regressor::{Experiment, Trial};
use setkern_pipeline::Monitor;

use super::{Page, Results, Table, weights};
use crate::failure::Result;
use crate::output::terminal::Terminal;
use crate::output::{number, text};

pub struct Values<'a> {
    pub experiment: &'a Experiment<'a>,
    pub trials: &'a [Trial],
}

impl Results for Values<'_> {
    fn description(&self) -> String {
        self.experiment.description()
    }

    fn warn(&self, terminal: &Terminal) {
        let targets = self.experiment.targets();
        if targets.iter().all(|&target| target == targets[0]) {
            terminal.warn(&format!(
                "every target is {}, so there is nothing to learn",
                setkern_io::brief(targets[0])
            ));
        }
    }

    fn json(&self) -> Vec<Value> {
        self.trials.iter().map(Trial::to_json).collect()
    }

    fn table(&self, varied: &[String]) -> Table {
        let rows = || self.trials.iter();
        // All errors get the decimals that show four digits of the least.
        let least = rows().map(|trial| trial.outcome.metrics.mae).fold(f64::INFINITY, f64::min);
        let error = |value: f64, sign: &str| match least.log10().floor() {
            power @ -5.0..=9.0 => format!("{sign}{value:.*}", (3.0 - power) as usize),
            _ => format!("{sign}{value:.3e}"),
        };
        let errors = |of: fn(&Trial) -> f64| rows().map(move |trial| error(of(trial), ""));
        let mut table = Table::new(rows().map(|trial| &trial.options), varied);
        table.numbers("MAE", errors(|trial| trial.outcome.metrics.mae));
        if self.experiment.splits().len() > 1 {
            table.numbers("± sd", errors(|trial| trial.outcome.mae_sd()));
        }
        if self.trials.len() > 1 {
            let difference = |trial: &Trial| {
                let Some(by) = trial.mae_difference else { return "-".into() };
                let [estimate, low, high] = [by.estimate, by.low, by.high]
                    .map(|value| error(value.abs(), if value < 0.0 { "-" } else { "+" }));
                format!("{estimate} [{low}, {high}]")
            };
            table.numbers("Δ MAE [95%]", rows().map(difference));
        }
        table.numbers("RMSE", errors(|trial| trial.outcome.metrics.rmse));
        table.numbers("R²", rows().map(|trial| format!("{:.6}", trial.outcome.metrics.r2)));
        table.numbers("λ", rows().map(|trial| format!("{:.1e}", trial.outcome.lambda())));
        table.numbers("seconds", rows().map(|trial| format!("{:.1}", trial.seconds.total)));
        table.explain("MAE", rows().any(|trial| !trial.chosen.is_empty()));
        weights::note(&mut table, rows().map(|trial| &trial.weights[..]));
        table
    }

    fn scores(&self) -> Vec<Vec<String>> {
        let mut predictions = Vec::from_iter(self.trials[0].outcome.predictions());
        predictions.sort_by_key(|prediction| prediction.item);
        let row = |Prediction { item, split, truth, value, .. }| {
            vec![text(&self.experiment.name(item)), split.to_string(), number(truth), number(value)]
        };
        let header = ["name", "fold", "truth", "prediction"].map(String::from).to_vec();
        [header].into_iter().chain(predictions.into_iter().map(row)).collect()
    }

    fn report(&self, page: Page<'_>) -> Result<String> {
        let mut report = self.experiment.report(page.title, self.trials, page.varied)?;
        report.command = page.command;
        report.warnings = page.warnings;
        Ok(report.to_html()?)
    }
}
