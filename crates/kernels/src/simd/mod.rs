//! Dense arithmetic on blocks: vectorised for `f32`, scalar for `f64`.

mod entrywise;
mod gemm;
mod vectors;

pub(crate) use entrywise::{
    Overlap, Update, best_matches, decay, overlaps, square_roots, squared_distances, total, update,
};
pub(crate) use gemm::{multiply, product, squared_distance, view, view_mut};
pub use vectors::Float;
