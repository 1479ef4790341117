//! Seeded graphs, and the comparison of matrices.

use std::fmt::Debug;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::LabelledGraph;
use setkern_kernels::{
    AdjacencyStack, Builder, Cdk, FittedKernel, Gram, Graph, NodeSet, Nodes, PointSet, SetKernel,
};

/// What [`graphs`] draws. With no kinds of label there are no labels.
#[derive(Debug, Clone, Copy, Default)]
pub struct Kind {
    pub node_labels: u32,
    pub edge_labels: u32,
    pub attributes: usize,
    /// Every third graph is then directed.
    pub directed: bool,
}

pub const RICH: Kind = Kind { node_labels: 3, edge_labels: 2, attributes: 2, directed: true };

/// Graphs with as many random edges as nodes, self-loops and repeats among them.
pub fn graphs(seed: u64, sizes: &[usize], kind: Kind) -> Vec<LabelledGraph> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let draw = |(index, &n): (usize, &usize)| {
        let edges = (0..n).map(|_| [0, 1].map(|_| rng.random_range(0..n as u32))).collect();
        let values = (0..n * kind.attributes).map(|_| rng.random_range(3.0..8.0)).collect();
        let graph = LabelledGraph::new(n, edges).unwrap();
        let mut graph = graph.with_directed(kind.directed && index % 3 == 2);
        let mut labels = |kinds| {
            Vec::from_iter((0..n).map(|_| rng.random_range(0..kinds)).map(|k: u32| k.to_string()))
        };
        if kind.node_labels > 0 {
            graph = graph.with_node_labels(labels(kind.node_labels)).unwrap();
        }
        if kind.edge_labels > 0 {
            graph = graph.with_edge_labels(labels(kind.edge_labels)).unwrap();
        }
        if kind.attributes > 0 {
            graph = graph.with_attributes(values, kind.attributes).unwrap();
        }
        graph
    };
    sizes.iter().enumerate().map(draw).collect()
}

/// The same graph with its nodes and edges in the opposite order.
pub fn reversed(graph: &LabelledGraph) -> LabelledGraph {
    let n = graph.len();
    let edges = graph.edges().iter().rev().map(|edge| edge.map(|node| n as u32 - 1 - node));
    let mut out =
        LabelledGraph::new(n, edges.collect()).unwrap().with_directed(graph.is_directed());
    if let Some(labels) = graph.node_labels() {
        out = out.with_node_labels((0..n).rev().map(|node| labels.get(node))).unwrap();
    }
    if let Some(labels) = graph.edge_labels() {
        out = out.with_edge_labels((0..labels.len()).rev().map(|edge| labels.get(edge))).unwrap();
    }
    let values = (0..n).rev().flat_map(|node| graph.attributes_of(node)).copied().collect();
    out.with_attributes(values, graph.attribute_width()).unwrap()
}

pub fn encoded(graphs: &[LabelledGraph], hops: usize) -> Vec<NodeSet> {
    Nodes::new(hops).unwrap().fit(graphs).unwrap().encode_all(graphs).unwrap()
}

/// The explicit descriptors and cells alone, which take the general route through the kernels.
pub fn explicit(sets: &[NodeSet]) -> Vec<Graph> {
    let graph = |set: &NodeSet| {
        let stack: AdjacencyStack = set.adjacency(&Default::default()).unwrap();
        let descriptors = set.descriptors();
        Graph::new(stack, descriptors.rows().flatten().copied().collect(), descriptors.dim())
    };
    sets.iter().map(graph).collect::<Result<_, _>>().unwrap()
}

pub fn gram(options: &Builder<Cdk>, sets: &[impl PointSet]) -> Gram {
    options.clone().build().unwrap().fit(sets).unwrap().gram(sets).unwrap()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Every entry is within 10⁻⁴ of the expected one, relatively.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], case: impl Debug) {
    assert_eq!(found.len(), expected.len(), "{case:?}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= 1e-4 * b.abs() + 1e-20, "entry {at} is {a}, not {b}: {case:?}");
    }
}
