//! Items of any kind, and the sets that are made from them.

mod blankness;
mod corpus;
mod description;
mod encoding;
mod extraction;
mod kind;
mod lowe_order;
mod network;
mod sets;

pub use corpus::Corpus;
pub(crate) use description::{Description, image};
pub(crate) use encoding::{Encoding, each, encode};
pub(crate) use kind::Kind;
pub(crate) use network::DEFAULT_NETWORK;
pub(crate) use sets::{Operands, Points, Set, Typed, typed};
