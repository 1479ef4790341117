//! Tests of the public interface, in one binary.

mod fixtures;
mod folders;
mod hub;
mod mock;
mod tokens;
