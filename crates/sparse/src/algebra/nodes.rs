//! Choosing, reordering and adding nodes.

use crate::AdjacencyStack;
use crate::error::{Error, expect};
use crate::stack::{Cell, addressable};

impl AdjacencyStack {
    /// The stack among the given nodes: node i of the result is `nodes[i]`. Edges to or from the
    /// other nodes are dropped. A 0/1 stack stays one.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let path = AdjacencyStack::from_edges(3, 1, [(0, 0, 1), (0, 1, 2)])?;
    /// assert!(path.select_nodes(&[2, 1])?.entries().eq([(0, 1, 0, 1.0)]));
    /// assert_eq!(path.permuted(&[2, 1, 0])?, path.transposed());
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a node does not exist or is given twice.
    pub fn select_nodes(&self, nodes: &[usize]) -> Result<Self, Error> {
        let mut places = vec![None; self.nodes()];
        for (place, &node) in nodes.iter().enumerate() {
            let missing = Error::NoSuchNode { node, nodes: self.nodes() };
            if places.get_mut(node).ok_or(missing)?.replace(place).is_some() {
                return Err(Error::RepeatedNode { node });
            }
        }
        let moved =
            |(from, to, weight): (usize, usize, f64)| Some((places[from]?, places[to]?, weight));
        let cells = self.cells.iter().map(|cell| {
            Cell::from_entries(nodes.len(), self.is_weighted(), cell.entries().filter_map(moved))
        });
        Ok(Self { nodes: nodes.len(), cells: cells.collect() })
    }

    /// The same stack with its nodes in another order: node i of the result is `order[i]`.
    ///
    /// # Errors
    /// If `order` does not list every node once.
    pub fn permuted(&self, order: &[usize]) -> Result<Self, Error> {
        expect("nodes", self.nodes(), order.len())?;
        self.select_nodes(order)
    }

    /// The block-diagonal stack of both: our nodes, then those of `other`, and no edge between
    /// them. It is a 0/1 stack if both are.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// let edge = AdjacencyStack::from_edges(2, 1, [(0, 0, 1)])?;
    /// assert!(edge.disjoint_union(&edge)?.entries().eq([(0, 0, 1, 1.0), (0, 2, 3, 1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of cells differ, or the nodes come to 2³¹ or more.
    pub fn disjoint_union(&self, other: &Self) -> Result<Self, Error> {
        expect("cells", self.cells(), other.cells())?;
        let nodes = self.nodes().saturating_add(other.nodes());
        addressable(nodes)?;
        let is_weighted = self.is_weighted() || other.is_weighted();
        let shifted = |(from, to, weight)| (self.nodes() + from, self.nodes() + to, weight);
        let cells = self.cells.iter().zip(&other.cells).map(|(p, q)| {
            Cell::from_entries(nodes, is_weighted, p.entries().chain(q.entries().map(shifted)))
        });
        Ok(Self { nodes, cells: cells.collect() })
    }
}
