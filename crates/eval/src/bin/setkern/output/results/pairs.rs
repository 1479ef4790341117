//! The results of telling same from different.

use serde_json::Value;
use setkern_eval::verification::{Experiment, Pair, Trial};

use super::{Page, Results, Table, points, weights};
use crate::failure::Result;
use crate::output::{number, text};

/// The share of different pairs that the table's stricter threshold accepts.
const STRICT: f64 = 0.01;

pub struct Pairs<'a> {
    pub experiment: &'a Experiment<'a>,
    pub trials: &'a [Trial],
}

impl Results for Pairs<'_> {
    fn description(&self) -> String {
        self.experiment.description()
    }

    fn json(&self) -> Vec<Value> {
        self.trials.iter().map(Trial::to_json).collect()
    }

    fn table(&self, varied: &[String]) -> Table {
        let rows = || self.trials.iter();
        let outcomes = || rows().map(|trial| &trial.outcome);
        let percent = |rate: f64| format!("{:.2}", 100.0 * rate);
        let mut table = Table::new(rows().map(|trial| &trial.options), varied);
        table.numbers("EER %", outcomes().map(|outcome| percent(outcome.eer().rate)));
        if self.experiment.splits().len() > 1 {
            table.numbers("± sd", outcomes().map(|outcome| percent(outcome.eer_sd())));
        }
        if self.trials.len() > 1 {
            table.numbers(
                "Δ EER [95%]",
                rows().map(|trial| trial.difference.map_or("-".into(), points)),
            );
        }
        table.numbers(
            "threshold",
            outcomes().map(|outcome| format!("{:.4}", outcome.eer().threshold)),
        );
        let strict = outcomes().map(|outcome| outcome.at_false_accepts(STRICT));
        let missed = strict.map(|point| point.map_or(1.0, |point| 1.0 - point.true_positive_rate));
        table.numbers("FRR % at 1% FAR", missed.map(percent));
        table.numbers("AUC", outcomes().map(|outcome| format!("{:.4}", outcome.roc().auc())));
        table.numbers("seconds", rows().map(|trial| format!("{:.1}", trial.seconds.total)));
        table.note("FRR: same pairs below the threshold; FAR: different pairs that reach it. --report draws the DET curve, and --json lists it");
        table.explain("EER", rows().any(|trial| !trial.chosen.is_empty()));
        weights::note(&mut table, rows().map(|trial| &trial.weights[..]));
        table
    }

    fn scores(&self) -> Vec<Vec<String>> {
        let row = |pair: &Pair| {
            let names = pair.items.map(|item| text(&self.experiment.name(item)));
            let numbers = [pair.fold, pair.is_same().into()].map(|count| count.to_string());
            names.into_iter().chain(numbers).chain([number(pair.similarity)]).collect()
        };
        let header = ["first", "second", "fold", "label", "score"].map(String::from).to_vec();
        [header].into_iter().chain(self.trials[0].outcome.pairs().iter().map(row)).collect()
    }

    fn report(&self, page: Page<'_>) -> Result<String> {
        let mut report = self.experiment.report(page.title, self.trials, page.varied)?;
        report.command = page.command;
        report.warnings = page.warnings;
        Ok(report.to_html()?)
    }
}
