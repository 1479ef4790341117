//! The results of an experiment as a table, JSON, a score file and a report.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use setkern_eval::Interval;
use setkern_eval::classifier::{Experiment, Trial};
use setkern_eval::study::row_labels;
use setkern_pipeline::{KernelKind, Monitor};

use crate::failure::{Failure, Result};
use crate::files::Output;
use crate::output;
use crate::output::terminal::Terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ResultFlags {
    /// Print JSON, with rates as fractions, instead of the table
    #[arg(long)]
    json: bool,
    /// Write each test item's name, fold and decision values; needs a single row
    #[arg(long, value_name = "F.csv")]
    scores: Option<Output>,
    /// Write one self-contained page with tables, curves, heat maps and mistakes
    #[arg(long, value_name = "F.html")]
    report: Option<Output>,
}

impl ResultFlags {
    pub fn prints_table(&self) -> bool {
        !self.json && !self.fills_stdout()
    }

    pub fn wants_report(&self) -> bool {
        self.report.is_some()
    }

    /// Whether the scores or the report go to standard output, in place of the table.
    fn fills_stdout(&self) -> bool {
        [&self.scores, &self.report].into_iter().flatten().any(|path| setkern_io::is_stdout(path))
    }

    pub fn check(&self, rows: usize) -> Result<()> {
        if self.json && self.fills_stdout() {
            return Err(Failure::usage("--json takes standard output; name a file for the rest"));
        }
        if self.scores.is_some() && rows > 1 {
            return Err(Failure::usage(format!(
                "--scores needs a single row, but the lists make {rows}"
            )));
        }
        Ok(())
    }

    pub fn present(
        &self,
        title: &str,
        experiment: &Experiment<'_>,
        trials: &[Trial],
        varied: &[String],
        terminal: &Terminal,
    ) -> Result<()> {
        terminal.clear();
        trials.iter().for_each(|trial| warn_of_early_stops(trial, terminal));
        if self.json {
            output::print_json(
                &json!({ "protocol": experiment.description(), "results": trials.iter().map(as_json).collect::<Vec<_>>() }),
            )?;
        } else if self.prints_table() {
            output::print(|out| table(out, experiment, trials, varied))?;
        }
        if let Some(path) = &self.scores {
            write_scores(path, experiment, &trials[0])?;
        }
        if let Some(path) = &self.report {
            let mut report = experiment.report(title, trials, varied)?;
            let words: Vec<String> = std::env::args_os()
                .skip(1)
                .map(|word| word.to_string_lossy().into_owned())
                .collect();
            // The quoting is for bash, where a comma needs none.
            let quoted =
                words.iter().map(|word| match shlex::try_quote(&word.replace([',', '='], "_")) {
                    Ok(std::borrow::Cow::Owned(_)) => {
                        shlex::try_quote(word).unwrap_or_default().into_owned()
                    }
                    _ => word.clone(),
                });
            report.command =
                ["setkern".to_owned()].into_iter().chain(quoted).collect::<Vec<_>>().join(" ");
            report
                .notes
                .extend(trials.iter().enumerate().filter_map(|(row, trial)| diagnosis(row, trial)));
            report.warnings.clone_from(&terminal.warnings());
            output::write_text(path, &report.to_html()?)?;
            terminal.confirm(&format!("wrote {}", path.display()));
        }
        Ok(())
    }
}

fn warn_of_early_stops(trial: &Trial, terminal: &Terminal) {
    let capped = trial.outcome.capped_solvers();
    if capped > 0 {
        terminal.warn(&format!("{capped} SVMs stopped at the iteration cap before converging; lower --cost, or see --repair"));
    }
    let last = trial.diagnostics.as_ref().and_then(|diagnostics| diagnostics.residuals.last());
    if let Some((residual, tolerance)) =
        last.zip(trial.options.tolerance).filter(|(residual, tolerance)| *residual > tolerance)
    {
        terminal.warn(&format!("the residual is still {residual:.1e} at the last iteration, above the tolerance {tolerance:e}"));
    }
}

fn solver_status(trial: &Trial) -> &'static str {
    if trial.outcome.capped_solvers() == 0 { "converged" } else { "iteration-cap" }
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

