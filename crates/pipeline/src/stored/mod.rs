//! What is kept in files: fits, the sets of a model, shards and checkpoints.

pub(crate) mod checkpoint;
mod fit;
mod packing;
mod passes;
mod sets;
mod shard;
mod structures;

pub use checkpoint::Checkpoint;
pub(crate) use fit::StoredFit;
pub(crate) use packing::pack;
pub(crate) use passes::kept_tallies;
pub(crate) use sets::PartSets;
pub use sets::StoredSets;
pub use shard::{Merged, Shard, merge, merge_within};
