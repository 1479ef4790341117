//! An encoded graph, and its explicit form as descriptors and an adjacency stack.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use setkern_geometry::Partition;
use setkern_sparse::AdjacencyStack;

use super::cells::{Cell, Relation};
use super::keys::PLAIN_NODE;
use crate::error::Result;
use crate::{Descriptors, PointSet};

/// A node label outside the vocabulary is ½ in one column of each of four groups of 16.
const GROUPS: usize = 4;
const GROUP: usize = 16;
/// The cells that edge labels outside the vocabulary share.
const SPARE_CELLS: usize = 4;

/// A graph's nodes and cells, with labels as keys.
#[derive(Debug)]
pub(crate) struct Encoded {
    pub(crate) labels: Vec<u64>,
    /// Rows of `width`.
    pub(crate) attributes: Vec<f32>,
    pub(crate) width: usize,
    /// In order of their relations.
    pub(crate) outward: Vec<Cell>,
    /// Their transposes, unless they are all symmetric.
    pub(crate) inward: Option<Vec<Cell>>,
}

impl Encoded {
    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        let cells = self.outward.iter().chain(self.inward.iter().flatten());
        cells.map(Cell::bytes).sum::<usize>()
            + size_of_val(&self.labels[..])
            + size_of_val(&self.attributes[..])
    }
}

/// Which columns and cells the explicit form has.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    /// Keys, in order.
    pub(super) node_labels: Vec<u64>,
    pub(super) edge_labels: Vec<u64>,
    pub(super) hops: u8,
    pub(super) partition: Option<Partition>,
}

/// A graph that [`Nodes`](crate::Nodes) has encoded.
///
/// A [`Cdk`](crate::Cdk) with the Gaussian base, no descriptor norm and no codebook, as from
/// [`Cdk::for_graphs`](crate::Cdk::for_graphs), reads the labels themselves. It is exact for any
/// number of labels, seen in fitting or not, and compares many small graphs at once. With no
/// iterations it is the Gaussian [`Sum`](crate::Sum).
///
/// Other kernels, a [`Sweep`](crate::Sweep) and [`FittedCdk::block`](crate::FittedCdk::block) read
/// explicit descriptors and cells, which must be finitely many. They are exact for the 256
/// commonest node labels and the 32 commonest edge labels of the fitted graphs. Any further label
/// is still equal to itself and as far from those as they are from each other, but two further
/// labels may resemble each other: node labels have an inner product of 1/16 on average instead of
/// 0, and edge labels share a cell with a chance of ¼.
#[derive(Debug, Clone)]
pub struct NodeSet {
    pub(crate) encoded: Arc<Encoded>,
    layout: Arc<Layout>,
    descriptors: OnceLock<Vec<f32>>,
}

impl NodeSet {
    pub(super) fn new(encoded: Encoded, layout: Arc<Layout>) -> Self {
        Self { encoded: Arc::new(encoded), layout, descriptors: OnceLock::new() }
    }

    /// Number of nodes.
    pub fn len(&self) -> usize {
        self.encoded.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// About how much memory it holds, before any kernel asks for explicit descriptors.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        self.encoded.bytes()
    }

    fn dim(&self) -> usize {
        self.layout.node_labels.len() + GROUPS * GROUP + self.encoded.width
    }

    fn explicit_descriptors(&self) -> Vec<f32> {
        let Encoded { labels, attributes, width, .. } = &*self.encoded;
        let vocabulary = &self.layout.node_labels;
        let mut values = vec![0.0; self.len() * self.dim()];
        for (node, row) in values.chunks_exact_mut(self.dim()).enumerate() {
            let (one_hot, rest) = row.split_at_mut(vocabulary.len());
            let (standardised, spare) = rest.split_at_mut(*width);
            standardised.copy_from_slice(&attributes[node * width..][..*width]);
            match vocabulary.binary_search(&labels[node]) {
                Ok(column) => one_hot[column] = 1.0,
                Err(_) if labels[node] == PLAIN_NODE && vocabulary.is_empty() && *width > 0 => {}
                Err(_) => {
                    for (group, byte) in spare.chunks_mut(GROUP).zip(labels[node].to_le_bytes()) {
                        group[usize::from(byte) % GROUP] = 0.5;
                    }
                }
            }
        }
        values
    }
}

impl PointSet for NodeSet {
    fn descriptors(&self) -> Descriptors<'_> {
        Descriptors::new(self.descriptors.get_or_init(|| self.explicit_descriptors()), self.dim())
    }

    /// The partition that counts is that of [`Nodes::with_partition`](crate::Nodes::with_partition).
    fn adjacency(&self, _: &Partition) -> Result<AdjacencyStack> {
        let Layout { edge_labels, hops, partition, .. } = &*self.layout;
        let distances = edge_labels.len();
        let places = distances + usize::from(hops.saturating_sub(1));
        let spare = places + partition.map_or(0, |partition| partition.cells());
        let edges = self.encoded.outward.iter().flat_map(|cell| {
            let index = match cell.relation {
                Relation::Edge(key) => {
                    let shared = spare + (key % SPARE_CELLS as u64) as usize;
                    edge_labels.binary_search(&key).unwrap_or(shared)
                }
                Relation::Distance(hop) => distances + usize::from(hop - 2),
                Relation::Place(index) => places + index,
            };
            cell.pairs().map(move |[from, to]| (index, from as usize, to as usize))
        });
        Ok(AdjacencyStack::from_edges(self.len(), spare + SPARE_CELLS, edges)?)
    }

    fn as_node_set(&self) -> Option<&NodeSet> {
        Some(self)
    }
}
