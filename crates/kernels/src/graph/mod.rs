//! Graphs with labels and attributes: their encoding as point sets, and the kernels that count
//! Weisfeiler-Lehman colours.

mod attributes;
mod cells;
mod keys;
mod node_set;
mod nodes;
mod wl;

pub(crate) use cells::Cell;
pub(crate) use node_set::Encoded;
pub use node_set::NodeSet;
pub use nodes::{FittedNodes, Nodes};
pub use wl::{Wl, WlOa};
