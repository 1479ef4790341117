//! From graphs to point sets: what is learned, and how a graph is encoded.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_geometry::{LabelledGraph, Partition};

use super::attributes::{Standard, expect_names};
use super::node_set::{Encoded, Layout};
use super::{Cell, NodeSet, cells, keys};
use crate::error::{Result, within};

const MOST_HOPS: usize = 64;
const MOST_NODES: usize = 16_384;
/// How many labels get a column of the explicit descriptors, or a cell of the explicit stack.
const NODE_VOCABULARY: usize = 256;
const EDGE_VOCABULARY: usize = 32;

/// Encodes graphs as sets of nodes, which every kernel between [point sets](crate::PointSet) takes.
///
/// A node's descriptor is its one-hot label, then its attributes, standardised on the fitted graphs
/// to a total variance of 1; with neither, it is constant. There is a cell for each edge label, then
/// one for each shortest-path distance from 2 to `hops`. A repeated edge counts once, a self-loop
/// makes a node its own neighbour, and paths follow the direction of directed edges. A missing
/// label is one more label, and so is each that fitting never saw; see [`NodeSet`].
///
/// Fitting takes time linear in the graphs' size, and encoding one breadth-first search to depth
/// `hops` from each node.
///
/// ```
/// use setkern_geometry::LabelledGraph;
/// use setkern_kernels::{Cdk, FittedKernel, Nodes, SetKernel};
///
/// let path = LabelledGraph::new(4, vec![[0, 1], [1, 2], [2, 3]])?;
/// let star = LabelledGraph::new(4, vec![[0, 1], [0, 2], [0, 3]])?;
/// let graphs = [path, star];
/// let sets = Nodes::new(2)?.fit(&graphs)?.encode_all(&graphs)?;
/// let gram = Cdk::for_graphs().build()?.fit(&sets)?.gram(&sets)?.normalized();
/// assert!(gram[(0, 1)] < 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// All graphs with nodes must have equally many attributes, of the same names if they have any.
/// A graph may have 16,384 nodes, and 2²⁵ pairs of nodes at distances from 2 to `hops`.
#[derive(Debug, Clone)]
pub struct Nodes {
    hops: u8,
    attribute_weight: f64,
    partition: Option<Partition>,
}

impl Nodes {
    /// Neighbours up to `hops` edges away, from 1 to 64.
    pub fn new(hops: usize) -> Result<Self> {
        within("hops", hops as f64, 1.0, MOST_HOPS as f64)?;
        Ok(Self { hops: hops as u8, attribute_weight: 1.0, partition: None })
    }

    /// Multiplies the standardised attributes by `weight`, at most 1,000. With 0 they are left out,
    /// which helps where they mislead, as the raw coordinates of a molecule's atoms do.
    pub fn with_attribute_weight(self, weight: f64) -> Result<Self> {
        within("attribute-weight", weight, 0.0, 1e3)?;
        Ok(Self { attribute_weight: weight, ..self })
    }

    /// Adds the cells of a (θ, ρ) partition of the nodes' positions, which every graph then needs.
    /// Nodes have no orientation, so directions are measured from the +x axis.
    #[must_use]
    pub fn with_partition(self, partition: Partition) -> Self {
        Self { partition: Some(partition), ..self }
    }

    /// Learns the labels and the standardisation.
    pub fn fit(&self, graphs: &[impl Borrow<LabelledGraph>]) -> Result<FittedNodes> {
        let graphs = Vec::from_iter(graphs.iter().map(Borrow::borrow));
        graphs.iter().enumerate().try_for_each(|(index, graph)| {
            check_size(graph).map_err(|cause| cause.in_set(index))
        })?;
        let standard = Standard::fit(&graphs, self.attribute_weight)?;
        let mut node_labels =
            commonest(graphs.iter().flat_map(|graph| keys::of_nodes(graph)), NODE_VOCABULARY);
        if node_labels == [keys::PLAIN_NODE] && standard.width() > 0 {
            node_labels.clear();
        }
        let edge_labels =
            commonest(graphs.iter().flat_map(|graph| keys::of_edges(graph)), EDGE_VOCABULARY);
        let layout =
            Layout { node_labels, edge_labels, hops: self.hops, partition: self.partition };
        let names = graphs.iter().find_map(|graph| graph.attribute_names());
        let names = names.unwrap_or_default().to_vec();
        Ok(FittedNodes { layout: Arc::new(layout), standard, names })
    }
}

/// The `count` commonest keys, in order of key.
fn commonest(keys: impl Iterator<Item = u64>, count: usize) -> Vec<u64> {
    let mut counts = BTreeMap::<u64, usize>::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    let mut keys = Vec::from_iter(counts.keys().copied());
    keys.sort_by_cached_key(|key| Reverse(counts[key]));
    keys.truncate(count);
    keys.sort_unstable();
    keys
}

fn check_size(graph: &LabelledGraph) -> Result<()> {
    within("the number of nodes", graph.len() as f64, 0.0, MOST_NODES as f64)
}

/// A fitted [`Nodes`]. Only sets from the same one should be compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedNodes {
    layout: Arc<Layout>,
    standard: Standard,
    /// Of the attributes, if they had any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
}

impl FittedNodes {
    /// One graph as a set of nodes.
    pub fn encode(&self, graph: &LabelledGraph) -> Result<NodeSet> {
        check_size(graph)?;
        expect_names(graph, &self.names)?;
        let attributes = self.standard.apply(graph)?;
        let links = keys::links(graph, true);
        let mut outward = Vec::from_iter(cells::by_label(&links));
        outward.extend(cells::by_distance(graph.len(), &links, self.layout.hops)?);
        if let Some(partition) = &self.layout.partition {
            outward.extend(cells::by_place(graph, partition)?);
        }
        let may_be_one_way = graph.is_directed() || self.layout.partition.is_some();
        let inward = may_be_one_way
            .then(|| Vec::from_iter(outward.iter().map(Cell::transposed)))
            .filter(|inward| *inward != outward);
        let width = self.standard.width();
        let encoded = Encoded { labels: keys::of_nodes(graph), attributes, width, outward, inward };
        Ok(NodeSet::new(encoded, Arc::clone(&self.layout)))
    }

    /// Many graphs, in parallel. An error names the first graph at fault.
    pub fn encode_all(&self, graphs: &[impl Borrow<LabelledGraph> + Sync]) -> Result<Vec<NodeSet>> {
        let sets: Vec<_> = graphs.par_iter().map(|graph| self.encode(graph.borrow())).collect();
        sets.into_iter().enumerate().map(|(i, set)| set.map_err(|cause| cause.in_set(i))).collect()
    }
}
