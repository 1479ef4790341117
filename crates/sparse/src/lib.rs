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

mod block;
mod cell_sums;
mod error;
mod lanes;
mod product;
mod sandwich;
mod stack;

pub use block::Block;
pub use cell_sums::CellSums;
pub use error::Error;
pub use lanes::Real;
#[doc(hidden)]
pub use lanes::strips::transpose_strip;
pub use sandwich::{Plan, Scratch};
pub use sprs;
pub use stack::{AdjacencyStack, Direction};
