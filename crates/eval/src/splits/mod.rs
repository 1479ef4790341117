//! Choosing items: for training and for testing, or as a sample.

pub(crate) mod folds;
pub(crate) mod hold_out;
pub(crate) mod sample;
pub(crate) mod split;
