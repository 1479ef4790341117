//! Dense arithmetic on blocks: vectorised for `f32`, scalar for `f64`; and on bytes.

pub(crate) mod bytes;
mod entrywise;
mod gemm;
mod vectors;

pub(crate) use entrywise::{
    Overlap, Update, add_row_squares, best_matches, decay, overlaps, square_roots,
    squared_distances, total, update,
};
pub(crate) use gemm::{add_lower_products, multiply, product, squared_distance};
pub use vectors::Float;
