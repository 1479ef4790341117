//! Same or different: thresholding a kernel on pairs of items whose classes it has not seen.
//!
//! ```
//! use setkern_eval::Labels;
//! use setkern_eval::classifier::Examples;
//! use setkern_eval::verification::Experiment;
//! use setkern_kernels::Gram;
//! use setkern_pipeline::{Options, Run};
//!
//! // Six clusters on a line, and their Gaussian kernel.
//! let ids: Vec<i64> = (0..18).map(|i| i / 3).collect();
//! let x: Vec<f64> = (0..18).map(|i| f64::from(i / 3) + f64::from(i % 3) / 10.0).collect();
//! let values = x.iter().flat_map(|a| x.iter().map(move |b| (-(a - b).powi(2)).exp()));
//! let examples = Examples::from_gram(Gram::from_square(18, values.collect())?, Labels::from_ids(&ids))?;
//!
//! let trials = Experiment::by_class(&examples, 2, 0)?.run(&[vec![Options::default()]], Run::default())?;
//! assert_eq!(trials[0].outcome.eer().rate, 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod experiment;
mod outcome;
mod report;
mod scoring;

pub use experiment::{Experiment, Trial, tuning_rows};
pub use outcome::{Pair, PairOutcome};

pub use crate::study::error::Error;
