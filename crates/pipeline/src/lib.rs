//! From options and pictures, keypoints, graphs or molecules to Gram matrices and embeddings. It knows no labels.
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

mod auto;
mod distributed;
mod error;
mod fit;
mod inspect;
mod items;
mod locate;
mod matrix;
mod memory;
mod methods;
mod options;
mod part;
mod released;
mod run;
mod stored;

pub use distributed::DistributedFit;
pub use error::Error;
pub use fit::Fit;
pub use inspect::{graph_block, node_block, point_block};
pub use items::Corpus;
pub use locate::{Location, Locator};
pub use matrix::{Attribution, Estimate, grams};
pub use methods::KernelKind;
pub use options::{Combine, Options, Spec, SvmLoss, ValueKind};
pub use released::{Fitting, Reference};
pub use run::{Monitor, Run};
pub use stored::{Checkpoint, Merged, Shard, StoredSets, merge};

// Shared with setkern's other crates; not part of the stable interface.
#[doc(hidden)]
pub use {
    inspect::{point_block_within, residuals},
    matrix::{Joined, Separate, Side, batches, degeneracy, warn_if_degenerate},
    memory::parse_memory,
    options::{Stage, suggestion},
    stored::merge_within,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
