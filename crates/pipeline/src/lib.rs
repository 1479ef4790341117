//! From options and images or keypoints to Gram matrices and embeddings. It knows no labels.
//!
//! [`Options`] say what to compute, a [`Corpus`] holds the items and remembers their features, and
//! a [`Fit`] compares items. Long jobs take a [`Run`], which reports progress and may keep a
//! [`Checkpoint`]; a [`Shard`] is one worker's part of a matrix.
//!
//! ```
//! use setkern_io::{Items, Picture};
//! use setkern_pipeline::{Corpus, Fit, Options, Run};
//!
//! let stripes = |across: usize, down: usize| {
//!     Picture::grey(32, 32, (0..1024).map(|p| ((p % 32 * across + p / 32 * down) % 8 * 30) as u8).collect())
//! };
//! let corpus = Corpus::new(Items::from_pictures(vec![stripes(1, 0)?, stripes(2, 0)?, stripes(0, 1)?]));
//! let options = Options::default().with("features", "dense-sift")?.with("beta", "0.5")?;
//!
//! let run = Run::default();
//! let gram = Fit::new(&options, &corpus, run)?.gram(&corpus, run)?;
//! assert!(gram[(0, 1)] > 10.0 * gram[(0, 2)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod checkpoint;
mod corpus;
mod degeneracy;
mod error;
mod estimate;
mod fit;
mod fitted;
mod fitting;
mod graphs;
mod inspect;
mod options;
mod reference;
mod run;
mod sets;
mod shard;
mod sweep;
mod tile;
mod vectors;

pub use checkpoint::Checkpoint;
pub use corpus::Corpus;
pub use error::Error;
pub use estimate::Estimate;
pub use fit::Fit;
pub use fitting::Fitting;
pub use graphs::node_block;
pub use inspect::point_block;
pub use options::{Combine, KernelKind, Options, Spec, ValueKind};
pub use reference::Reference;
pub use run::{Monitor, Run};
pub use shard::{Merged, Shard, merge};
pub use sweep::grams;

// Shared with setkern's other crates; not part of the stable interface.
#[doc(hidden)]
pub use {
    degeneracy::{degeneracy, warn_if_degenerate},
    estimate::check_memory,
    inspect::residuals,
    options::suggestion,
    sweep::batches,
};
