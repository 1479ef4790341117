//! What is learned about descriptors, or about labels and attributes, before any kernel sees them.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_geometry::{LabelledGraph, Partition};
use setkern_kernels::{Error, FittedNodes, Graph, PointSet, Whitening};

use super::{Points, Set, typed};
use crate::Options;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Encoding {
    Whitening(Whitening),
    Nodes(FittedNodes),
}

impl Options {
    pub(crate) fn whitens(&self) -> bool {
        self.whiten == Some(true) && self.reads("whiten")
    }

    pub(crate) fn is_encoded(&self) -> bool {
        self.whitens() || self.reads("hops")
    }
}

impl Encoding {
    /// The one that a resolved part asks for, if any.
    pub(crate) fn fit(part: &Options, sets: &[Set]) -> Result<Option<Self>, Error> {
        if let Some(nodes) = part.nodes().map_err(|cause| Error::Other(cause.into()))? {
            return Ok(Some(Self::Nodes(nodes.fit(&typed::<Arc<LabelledGraph>>(sets)?)?)));
        }
        if !part.whitens() {
            return Ok(None);
        }
        let norm = part.descriptor_norm.unwrap_or_default();
        let whitening =
            Whitening::fit(&typed::<Points>(sets)?, norm, part.seed.unwrap_or_default());
        Ok(Some(Self::Whitening(whitening?)))
    }

    fn encode(&self, set: &Set) -> Result<Set, Error> {
        let whitening = match (self, set) {
            (Self::Whitening(whitening), _) => whitening,
            (Self::Nodes(nodes), Set::Labelled(graph)) => {
                return Ok(Set::Nodes(Arc::new(nodes.encode(graph)?), Arc::clone(graph)));
            }
            (Self::Nodes(_), _) => return Ok(set.clone()),
        };
        let points = typed::<Points>(std::slice::from_ref(set))?.remove(0);
        let white = whitening.apply(points.descriptors())?;
        Ok(match set {
            Set::Constellation(set) => {
                Set::Constellation(Arc::new(set.with_descriptors(white, whitening.dim())?))
            }
            _ => {
                let adjacency = points.adjacency(&Partition::default())?;
                Set::Graph(Arc::new(Graph::new(adjacency, white, whitening.dim())?))
            }
        })
    }
}

pub(crate) fn encode(encoding: Option<&Encoding>, sets: Vec<Set>) -> Result<Vec<Set>, Error> {
    let Some(encoding) = encoding else { return Ok(sets) };
    each(&sets, |set| encoding.encode(set))
}

/// Converts sets in parallel. An error is that of the first set at fault, and has its index.
pub(crate) fn each<S: Sync>(
    sets: &[S],
    convert: impl Fn(&S) -> Result<Set, Error> + Sync,
) -> Result<Vec<Set>, Error> {
    let converted: Vec<_> = sets.par_iter().with_max_len(4).map(&convert).collect();
    let blame = |index, cause| Error::Set { index, column: false, cause: Box::new(cause) };
    converted
        .into_iter()
        .enumerate()
        .map(|(index, set)| set.map_err(|cause| blame(index, cause)))
        .collect()
}
