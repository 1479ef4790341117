//! A point set whose adjacency is given, not found from positions or labels.

use std::ops::RangeInclusive;

use setkern_geometry::Partition;
use setkern_sparse::AdjacencyStack;

use crate::error::{Error, Result, expect};
use crate::{Descriptors, PointSet};

type Edge = (usize, usize, usize, f64);

/// Described nodes with a given adjacency stack: a graph with typed edges, a string, a tree.
///
/// ```
/// use setkern_kernels::{AdjacencyStack, Cdk, FittedKernel, Graph, SetKernel};
///
/// // A word is a one-hot node for each letter, which points to the next.
/// let word = |text: &str| {
///     let next = AdjacencyStack::from_edges(text.len(), 1, (1..text.len()).map(|i| (0, i - 1, i)))?;
///     let letters = text.bytes().flat_map(|own| (b'a'..=b'z').map(move |k| f32::from(k == own)));
///     Graph::new(next, letters.collect(), 26)
/// };
/// let words = [word("stop")?, word("tops")?, word("pots")?];
/// let gram = Cdk::default().fit(&words)?.gram(&words)?.normalized();
/// assert!(gram[(0, 1)] > 2.0 * gram[(0, 2)]);
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// # Errors
/// It refuses descriptors that are not `dim` finite values for each node. A kernel with a context
/// also refuses a graph whose largest weight is not 0 or from 10⁻¹⁴ to 10¹⁵.
///
/// # Cost
/// It takes over the stack and the descriptors, and checks the descriptors in linear time.
#[derive(Debug, Clone, PartialEq)]
pub struct Graph {
    descriptors: Vec<f32>,
    dim: usize,
    adjacency: AdjacencyStack,
}

/// The range for a graph's largest weight. Contexts are squared in single precision, so above it
/// they overflow, and below it they count as empty.
const LARGEST_WEIGHT: RangeInclusive<f64> = 1e-14..=1e15;

impl Graph {
    /// Joins a stack to its nodes' descriptors, given as consecutive rows of `dim` values.
    pub fn new(adjacency: AdjacencyStack, descriptors: Vec<f32>, dim: usize) -> Result<Self> {
        expect("descriptor values", adjacency.nodes().saturating_mul(dim), descriptors.len())?;
        match descriptors.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::Descriptor { point: at / dim, cause: "is NaN or infinite" }),
            None => Ok(Self { descriptors, dim, adjacency }),
        }
    }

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
    pub fn edges(&self) -> (usize, Vec<Edge>) {
        (self.adjacency.cells(), self.adjacency.entries().collect())
    }
}

impl PointSet for Graph {
    fn descriptors(&self) -> Descriptors<'_> {
        Descriptors::of_points(self.adjacency.nodes(), &self.descriptors, self.dim)
    }

    fn adjacency(&self, _: &Partition) -> Result<AdjacencyStack> {
        if self.adjacency.is_weighted() {
            let value =
                self.adjacency.entries().map(|(.., weight)| weight.abs()).fold(0.0, f64::max);
            if value != 0.0 && !LARGEST_WEIGHT.contains(&value) {
                let expected = "from 1e-14 to 1e15".into();
                return Err(Error::Parameter { name: "the largest edge weight", expected, value });
            }
        }
        Ok(self.adjacency.clone())
    }
}
