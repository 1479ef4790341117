//! Tests of the public interface, on files that they make.

mod archives;
mod datasets;
mod keypoints;
mod labels;
mod matrices;
mod mutations;
mod outputs;
mod pictures;
mod samples;
mod scores;
