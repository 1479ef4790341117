//! Every sparse operation against the same one on dense matrices.

mod algebra;
mod products;
mod refusals;
mod samples;
#[cfg(any(feature = "faer", feature = "nalgebra"))]
mod views;
