//! Kernel ridge regression, against a slow and literal version.

mod folds;
mod literal;
mod refusals;
mod ridge;
