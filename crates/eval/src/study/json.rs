//! The rows of an experiment as JSON, which the command prints and Python returns.

use serde_json::{Value, json};
use setkern_pipeline::Options;

use super::weighing::Weight;
use crate::{classifier, regressor, verification};

impl classifier::Trial {
    /// This row as `setkern eval --json` prints it.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        let outcome = &self.outcome;
        let class = |class: &crate::ClassOutcome| {
            json!({
                "name": class.name,
                "eer": class.eer,
                "eer_sd": class.eer_sd,
                "auc": class.auc,
                "average_precision": class.average_precision,
                "accuracy": class.accuracy,
            })
        };
        let solvers = || outcome.splits().iter().flat_map(|split| &split.statuses);
        let mut result = json!({
            "options": self.options,
            "eer": outcome.eer(),
            "eer_sd": outcome.eer_sd(),
            "accuracy": outcome.accuracy(),
            "accuracy_sd": outcome.accuracy_sd(),
            "auc": outcome.auc(),
            "average_precision": outcome.average_precision(),
            "classes": outcome.classes().iter().map(class).collect::<Vec<_>>(),
            "seconds": self.seconds,
            "svm": {
                "status": self.solver_status(),
                "solvers": solvers().count(),
                "capped": outcome.capped_solvers(),
                "iterations": solvers().map(|status| status.iterations).sum::<u64>(),
                "objective": solvers().map(|status| status.objective).sum::<f64>(),
            },
        });
        if let Some(difference) = &self.difference {
            result["difference"] = json!(difference);
        }
        add_choices(&mut result, &self.weights, &self.chosen);
        if let Some(found) = &self.diagnostics {
            result["diagnostics"] = json!({
                "zeta": found.zeta,
                "condition_4": found.condition_4(),
                "condition_5": found.condition_5(),
                "residuals": found.residuals,
            });
        }
        result
    }
}

impl regressor::Trial {
    /// This row as `setkern eval --json` prints it.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        let Self { outcome, seconds, .. } = self;
        let splits = outcome.splits.iter().map(|split| {
            let mut own = json!(split.metrics);
            own["lambda"] = json!(split.lambda);
            own
        });
        let mut result = json!({
            "options": self.options,
            "mae": outcome.metrics.mae,
            "mae_sd": outcome.mae_sd(),
            "rmse": outcome.metrics.rmse,
            "r2": outcome.metrics.r2,
            "lambda": outcome.lambda(),
            "splits": splits.collect::<Vec<_>>(),
            "seconds": {
                "features": seconds.features,
                "fit": seconds.fit,
                "gram": seconds.gram,
                "ridge": seconds.svm,
                "total": seconds.total,
            },
        });
        if let Some(difference) = self.mae_difference {
            result["difference"] = json!({ "mae": difference });
        }
        add_choices(&mut result, &self.weights, &self.chosen);
        result
    }
}

impl verification::Trial {
    /// This row as `setkern eval --json` prints it.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        let outcome = &self.outcome;
        let same = outcome.pairs().iter().filter(|pair| pair.is_same()).count();
        let different = outcome.pairs().len() - same;
        let curve = outcome.curve().into_iter().filter(|point| point.threshold.is_finite());
        let curve = curve.map(|point| {
            json!({
                "threshold": point.threshold,
                "far": point.false_positive_rate,
                "frr": 1.0 - point.true_positive_rate,
            })
        });
        let mut result = json!({
            "options": self.options,
            "eer": outcome.eer().rate,
            "eer_sd": outcome.eer_sd(),
            "threshold": outcome.eer().threshold,
            "auc": outcome.roc().auc(),
            "average_precision": outcome.roc().average_precision(),
            "pairs": { "same": same, "different": different },
            "seconds": self.seconds,
        });
        if let Some(difference) = self.difference {
            result["difference"] = json!({ "eer": difference });
        }
        add_choices(&mut result, &self.weights, &self.chosen);
        result["det"] = curve.collect();
        result
    }
}

/// Adds what the training parts chose, if `auto` or tuning had them choose.
fn add_choices(result: &mut Value, weights: &[Weight], chosen: &[Options]) {
    if !weights.is_empty() {
        result["weights"] =
            weights.iter().map(|weight| (weight.name.clone(), json!(weight.share))).collect();
    }
    if !chosen.is_empty() {
        result["chosen"] = json!(chosen);
    }
}
