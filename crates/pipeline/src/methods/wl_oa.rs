//! `wl-oa`: the Weisfeiler-Lehman optimal assignment kernel.

use std::sync::Arc;

use setkern_geometry::LabelledGraph;
use setkern_kernels::WlOa;

use super::{Learner, Method, Part, wl};

pub(super) const METHOD: Method = Method {
    learner: |part| Ok(Learner::of(WlOa::new(part.iterations.unwrap_or_default())?)),
    ..wl::METHOD
};

impl Part for WlOa {
    const TAG: &str = "wl-oa";
    type Set = Arc<LabelledGraph>;
}
