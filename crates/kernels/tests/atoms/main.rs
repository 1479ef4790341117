//! The kernel between molecules.

mod awkward;
mod literal;
mod matrices;
mod samples;
mod symmetries;
