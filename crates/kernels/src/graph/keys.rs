//! Labels as 64-bit keys.
//!
//! A key depends on the label's text alone, so two graphs agree on it whatever was fitted and
//! whatever else is in the batch. Two given texts share a key with a chance of 2⁻⁶⁴. Fitted
//! encodings store keys, so they must never change.

use setkern_geometry::{LabelledGraph, TextLabels};

use crate::splitmix::mix;

/// The key of a node without a label, and the seed of the others. The empty text differs from it.
pub(super) const PLAIN_NODE: u64 = 1;
const PLAIN_EDGE: u64 = 2 << 32;

fn keys(labels: Option<&TextLabels>, count: usize, plain: u64) -> Vec<u64> {
    let Some(labels) = labels else { return vec![plain; count] };
    let key = |text: &String| text.bytes().fold(mix(plain), |key, byte| mix(key ^ u64::from(byte)));
    let distinct = Vec::from_iter(labels.names().iter().map(key));
    labels.codes().iter().map(|&code| distinct[code as usize]).collect()
}

pub(super) fn of_nodes(graph: &LabelledGraph) -> Vec<u64> {
    keys(graph.node_labels(), graph.len(), PLAIN_NODE)
}

/// An edge in one direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub(super) label: u64,
    pub(super) from: u32,
    pub(super) to: u32,
}

/// The edges in order and without repeats, an undirected one in both directions.
pub(super) fn links(graph: &LabelledGraph, labelled: bool) -> Vec<Link> {
    let labels = graph.edge_labels().filter(|_| labelled);
    let mut links = Vec::with_capacity(2 * graph.edges().len());
    for (&[from, to], label) in
        graph.edges().iter().zip(keys(labels, graph.edges().len(), PLAIN_EDGE))
    {
        links.push(Link { label, from, to });
        if !graph.is_directed() {
            links.push(Link { label, from: to, to: from });
        }
    }
    links.sort_unstable();
    links.dedup();
    links
}

/// The keys of the edges' labels, one for each edge.
pub(super) fn of_edges(graph: &LabelledGraph) -> Vec<u64> {
    keys(graph.edge_labels(), graph.edges().len(), PLAIN_EDGE)
}
