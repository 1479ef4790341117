//! `soap`: the atoms' power spectra, compared between atoms of one element.

use std::sync::Arc;

use setkern_geometry::Molecule;
use setkern_kernels::{FittedSoap, GramNorm, Soap};

use super::{Cost, Learner, Method, Part, among, around, points};
use crate::Options;
use crate::items::Kind;

pub(super) const METHOD: Method = Method {
    compares: &[Kind::Molecules],
    reads: |_, name| name == "cutoff",
    defaults: |_| Options {
        cutoff: Some(Soap::CUTOFF),
        gram_norm: Some(GramNorm::None),
        ..Options::default()
    },
    grid: |part, _| {
        let cutoffs = around("cutoff", part.cutoff, &[1.0, 0.6, 0.8, 1.2, 1.5, 2.0]);
        vec![cutoffs, among("gram_norm", &["none", "cosine", "brownian"])]
    },
    learner: |part| Ok(Learner::of(Soap::new(part.cutoff.unwrap_or(Soap::CUTOFF))?)),
    learns: |_| true,
    cost: |_| Cost { passes: 0.0, steps: 0.5 },
    ..points::METHOD
};

impl Part for FittedSoap {
    const TAG: &str = "soap";
    type Set = Arc<Molecule>;
}
