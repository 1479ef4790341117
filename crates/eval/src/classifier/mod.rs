//! From labelled images, keypoints, graphs or molecules to comparisons, reports and stored models.
//!
//! ```
//! use setkern_eval::Labels;
//! use setkern_eval::classifier::{Examples, Experiment, Model};
//! use setkern_io::{Items, Picture};
//! use setkern_pipeline::{Corpus, Options, Run};
//!
//! // Six pictures of upright stripes and six of level ones.
//! let stripes = |i: usize| {
//!     let phase = move |p: usize| (if i < 6 { p % 32 } else { p / 32 } + i) % 8;
//!     Picture::grey(32, 32, (0..1024).map(|p| 30 * phase(p) as u8).collect())
//! };
//! let items = Items::from_pictures((0..12).map(stripes).collect::<Result<_, _>>()?);
//! let labels = Labels::from_names(&[["upright"; 6], ["level"; 6]].concat());
//! let examples = Examples::new(Corpus::new(items), labels)?;
//! let (options, run) = (Options::default().with("features", "dense-sift")?, Run::default());
//!
//! let trials = Experiment::cross_validation(&examples, 3, 0)?.run(&[vec![options.clone()]], run)?;
//! assert_eq!(trials[0].outcome.eer(), 0.0);
//!
//! let model = Model::train(&options, &examples, run)?;
//! let scores = model.decision_values(&Corpus::new(Items::from_pictures(vec![stripes(13)?])), run)?;
//! assert_eq!(model.classes()[model.decide(&scores)[0]], "level");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod criterion;
mod examples;
mod experiment;
mod explanation;
mod explanation_page;
mod familiarity;
mod learning;
mod machine;
mod model;
mod predictions;
mod report;
mod trial;
mod tuning;

pub use examples::{Examples, labels_from};
pub use experiment::Experiment;
pub use explanation::{Decision, Explanation, Neighbour};
pub use model::Model;
pub use predictions::Predictions;
pub use trial::Trial;
pub use tuning::tuning_rows;

pub use crate::study::candidate::Seconds;
pub use crate::study::error::Error;
pub use crate::study::weighing::Weight;
