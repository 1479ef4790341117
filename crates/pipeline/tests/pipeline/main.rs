//! Tests of what only callers of the library see. The binary's tests cover the rest.

mod auto;
mod jobs;
mod options;
mod route;
mod structures;
