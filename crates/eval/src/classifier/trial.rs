//! One row of a comparison.

use serde::Serialize;
use setkern_kernels::Diagnostics;
use setkern_pipeline::{Combine, Options};

use crate::{Difference, Outcome};

/// Where a row's time went. Work that rows share is divided among them, except the extraction of
/// features, which each row that uses them shows in full.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Extracting features. With landmarks they are streamed, and count under `gram`.
    pub features: f64,
    /// Fitting the kernel.
    pub fit: f64,
    /// The Gram matrix or the embedding.
    pub gram: f64,
    /// Training and scoring.
    pub svm: f64,
    /// The sum of these.
    pub total: f64,
}

/// Kernel values among a sample of items, sorted by class.
#[derive(Debug, Clone)]
pub(super) struct Heat {
    pub(super) items: Vec<usize>,
    pub(super) values: Vec<f64>,
}

/// The result of one row of an [`Experiment`](super::Experiment).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trial {
    /// The resolved options; after tuning, those chosen most often.
    pub options: Options,
    /// After tuning, the options that each split chose; else empty.
    pub chosen: Vec<Options>,
    /// Scores and metrics.
    pub outcome: Outcome,
    /// Its figures less those of the first row, with paired intervals; `None` in the first row.
    pub difference: Option<Difference>,
    /// The time it took.
    pub seconds: Seconds,
    /// For `cdk-paper`, and for `cdk` with a tolerance: on the sets of the first fit.
    pub diagnostics: Option<Diagnostics>,
    pub(super) heat: Option<Heat>,
}

fn kernel_name(options: &Options) -> String {
    let Some(combine) = options.combine else {
        return options.get("kernel").unwrap_or_else(|| "precomputed".into());
    };
    let part = |part: &Options| match part.get("features") {
        Some(features) => format!("{}({features})", kernel_name(part)),
        None => kernel_name(part),
    };
    options.parts.iter().map(part).collect::<Vec<_>>().join(if combine == Combine::Sum {
        " + "
    } else {
        " × "
    })
}

/// What tells the rows apart: column names, and each row's cells. The columns are the features,
/// the kernel, and every option of `varied` that some row has.
pub fn row_labels(trials: &[Trial], varied: &[String]) -> (Vec<String>, Vec<Vec<String>>) {
    let cell = |trial: &Trial, name: &str| match name {
        "kernel" => Some(kernel_name(&trial.options)),
        "features" => trial.options.get(name),
        _ => trial
            .options
            .get(name)
            .or_else(|| trial.options.parts.iter().find_map(|part| part.get(name))),
    };
    let mut names: Vec<&str> = Vec::new();
    for name in ["features", "kernel"].into_iter().chain(varied.iter().map(String::as_str)) {
        if !names.contains(&name) && trials.iter().any(|trial| cell(trial, name).is_some()) {
            names.push(name);
        }
    }
    let cells = trials.iter().map(|trial| {
        names.iter().map(|name| cell(trial, name).unwrap_or_else(|| "-".into())).collect()
    });
    (names.iter().map(|name| name.replace('_', "-")).collect(), cells.collect())
}
