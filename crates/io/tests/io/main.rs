//! Tests of the public interface, on files that they make.

mod archives;
mod datasets;
mod graphml;
mod graphs;
mod keypoints;
mod labels;
mod matrices;
mod molecules;
mod mutations;
mod outputs;
mod pictures;
mod samples;
mod scores;
mod targets;