fn as_json(trial: &Trial) -> Value {
    let outcome = &trial.outcome;
    let class = |class: &setkern_eval::ClassOutcome| json!({ "name": class.name, "eer": class.eer, "eer_sd": class.eer_sd, "auc": class.auc, "average_precision": class.average_precision, "accuracy": class.accuracy });
    let solvers = || outcome.splits().iter().flat_map(|split| &split.statuses);
    let mut result = json!({
        "options": trial.options,
        "eer": outcome.eer(),
        "eer_sd": outcome.eer_sd(),
        "accuracy": outcome.accuracy(),
        "accuracy_sd": outcome.accuracy_sd(),
        "auc": outcome.auc(),
        "average_precision": outcome.average_precision(),
        "classes": outcome.classes().iter().map(class).collect::<Vec<_>>(),
        "seconds": trial.seconds,
        "svm": {
            "status": solver_status(trial),
            "solvers": solvers().count(),
            "capped": outcome.capped_solvers(),
            "iterations": solvers().map(|status| status.iterations).sum::<u64>(),
            "objective": solvers().map(|status| status.objective).sum::<f64>(),
        },
    });
    if let Some(difference) = &trial.difference {
        result["difference"] = json!(difference);
    }
    if !trial.chosen.is_empty() {
        result["chosen"] = json!(trial.chosen);
    }
    if let Some(found) = &trial.diagnostics {
        result["diagnostics"] = json!({ "zeta": found.zeta, "condition_4": found.condition_4(), "condition_5": found.condition_5(), "residuals": found.residuals });
    }
    result
}

fn points(interval: Interval) -> String {
    let [estimate, low, high] = [interval.estimate, interval.low, interval.high].map(|x| 100.0 * x);
    format!("{estimate:+.2} [{low:+.2}, {high:+.2}]")
}

fn table(
    out: &mut dyn Write,
    experiment: &Experiment<'_>,
    trials: &[Trial],
    varied: &[String],
) -> io::Result<()> {
    let (mut header, mut rows) =
        row_labels(&Vec::from_iter(trials.iter().map(|trial| &trial.options)), varied);
    let words = header.len();
    let compares = trials.len() > 1;
    header.extend(["EER %", "± sd"].map(String::from));
    header.extend(compares.then(|| "Δ EER [95%]".into()));
    header.extend(["accuracy %", "AUC", "AP", "seconds", "SVM"].map(String::from));
    for (row, trial) in rows.iter_mut().zip(trials) {
        let outcome = &trial.outcome;
        let percent = |rate: f64| format!("{:.2}", 100.0 * rate);
        row.extend([outcome.eer(), outcome.eer_sd()].map(percent));
        row.extend(compares.then(|| trial.difference.map_or("-".into(), |by| points(by.eer))));
        row.push(percent(outcome.accuracy()));
        row.extend([outcome.auc(), outcome.average_precision()].map(|area| format!("{area:.4}")));
        row.extend([format!("{:.1}", trial.seconds.total), solver_status(trial).into()]);
    }
    rows.insert(0, header);
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|k| rows.iter().map(|row| row[k].chars().count()).max().unwrap_or(0))
        .collect();
    writeln!(out, "{}\n", experiment.description())?;
    for row in &rows {
        let cell = |(k, (cell, &width)): (usize, (&String, &usize))| {
            if k < words || k + 1 == widths.len() {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        };
        writeln!(
            out,
            "{}",
            row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end()
        )?;
    }
    let mut notes: Vec<String> =
        trials.iter().enumerate().filter_map(|(row, trial)| diagnosis(row, trial)).collect();
    if compares {
        notes.push("Δ EER is the difference from the first row, with its paired interval".into());
    }
    if trials.iter().any(|trial| !trial.chosen.is_empty()) {
        notes.push(
            "each split tuned on its own training part; rows show the options chosen most often"
                .into(),
        );
    }
    if notes.is_empty() { Ok(()) } else { writeln!(out, "\n{}", notes.join("\n")) }
}

fn write_scores(path: &Path, experiment: &Experiment<'_>, trial: &Trial) -> Result<()> {
    let classes = experiment.labels().classes();
    let mut entries = Vec::new();
    for (fold, scored) in trial.outcome.splits().iter().enumerate() {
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
    output::write_csv(Some(path), [header].into_iter().chain(entries.into_iter().map(row)))
}
