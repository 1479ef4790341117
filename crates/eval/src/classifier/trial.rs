//! One row of a comparison.

use setkern_kernels::Diagnostics;
use setkern_pipeline::Options;

use crate::study::candidate::{Heat, Seconds};
use crate::study::weighing::Weight;
use crate::{Difference, Outcome};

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
    /// With `auto`, each part's weight, as a mean over the splits; else empty.
    pub weights: Vec<Weight>,
    /// With `auto` and [`with_parts_alone`](super::Experiment::with_parts_alone), how each part
    /// does by itself; else empty.
    pub alone: Vec<Outcome>,
    /// The time it took.
    pub seconds: Seconds,
    /// For `cdk-paper`, and for `cdk` with a tolerance: on the sets of the first fit.
    pub diagnostics: Option<Diagnostics>,
    pub(super) heat: Option<Heat>,
}

impl Trial {
    /// `converged`, or `iteration-cap` if any solver did not.
    #[doc(hidden)]
    pub fn solver_status(&self) -> &'static str {
        if self.outcome.capped_solvers() == 0 { "converged" } else { "iteration-cap" }
    }

    /// Warnings of solvers and iterations that stopped early.
    #[doc(hidden)]
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        let capped = self.outcome.capped_solvers();
        if capped > 0 {
            doubts.push(format!("{capped} SVMs stopped at the iteration cap before converging; lower --cost, or see --repair"));
        }
        let last = self.diagnostics.as_ref().and_then(|diagnostics| diagnostics.residuals.last());
        if let Some((residual, tolerance)) =
            last.zip(self.options.tolerance).filter(|(residual, tolerance)| *residual > tolerance)
        {
            doubts.push(format!("the residual is still {residual:.1e} at the last iteration, above the tolerance {tolerance:e}"));
        }
        doubts
    }
}
