//! What is kept in files: fits, the sets of a model, shards and checkpoints.

pub(crate) mod checkpoint;
mod fit;
mod passes;
mod sets;
mod shard;
mod structures;

pub use checkpoint::Checkpoint;
pub(crate) use fit::StoredFit;
pub(crate) use passes::kept_tallies;
pub use sets::StoredSets;
pub(crate) use sets::pack;
pub use shard::{Merged, Shard, merge, merge_within};
