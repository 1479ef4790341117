//! `soap`: the atoms' power spectra, compared between atoms of one element.

use std::sync::Arc;

use setkern_geometry::Molecule;
use setkern_kernels::{FittedSoap, GramNorm, Soap};

use super::{Cost, Learner, Method, Part, among, around, points};
use crate::Options;
use crate::items::{Kind, Set};
use crate::memory::Needs;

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
    doubt,
    needs: |_, set| Needs { per_pair: 0, prepared: 4 * set.dim },
    cost: |_| Cost { passes: 0.0, steps: 0.5 },
    ..points::METHOD
};

/// Positions in picometres leave every atom alone, and the kernel then only counts elements. One
/// atom of each molecule is enough to tell.
fn doubt(part: &Options, sets: &[Set]) -> Option<String> {
    let cutoff = part.cutoff?;
    let gaps = sets.iter().filter_map(|set| {
        let Set::Molecule(molecule) = set else { return None };
        let (first, others) = molecule.positions().split_first()?;
        others.iter().map(|other| (other - first).norm()).reduce(f64::min)
    });
    (gaps.reduce(f64::min)? >= cutoff).then(|| format!(
        "no molecule's first atom has a neighbour within the cutoff of {cutoff}; check the units of the positions, or raise --cutoff"
    ))
}

impl Part for FittedSoap {
    const TAG: &str = "soap";
    type Set = Arc<Molecule>;
}
