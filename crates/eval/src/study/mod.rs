//! What classification, regression, verification and search have in common.

pub(crate) mod album;
pub(crate) mod candidate;
pub(crate) mod cards;
pub(crate) mod design;
pub(crate) mod drawing;
pub(crate) mod error;
pub(crate) mod execution;
mod json;
pub(crate) mod rows;
pub(crate) mod source;
pub(crate) mod space;
pub(crate) mod stored;
pub(crate) mod weighing;
mod workload;

pub use design::Design;
pub use drawing::{graph_scene, thumbnail};
pub use rows::{row_labels, varied_options};
pub use stored::AnyModel;
