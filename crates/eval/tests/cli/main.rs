//! The `setkern` binary, run as a user runs it, on inputs that the tests make.

mod config;
mod eval;
mod figures;
mod kernels;
mod labels;
#[cfg(unix)]
mod long_jobs;
mod matrices;
mod models;
mod mutations;
#[cfg(unix)]
mod names;
mod overwriting;
mod pictures;
mod point_files;
mod release;
mod samples;
mod sandbox;
mod shards;
mod tuning;
mod usage;
