//! The `setkern` binary, run as a user runs it, on inputs that the tests make.

mod approximations;
mod auto;
mod centring;
mod config;
mod conventions;
mod eval;
mod explaining;
mod figures;
mod graphs;
mod kernels;
mod labels;
mod locate;
#[cfg(unix)]
mod long_jobs;
#[cfg(all(unix, feature = "network"))]
mod manual;
mod matrices;
#[cfg(target_os = "linux")]
mod memory;
mod models;
mod mutations;
#[cfg(unix)]
mod names;
#[cfg(feature = "network")]
mod network;
mod overwriting;
mod pairs;
mod pictures;
mod point_files;
mod refusing;
mod regression;
mod release;
mod samples;
mod sandbox;
mod score_files;
mod search;
mod shards;
mod structures;
mod tuning;
mod usage;
