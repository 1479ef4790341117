//! Trials as the plain numbers that the report draws.

use setkern_report::{Mistake, RegressionReport, RegressionRow};

use super::{Experiment, Trial};
use crate::regression::Prediction;
use crate::study::drawing::MISTAKES;
use crate::study::error::Result;
use crate::study::rows::{TUNED, as_flags, report_parts, row_phrases};

impl Experiment<'_> {
    /// The report on `trials`, whose rows are told apart by the options named in `varied`. Add
    /// the command and any warnings, then call [`RegressionReport::to_html`].
    pub fn report(
        &self,
        title: &str,
        trials: &[Trial],
        varied: &[String],
    ) -> Result<RegressionReport> {
        let mut report = RegressionReport::new(title);
        report.description = format!("{}.", self.description());
        if self.splits().len() > 1 {
            report.notes.push(
                "The errors are taken over all test items together. The spread of the MAE is the standard deviation over folds, and λ is their median."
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

    fn row(&self, label: String, trial: &Trial) -> Result<RegressionRow> {
        let outcome = &trial.outcome;
        let mut row = RegressionRow::new(label, outcome.metrics.mae);
        row.mae_sd = (outcome.splits.len() > 1).then(|| outcome.mae_sd());
        row.rmse = Some(outcome.metrics.rmse);
        row.r2 = Some(outcome.metrics.r2);
        row.lambda = Some(outcome.lambda());
        row.seconds = Some(trial.seconds.total);
        row.options = as_flags(&trial.options);
        row.parts = report_parts(
            &trial.weights,
            trial.alone.iter().map(|alone| [alone.metrics.mae, alone.metrics.rmse]),
        );
        (row.truth, row.predicted) =
            outcome.predictions().map(|one| (one.truth, one.value)).unzip();

        let mut worst = Vec::from_iter(outcome.predictions().filter(|one| one.error() > 0.0));
        worst.sort_by(|a, b| b.error().total_cmp(&a.error()));
        let mistake = |&Prediction { item, truth, value, .. }: &Prediction| {
            self.design.illustrated(Mistake::of_value(self.name(item), truth, value), item)
        };
        row.mistakes = worst.iter().take(MISTAKES).map(mistake).collect::<Result<_>>()?;
        Ok(row)
    }
}
