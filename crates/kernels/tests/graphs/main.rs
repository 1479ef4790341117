//! The kernels on graphs against their definitions, their theory and awkward input.

mod batches;
mod definition;
mod encoding;
mod literal;
mod samples;
mod variants;
mod wl;
