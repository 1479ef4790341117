//! Data sets of images, keypoints, graphs and molecules, their labels, and matrices, for setkern.
//!
//! [`Dataset::open`] lists a data set and reads its labels. Its [`Items`] are decoded one at a
//! time, when asked for. Every error names the file, the line or entry, and the cause; input past
//! the [`limits`] is refused before memory is taken for it; all output is written
//! [atomically](write_atomically).
//!
//! ```
//! use setkern_io::{Dataset, Item, OpenOptions, Picture};
//!
//! let folder = tempfile::tempdir()?;
//! for (class, shade) in [("dark", 20), ("light", 230)] {
//!     std::fs::create_dir(folder.path().join(class))?;
//!     let picture = Picture::grey(4, 3, vec![shade; 12])?;
//!     std::fs::write(folder.path().join(class).join("1.png"), picture.to_png()?)?;
//! }
//!
//! let data = Dataset::open(folder.path(), &OpenOptions::default())?;
//! assert_eq!(data.items.names(), ["dark/1.png", "light/1.png"]);
//! assert_eq!(data.labels.unwrap().classes(), ["dark", "light"]);
//! assert!(matches!(data.items.load(1)?, Item::Picture(p) if p.pixels()[0] == 230));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod atomic;
mod dataset;
mod digest;
mod error;
mod folder;
mod idx;
mod items;
mod journal;
mod keypoints;
mod labels;
pub mod limits;
mod lookup;
mod matrix;
mod names;
mod npy;
mod npz;
mod numbers;
mod picture;
mod scan;
mod scores;
mod structures;
mod table;
mod text;

pub use archive::{Archive, Element};
pub use atomic::{check_writable, write_atomically};
pub use dataset::{Dataset, OpenOptions};
pub use digest::Digest;
pub use error::Error;
pub use items::{Item, ItemKind, Items};
pub use keypoints::{KeypointFormat, read_keypoint_text, write_keypoints};
pub use labels::{Labels, read_groups, read_label_column, read_label_lines, read_targets};
pub use matrix::{Matrix, MatrixFormat, read_matrix, write_matrix};
pub use picture::{
    Background, Picture, PictureOptions, PixelRange, read_picture, read_picture_with,
};
pub use scan::{BadItem, Scan};
pub use scores::{ScoreOptions, Scores, read_scores, read_scores_with};
pub use table::csv_text_cell;
pub use text::read_text;

// Shared with setkern's other crates; not part of the stable interface.
#[doc(hidden)]
pub use {
    atomic::is_stdout,
    error::{brief, listed},
    journal::Journal,
    keypoints::find_degrees,
    labels::class_name,
    scores::polarity,
    structures::{KeyedGraph, Roles},
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
