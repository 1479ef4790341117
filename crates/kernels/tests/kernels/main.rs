//! The kernels against their definitions, their theory and one shared contract.

mod approximations;
mod batches;
mod broken;
mod contract;
mod correspondences;
mod dense;
mod literal;
mod nested;
mod options;
mod rank;
mod reference;
mod refusals;
mod samples;
mod spectrum;
mod structures;
mod theory;
mod vectors;
mod whitening;
