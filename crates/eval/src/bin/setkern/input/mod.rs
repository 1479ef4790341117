//! What commands are given: options, as flags or in a configuration file, and data sets.

pub mod config;
pub mod data;
pub mod data_sets;
pub mod flags;
