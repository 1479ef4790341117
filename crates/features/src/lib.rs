//! SIFT, shape context, self-similarity and colour features as constellations.
//!
//! An [`Extractor`] scales an [`Image`] to a working size, picks points and describes them. x runs
//! to the right and y down, with pixel centres at integers. Angles are radians from +x toward +y.
//!
//! ```
//! use setkern_features::{Extractor, Features, Image};
//!
//! // A bright disc on a dark ground, centred at (40, 24).
//! let inside = |x: i32, y: i32| (x - 40).pow(2) + (y - 24).pow(2) < 64;
//! let pixels = (0..64 * 48).map(|i| if inside(i % 64, i / 64) { 220 } else { 30 }).collect();
//! let image = Image::from_gray8(64, 48, pixels)?;
//!
//! let set = Extractor::new(Features::Sift).extract(&image);
//! let strongest = set.keypoints()[0];
//! assert!((strongest.x - 40.0).hypot(strongest.y - 24.0) < 0.5);
//! assert_eq!(set.dim(), 128);
//!
//! let outline = Extractor::new(Features::ShapeContext).with_max_points(Some(20)).extract(&image);
//! assert_eq!((outline.len(), outline.dim()), (20, 64));
//! # Ok::<(), setkern_features::Error>(())
//! ```
//!
//! The steps are also available one by one, on the picture as it is: [`ScaleSpace`] for SIFT;
//! [`contour_points`], [`edge_points`] and [`shape_context`] for shapes. [`colour_histograms`]
//! counts colours over a grid of cells.
//!
//! Every call runs on the calling thread. Parallelise over images.

mod blur;
mod colour;
mod error;
mod extractor;
mod gradient;
mod grid;
mod image;
mod limits;
mod plane;
mod resize;
mod self_similarity;
mod shape;
mod sift;
mod simd;

pub use colour::{COLOURS, ColourCount, colour_histograms};
pub use error::Error;
pub use extractor::{EXTRACTOR_VERSION, Extractor, Features};
pub use image::Image;
pub use setkern_geometry::{Constellation, Frame, Keypoint};
pub use shape::{contour_points, edge_points, shape_context};
pub use sift::ScaleSpace;

// Shared with setkern's other crates; not part of the stable interface.
#[doc(hidden)]
pub use shape::is_figure;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
