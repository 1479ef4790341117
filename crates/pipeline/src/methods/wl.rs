//! `wl`: the Weisfeiler-Lehman subtree kernel.

use std::sync::Arc;

use setkern_geometry::LabelledGraph;
use setkern_kernels::Wl;

use super::{Cost, Learner, Method, Part, among, graphs, points};
use crate::Options;
use crate::items::Kind;

pub(super) const METHOD: Method = Method {
    compares: &[Kind::Graphs],
    reads: |_, name| name == "iterations",
    defaults: |_| Options { iterations: Some(3), ..Options::default() },
    grid: |_, _| {
        vec![among("iterations", &["3", "0", "1", "2", "4", "5", "6", "7", "9"]), graphs::norms()]
    },
    learner: |part| Ok(Learner::of(Wl::new(part.iterations.unwrap_or_default())?)),
    cost: |_| Cost { passes: 0.0, steps: 0.01 },
    ..points::METHOD
};

impl Part for Wl {
    const TAG: &str = "wl";
    type Set = Arc<LabelledGraph>;
}
