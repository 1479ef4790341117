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
