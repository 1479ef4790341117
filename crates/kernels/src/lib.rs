//! Kernels between sets of located features, and their Gram matrices.
//!
//! Every kernel is a [`SetKernel`]. Fitting it to sets, without labels, gives a serialisable
//! [`FittedKernel`] that compares any two sets, whatever else is in the batch.
//!
//! | kernel | compares |
//! |---|---|
//! | [`Cdk`] | points by descriptor and by context, each context brought to unit length |
//! | [`CdkPaper`] | the same with the global norm of Sahbi, Audibert and Keriven's Proposition 1 |
//! | [`Sum`] | all pairs of descriptors, without context |
//! | [`Match`] | each descriptor with its best match; indefinite |
//! | [`Pyramid`] | descriptors by the bins they share in a vocabulary tree |
//! | [`Nested`], [`NestedWords`] | histograms over a tree of labels, after Cuturi and Fukumizu |
//! | [`Wl`], [`WlOa`] | graphs by their Weisfeiler-Lehman colours |
//! | [`Soap`] | molecules by the surroundings of their atoms |
//! | [`Mix`], [`Normalized`] | sums, products and cosines of other kernels |
//! | [`Rank`] | points as short 8-bit vectors, for nearly the values of [`Cdk`] or the Gaussian [`Sum`] |
//! | [`Landmarks`] | one vector per set that approximates [`Cdk`] or the Gaussian [`Sum`] |
//!
//! For the kernels between [point sets](PointSet), [`Nodes`] encodes graphs and [`Whitening`] evens
//! out descriptors. [`LocalContext`] links the points of a part to those of a whole.
//!
//! ```
//! use setkern_geometry::{Constellation, Keypoint};
//! use setkern_kernels::{Cdk, FittedKernel, SetKernel, Sum};
//!
//! // Red, green and blue points in a row, in two orders.
//! let row = |order: [usize; 3]| {
//!     let points = (0..3).map(|i| Keypoint::new(f64::from(i), 0.0)).collect();
//!     let colours = order.iter().flat_map(|&c| (0..3).map(move |k| f32::from(k == c))).collect();
//!     Constellation::new(points, colours, 3)
//! };
//! let sets = [row([0, 1, 2])?, row([1, 0, 2])?];
//!
//! // Without context they are the same set. With it they are not.
//! let plain = Sum::default().fit(&sets)?.gram(&sets)?.normalized();
//! let gram = Cdk::builder().beta(0.2).alpha(0.6).build()?.fit(&sets)?.gram(&sets)?.normalized();
//! assert!(plain[(0, 1)] > 0.999 && gram[(0, 1)] < 0.2);
//! assert!(gram.definiteness()?.is_positive_definite());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Work runs on the current rayon pool, and results have the same bits for any number of threads.

mod atoms;
mod best_match;
mod builder;
mod cdk;
mod codebook;
mod correspondence;
mod embedding;
mod error;
mod given_graph;
mod gram;
mod graph;
mod kernel;
mod kmeans;
mod lift;
mod local_context;
mod memory;
mod mix;
mod nested;
mod observer;
mod pca;
mod point;
mod point_set;
mod pyramid;
mod rank;
mod sampling;
mod simd;
mod splitmix;
mod sum;
mod whitening;

pub use atoms::{FittedSoap, Soap};
pub use best_match::{FittedMatch, Match};
pub use builder::Builder;
pub use cdk::{
    Cdk, CdkPaper, ContextNorm, Diagnostics, FittedCdk, Levels, Normalising, Sweep, Tally,
};
pub use codebook::Codebook;
pub use correspondence::{Assignment, Correspondence};
pub use embedding::{Embedding, Landmarks};
pub use error::Error;
pub use given_graph::Graph;
#[doc(hidden)]
pub use gram::{Assembly, seconds_per_pair};
pub use gram::{Definiteness, Gram, GramNorm, Pairs, Repair, Repaired, Tile, TileStore, Verdict};
pub use graph::{FittedNodes, NodeSet, Nodes, Wl, WlOa};
pub use kernel::{FittedKernel, Scratch, SetKernel};
pub use local_context::LocalContext;
#[doc(hidden)]
pub use memory::Memory;
pub use mix::{Mix, Normalized};
pub use nested::{FittedNestedWords, Grid, Histograms, LabelTree, Nested, NestedWords, Psi};
pub use observer::Observer;
pub use point::{Base, BaseKernel, DescriptorNorm, Distance};
pub use point_set::{Descriptors, PointSet};
pub use pyramid::{FittedPyramid, Pyramid};
pub use rank::{FittedRank, Rank, ShortSet};
pub use setkern_sparse::{AdjacencyStack, Block};
pub use simd::Float;
pub use sum::{FittedSum, Sum};
pub use whitening::Whitening;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
