//! Finding the items of a gallery that are most like a query, or like each other.
//!
//! ```
//! use setkern_eval::search::{Gallery, Queries};
//! use setkern_io::{Items, Picture};
//! use setkern_pipeline::{Corpus, Options, Run};
//!
//! let waves = |across: usize, down: usize| {
//!     Picture::grey(32, 32, (0..1024).map(|p| ((p % 32 * across + p / 32 * down) % 8 * 30) as u8).collect())
//! };
//! let corpus = |pictures| Corpus::new(Items::from_pictures(pictures));
//! let (options, run) = (Options::default().with("features", "dense-sift")?, Run::default());
//! let gallery = Gallery::new(&options, &corpus(vec![waves(0, 1)?, waves(1, 0)?, waves(1, 1)?]), run)?;
//!
//! let found = gallery.search(Queries::new(&corpus(vec![waves(2, 0)?])), 2, run)?;
//! assert_eq!(found.hits[0][0].item, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod gallery;
mod ranking;
mod report;
mod scan;

pub use gallery::Gallery;
pub use ranking::{Hit, Precision};
pub use scan::{Found, Queries};

pub use crate::study::error::Error;
