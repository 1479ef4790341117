//! Algebra on a stack of CSR adjacency matrices P₁ … P_c.
//!
//! The product that matters is the *sandwich* Σ_c P_c K Q_c′ + P_c′ K Q_c of a dense block K
//! between two stacks. It runs on AVX-512, AVX2 or portable code, chosen at run time.
//!
//! ```
//! use setkern_sparse::{AdjacencyStack, Block};
//!
//! // One cell: each node of the path 0 → 1 → 2 points to the next.
//! let path = AdjacencyStack::from_edges(3, 1, [(0, 0, 1), (0, 1, 2)])?;
//! let identity = Block::from_fn(3, 3, |i, j| f32::from(i == j));
//! let context = path.sandwich(&identity, &path)?;
//!
//! // The middle node agrees with itself on both sides, the ends on one.
//! assert_eq!([context[(0, 0)], context[(1, 1)], context[(2, 2)]], [1.0, 2.0, 1.0]);
//! assert_eq!(path.power(2)?.edges(), 1);
//! # Ok::<(), setkern_sparse::Error>(())
//! ```
//!
//! # The algebra
//!
//! Each matrix of an [`AdjacencyStack`] is a *cell*: the edges of one kind. Operations leave their
//! operands alone and return a new stack.
//!
//! | to | use |
//! |---|---|
//! | read | [`weight`], [`entries`], [`degrees`], [`matrices`] |
//! | add and multiply, cell by cell | [`sum`], [`product`], [`entrywise_product`], [`power`], [`transposed`] |
//! | scale | [`scale_cells`], [`scale_nodes`], [`row_normalized`], [`symmetric_normalized`] |
//! | keep some edges | [`filtered`], [`masked`], [`without`], [`pattern`] |
//! | change the nodes | [`select_nodes`], [`permuted`], [`disjoint_union`] |
//! | change the cells | [`select_cells`], [`join_cells`], [`merged`], [`concatenated`], [`hops`] |
//! | act on a dense [`Block`] | [`multiply`], [`sandwich`], a [`Plan`] for many products, and [`Sandwich`] for the operator and its adjoint |
//!
//! # Features
//!
//! Both are off by default. `faer` adds `Block::as_faer`, `as_faer_mut` and `from_faer`. `nalgebra`
//! adds `Block::as_nalgebra_transposed`, `as_nalgebra_transposed_mut`, `to_nalgebra` and
//! `from_nalgebra`. The calls that start with `as_` copy nothing. Each feature re-exports its crate.
//!
//! [`weight`]: AdjacencyStack::weight
//! [`entries`]: AdjacencyStack::entries
//! [`degrees`]: AdjacencyStack::degrees
//! [`matrices`]: AdjacencyStack::matrices
//! [`sum`]: AdjacencyStack::sum
//! [`product`]: AdjacencyStack::product
//! [`entrywise_product`]: AdjacencyStack::entrywise_product
//! [`power`]: AdjacencyStack::power
//! [`transposed`]: AdjacencyStack::transposed
//! [`scale_cells`]: AdjacencyStack::scale_cells
//! [`scale_nodes`]: AdjacencyStack::scale_nodes
//! [`row_normalized`]: AdjacencyStack::row_normalized
//! [`symmetric_normalized`]: AdjacencyStack::symmetric_normalized
//! [`filtered`]: AdjacencyStack::filtered
//! [`masked`]: AdjacencyStack::masked
//! [`without`]: AdjacencyStack::without
//! [`pattern`]: AdjacencyStack::pattern
//! [`select_nodes`]: AdjacencyStack::select_nodes
//! [`permuted`]: AdjacencyStack::permuted
//! [`disjoint_union`]: AdjacencyStack::disjoint_union
//! [`select_cells`]: AdjacencyStack::select_cells
//! [`join_cells`]: AdjacencyStack::join_cells
//! [`merged`]: AdjacencyStack::merged
//! [`concatenated`]: AdjacencyStack::concatenated
//! [`hops`]: AdjacencyStack::hops
//! [`multiply`]: AdjacencyStack::multiply
//! [`sandwich`]: AdjacencyStack::sandwich

mod algebra;
mod block;
mod cell_sums;
mod error;
mod lanes;
mod product;
mod sandwich;
mod stack;
mod views;

#[doc(hidden)]
pub use algebra::hops::for_each_hop;
pub use block::Block;
#[doc(hidden)]
pub use cell_sums::CellSums;
pub use error::Error;
#[cfg(feature = "faer")]
pub use faer;
pub use lanes::Real;
#[doc(hidden)]
pub use lanes::strips::transpose_strip;
#[cfg(feature = "nalgebra")]
pub use nalgebra;
pub use sandwich::{Plan, Sandwich, Scratch};
pub use sprs;
pub use stack::{AdjacencyStack, Direction};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
