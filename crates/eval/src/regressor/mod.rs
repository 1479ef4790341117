//! From items with numeric targets to comparisons, reports and stored models, by kernel ridge
//! [regression](crate::regression).
//!
//! It mirrors [`classifier`](crate::classifier) and shares its error type. The SVM's options
//! (`cost`, `loss`, `balanced` and `repair`) have no effect, and λ is chosen on the training items.
//!
//! ```
//! use setkern_eval::regressor::{Examples, Experiment, Model};
//! use setkern_io::{Items, Picture};
//! use setkern_pipeline::{Corpus, Options, Run};
//!
//! // Waves, whose direction in degrees is the target.
//! let waves = |&degrees: &f64| {
//!     let (down, across) = degrees.to_radians().sin_cos();
//!     let phase = |p: u32| across * f64::from(p % 32) + down * f64::from(p / 32);
//!     Picture::grey(32, 32, (0..1024).map(|p| (128.0 + 100.0 * phase(p).sin()) as u8).collect())
//! };
//! let corpus = |angles: &[f64]| {
//!     let pictures = angles.iter().map(waves).collect::<Result<_, _>>();
//!     pictures.map(|pictures| Corpus::new(Items::from_pictures(pictures)))
//! };
//! let angles: Vec<f64> = (0..30).map(|i| f64::from(3 * i)).collect();
//! let options = Options::default().with("features", "dense-sift")?;
//! let run = Run::default();
//!
//! let model = Model::train(&options, &corpus(&angles)?, &angles, run)?;
//! assert!((model.predict(&corpus(&[40.0])?, run)?[0] - 40.0).abs() < 2.0);
//!
//! let examples = Examples::new(corpus(&angles)?, angles)?;
//! let trials = Experiment::cross_validation(&examples, 5, 0)?.run(&[vec![options]], run)?;
//! assert!(trials[0].outcome.metrics.r2 > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod examples;
mod experiment;
mod learning;
mod model;
mod report;

pub use examples::Examples;
pub use experiment::{Experiment, IGNORED, Trial, tuning_rows};
pub use model::Model;

pub use crate::study::candidate::Seconds;
pub use crate::study::error::Error;
pub use crate::study::weighing::Weight;
