//! A graph's adjacency as a plain list, for files and other languages.

use crate::error::Result;
use crate::{AdjacencyStack, Graph};

type Edge = (usize, usize, usize, f64);

impl Graph {
    /// From (cell, from, to, weight) of each edge. If all weights are 1, the stack is a 0/1 one.
    #[doc(hidden)]
    pub fn from_edges(
        (nodes, cells): (usize, usize),
        edges: impl Iterator<Item = Edge> + Clone,
        descriptors: Vec<f32>,
        dim: usize,
    ) -> Result<Self> {
        let stack = if edges.clone().all(|edge| edge.3 == 1.0) {
            AdjacencyStack::from_edges(
                nodes,
                cells,
                edges.map(|(cell, from, to, _)| (cell, from, to)),
            )
        } else {
            AdjacencyStack::from_weighted_edges(nodes, cells, edges)
        };
        Self::new(stack?, descriptors, dim)
    }

    /// The number of cells and the edges, as [`from_edges`](Self::from_edges) takes them.
    #[doc(hidden)]
    pub fn edges(&self) -> Result<(usize, Vec<Edge>)> {
        Ok((self.adjacency.cells(), self.adjacency.entries().collect()))
    }
}
