//! Kernel ridge regression, on a Gram matrix or on vectors, and its cross-validation.
//!
//! The model is f(x) = b + Σᵢ αᵢ K(xᵢ, x). It minimises Σᵢ (f(xᵢ) − yᵢ)² + λ α′Kα, so the bias b
//! is not penalised. With C the matrix that subtracts the mean, (CKC + λI) α = Cy.
//!
//! With G = C (CKC + λI)⁻¹ C, a model trained without item i would miss yᵢ by exactly αᵢ / Gᵢᵢ.
//! Unless λ is given, [`Ridge`] chooses it by the mean absolute value of these leave-one-out
//! residuals, on the training items alone. All arithmetic is in `f64`.
//!
//! ```
//! use setkern_eval::regression::{Inputs, PlainFolds, Ridge};
//!
//! // A sine wave far above zero, and a Gaussian kernel.
//! let x: Vec<f64> = (0..60).map(|i| f64::from(i) / 10.0).collect();
//! let targets: Vec<f64> = x.iter().map(|x| 100.0 + x.sin()).collect();
//! let gram: Vec<f64> =
//!     x.iter().flat_map(|a| x.iter().map(move |b| (-(a - b).powi(2)).exp())).collect();
//!
//! let splits = PlainFolds::new(5).splits(60)?;
//! let outcome = Ridge::default().evaluate(Inputs::gram(&gram, 60)?, &targets, &splits)?;
//! assert!(outcome.metrics.mae < 0.01 && outcome.metrics.r2 > 0.999);
//! # Ok::<(), setkern_eval::regression::Error>(())
//! ```

pub(crate) mod cholesky;
mod dual;
mod error;
mod folds;
mod inputs;
mod lambda;
mod model;
mod outcome;
mod primal;
mod ridge;

pub use error::Error;
pub use folds::PlainFolds;
pub use inputs::Inputs;
pub use model::RidgeModel;
pub use outcome::{Metrics, Outcome, PredictedSplit, Prediction};
pub use ridge::Ridge;
#[cfg(feature = "classifier")]
pub(crate) use ridge::check_target;
