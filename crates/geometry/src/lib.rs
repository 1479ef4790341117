//! Keypoints, constellations and the (θ, ρ) partition of each point's neighbourhood; also graphs
//! ([`LabelledGraph`]) and points in space ([`Molecule`]), whose partition is [`Shells`].
//! [`Consensus`] finds the map that takes one constellation into another.
//!
//! x runs to the right and y down, with pixel centres at integers. Angles are radians from +x
//! toward +y.
//!
//! ```
//! use setkern_geometry::{Constellation, Keypoint, Partition};
//!
//! let points = vec![Keypoint::new(0.0, 0.0), Keypoint::new(1.0, 0.0), Keypoint::new(0.0, 3.0)];
//! let set = Constellation::new(points, vec![0.2, 0.5, 0.9], 1)?;
//! let partition = Partition::new(4, 2)?.with_radius_px(4.0)?;
//! let cells = partition.neighbours_by_cell(&set);
//!
//! // Seen from point 0, point 1 is near and straight ahead; point 2 is far and a quarter turn on.
//! assert_eq!(cells[partition.cell(0, 0)].of(0), [1]);
//! assert_eq!(cells[partition.cell(1, 1)].of(0), [2]);
//! # Ok::<(), setkern_geometry::Error>(())
//! ```

mod compass;
mod constellation;
mod element;
mod error;
mod graph;
mod harmonics;
mod molecule;
mod neighbours;
mod partition;
mod placement;
mod shells;
mod sites;

pub use constellation::{Constellation, Keypoint};
pub use element::Element;
pub use error::Error;
pub use graph::{LabelledGraph, TextLabels};
pub use molecule::Molecule;
pub use nalgebra;
pub use neighbours::Neighbours;
pub use partition::{Angles, Frame, Partition, Radius};
pub use placement::{Consensus, MapKind, Placement};
pub use shells::{ShellCells, Shells};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
