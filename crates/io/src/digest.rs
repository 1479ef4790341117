//! Fingerprints of items' content.
//!
//! Each starts with three numbers. The first tells the kinds apart: 0 for keypoints, the number of
//! channels for a picture, and the tags below.

use std::fmt;

use setkern_geometry::{LabelledGraph, Molecule, TextLabels};
use sha2::{Digest as _, Sha256};

use crate::Item;

const GRAPH: usize = 0x67;
const MOLECULE: usize = 0x6d;

/// The SHA-256 of an item's decoded pixels, points or graph, whatever file they came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl Item {
    /// Equal for equal content, on every platform.
    pub fn digest(&self) -> Digest {
        let mut hash = Hasher::default();
        match self {
            Self::Picture(picture) => {
                hash.counts([picture.channels(), picture.width(), picture.height()]);
                hash.0.update(picture.pixels());
            }
            Self::Points(set) => {
                hash.counts([0, set.len(), set.dim()]);
                let places = set.keypoints().iter().flat_map(|k| [k.x, k.y, k.angle, k.scale]);
                hash.places(places.chain(set.image_size().unwrap_or_default()));
                hash.values(set.descriptors());
            }
        }
        hash.finish()
    }
}

pub(crate) fn graph_digest(graph: &LabelledGraph) -> Digest {
    let mut hash = Hasher::default();
    hash.counts([GRAPH, graph.len(), graph.attribute_width()]);
    hash.counts([
        graph.edges().len(),
        graph.is_directed().into(),
        graph.positions().is_some().into(),
    ]);
    hash.counts(graph.edges().as_flattened().iter().map(|&node| node as usize));
    hash.labels(graph.node_labels());
    hash.labels(graph.edge_labels());
    hash.values(graph.attributes());
    hash.places(graph.positions().into_iter().flatten().flat_map(|at| [at.x, at.y]));
    hash.finish()
}

pub(crate) fn molecule_digest(molecule: &Molecule) -> Digest {
    let mut hash = Hasher::default();
    hash.counts([MOLECULE, molecule.len(), molecule.dim()]);
    hash.places(molecule.positions().iter().flat_map(|at| [at.x, at.y, at.z]));
    hash.values(molecule.descriptors());
    hash.counts(molecule.elements().into_iter().flatten().map(|element| element.number().into()));
    hash.finish()
}

#[derive(Default)]
struct Hasher(Sha256);

impl Hasher {
    fn counts(&mut self, counts: impl IntoIterator<Item = usize>) {
        self.0
            .update(counts.into_iter().flat_map(|n| (n as u64).to_le_bytes()).collect::<Vec<_>>());
    }

    fn places(&mut self, places: impl Iterator<Item = f64>) {
        self.0.update(places.flat_map(f64::to_le_bytes).collect::<Vec<_>>());
    }

    fn values(&mut self, values: &[f32]) {
        self.0.update(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
    }

    fn labels(&mut self, labels: Option<&TextLabels>) {
        let names = labels.map_or(&[][..], TextLabels::names);
        self.counts([names.len()].into_iter().chain(names.iter().map(String::len)));
        self.0.update(names.concat());
        self.counts(labels.into_iter().flat_map(TextLabels::codes).map(|&code| code as usize));
    }

    fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}
