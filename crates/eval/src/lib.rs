//! Support vector machines, equal error rates and cross-validation.
//!
//! [`cross_validate`] runs the whole protocol on a Gram matrix: one SVM for each class against
//! the rest, in each of several stratified folds.
//!
//! ```
//! use setkern_eval::{Folds, Labels, Svm, cross_validate};
//!
//! // Three clusters on a line, and their Gaussian kernel.
//! let ids: Vec<i64> = (0..30).map(|i| i / 10).collect();
//! let x: Vec<f64> = (0..30).map(|i| f64::from(i / 10 * 3) + f64::from(i % 10) / 10.0).collect();
//! let gram: Vec<f64> =
//!     x.iter().flat_map(|a| x.iter().map(move |b| (-(a - b).powi(2)).exp())).collect();
//!
//! let labels = Labels::from_ids(&ids);
//! let outcome = cross_validate(&gram, &labels, Folds::stratified(5), Svm::default())?;
//! assert_eq!(outcome.eer(), 0.0);
//! assert_eq!(outcome.accuracy(), 1.0);
//! # Ok::<(), setkern_eval::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | train on a kernel, stock or your own | [`Svm`], [`Precomputed`], [`Kernel`] |
//! | train on vectors, in linear time | [`LinearSvm`], [`Vectors`] |
//! | show progress, or cancel | [`Observer`] |
//! | divide the items | [`Folds`], [`HoldOut`], [`stratified_sample`] |
//! | judge decision values | [`Roc`], [`accuracy`], [`Confusion`], [`Outcome`] |
//! | tell whether two results differ | [`Outcome::difference_from`] |
//! | turn them into probabilities | [`Calibration`] |
//!
//! The default features add the `regression` module (kernel ridge regression), the `classifier` and
//! `regressor` modules, which go from images, graphs or molecules to stored models, `search`
//! and `verification`, which use a kernel as a similarity, and the `setkern` binary.
//! Without them the crate depends on no other part of setkern.
//!
//! Decision values of several items are always row-major: an item's values for all classes lie
//! side by side. Parallel work runs on the current rayon pool, and its results have the same bits
//! for any number of threads.

mod calibration;
#[cfg(feature = "classifier")]
pub mod classifier;
mod error;
mod labels;
mod metrics;
mod protocol;
#[cfg(feature = "regression")]
pub mod regression;
#[cfg(feature = "classifier")]
pub mod regressor;
#[cfg(feature = "classifier")]
pub mod search;
mod solvers;
mod splits;
// Shared with the command; not part of the stable interface.
#[cfg(feature = "classifier")]
#[doc(hidden)]
pub mod study;
#[cfg(feature = "classifier")]
pub mod verification;

pub use calibration::Calibration;
pub use error::Error;
pub use labels::Labels;
pub use metrics::accuracy::{Confusion, accuracy, best_class};
pub use metrics::difference::{Difference, Interval};
pub use metrics::outcome::{ClassOutcome, Outcome, ScoredSplit};
pub use metrics::roc::{Eer, Roc, RocPoint};
pub use protocol::{cross_validate, cross_validate_linear};
pub use solvers::kernel::{Kernel, Precomputed};
pub use solvers::linear::{LinearModel, LinearSvm, Vectors};
pub use solvers::margin::{ClassWeights, Status, Stop};
pub use solvers::observer::Observer;
pub use solvers::smo::{Svm, SvmModel};
pub use splits::folds::Folds;
pub use splits::hold_out::HoldOut;
pub use splits::sample::{sample, stratified_sample};
pub use splits::split::{Split, Splitter};

// Shared with setkern's other crates; not part of the stable interface.
#[cfg(feature = "classifier")]
#[doc(hidden)]
pub use solvers::observer::Relay;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
