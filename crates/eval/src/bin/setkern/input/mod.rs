//! What commands are given: options, as flags or in a configuration file, data sets and matrices.

pub mod config;
pub mod data;
pub mod data_sets;
pub mod flags;
pub mod loaded;
pub mod matrix;
