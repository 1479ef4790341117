//! Tests of the public interface, on files that they make.

mod archives;
mod datasets;
mod folders;
mod graphml;
mod graphs;
mod keypoints;
mod labels;
mod losses;
mod matrices;
mod molecules;
mod mutations;
mod outputs;
mod pictures;
mod samples;
mod scores;
mod targets;
mod tiffs;
