//! Tests of the public interface, in one binary.

mod colour;
mod extractor;
mod grids;
mod image;
mod pictures;
mod shape;
mod sift;
mod similarity;
mod version;
