//! The kernels on graphs as they are defined: slowly, in `f64`, with labels as text.

use std::collections::{BTreeMap, BTreeSet};

use setkern_geometry::LabelledGraph;
use setkern_kernels::{ContextNorm, Distance, Levels};

/// A node among those of all graphs.
struct Node {
    graph: usize,
    label: Option<String>,
    attributes: Vec<f64>,
    /// Its neighbours in each cell, under P and under P′.
    cells: BTreeMap<String, BTreeSet<usize>>,
}

fn arcs(graph: &LabelledGraph) -> BTreeSet<(usize, usize, Option<&str>)> {
    let mut arcs = BTreeSet::new();
    for (edge, &[a, b]) in graph.edges().iter().enumerate() {
        let label = graph.edge_labels().map(|labels| labels.get(edge));
        arcs.insert((a as usize, b as usize, label));
        if !graph.is_directed() {
            arcs.insert((b as usize, a as usize, label));
        }
    }
    arcs
}

fn nodes(graphs: &[LabelledGraph], hops: usize) -> Vec<Node> {
    let mut nodes = Vec::new();
    for (index, graph) in graphs.iter().enumerate() {
        let first = nodes.len();
        nodes.extend((0..graph.len()).map(|node| Node {
            graph: index,
            label: graph.node_labels().map(|labels| labels.get(node).to_owned()),
            attributes: graph.attributes_of(node).iter().map(|&value| value.into()).collect(),
            cells: BTreeMap::new(),
        }));
        let mut join = |cell: String, a: usize, b: usize| {
            for (way, a, b) in [("out", a, b), ("in", b, a)] {
                let cell = nodes[first + a].cells.entry(format!("{way} {cell}"));
                cell.or_default().insert(first + b);
            }
        };
        let arcs = arcs(graph);
        arcs.iter().for_each(|&(a, b, label)| join(format!("{label:?}"), a, b));
        for source in 0..graph.len() {
            let mut near = BTreeSet::from([source]);
            for hop in 1..=hops {
                let next =
                    arcs.iter().filter(|arc| near.contains(&arc.0) && !near.contains(&arc.1));
                let next = BTreeSet::from_iter(next.map(|arc| arc.1));
                next.iter().filter(|_| hop > 1).for_each(|&b| join(hop.to_string(), source, b));
                near.extend(next);
            }
        }
    }
    let count = nodes.len() as f64;
    let width = nodes[0].attributes.len();
    for k in 0..width {
        let mean = nodes.iter().map(|node| node.attributes[k]).sum::<f64>() / count;
        let squares: f64 = nodes.iter().map(|node| (node.attributes[k] - mean).powi(2)).sum();
        let deviation = (squares / count * width as f64).sqrt();
        nodes.iter_mut().for_each(|node| node.attributes[k] /= deviation);
    }
    nodes
}

/// `cdk` with a Gaussian K⁰, α = 1.5 and β = 0.5.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub norm: ContextNorm,
    pub levels: Levels,
    pub distance: Distance,
    pub iterations: usize,
    pub hops: usize,
}

pub fn cdk(graphs: &[LabelledGraph], options: Options) -> Vec<f64> {
    let nodes = nodes(graphs, options.hops);
    let n = nodes.len();
    let matrix = |entry: &dyn Fn(usize, usize) -> f64| {
        Vec::from_iter((0..n * n).map(|at| entry(at / n, at % n)))
    };
    let base = matrix(&|x, y| {
        let gaps = nodes[x].attributes.iter().zip(&nodes[y].attributes);
        let square = gaps.map(|(a, b)| (a - b).powi(2)).sum::<f64>()
            + 2.0 * f64::from(nodes[x].label != nodes[y].label);
        (-if options.distance == Distance::Squared { square } else { square.sqrt() } / 0.5).exp()
    });
    let mut levels = vec![base.clone()];
    for t in 0..options.iterations {
        let context = matrix(&|x, y| {
            let shared =
                nodes[x].cells.iter().filter_map(|(cell, p)| Some((p, nodes[y].cells.get(cell)?)));
            let pairs = shared
                .flat_map(|(p, q)| p.iter().flat_map(move |i| q.iter().map(move |j| i * n + j)));
            pairs.map(|at| levels[t][at]).sum()
        });
        let mean = (0..n).map(|x| context[x * n + x]).sum::<f64>() / n as f64;
        levels.push(matrix(&|x, y| {
            let [xx, yy, xy] = [x * n + x, y * n + y, x * n + y].map(|at| context[at]);
            let gap = match options.norm {
                ContextNorm::Mean => (xx + yy - 2.0 * xy) / (2.0 * mean),
                _ if xx * yy > 0.0 => 1.0 - xy / (xx * yy).sqrt(),
                _ => f64::from(xx != yy),
            };
            base[x * n + y] * (-3.0 * gap).exp()
        }));
    }
    let first = if options.levels == Levels::All { 0 } else { options.iterations };
    let mut gram = vec![0.0; graphs.len().pow(2)];
    for (at, value) in levels[first..].iter().flat_map(|level| level.iter().enumerate()) {
        gram[nodes[at / n].graph * graphs.len() + nodes[at % n].graph] += value;
    }
    gram
}

/// Σ `term` of two graphs' counts of each unfolding tree, written out in full.
pub fn wl(graphs: &[LabelledGraph], iterations: usize, term: fn(f64, f64) -> f64) -> Vec<f64> {
    let counts = |graph: &LabelledGraph| {
        let arcs = BTreeSet::from_iter(arcs(graph).into_iter().map(|(a, b, _)| (a, b)));
        let label = |node| format!("{:?}", graph.node_labels().map(|labels| labels.get(node)));
        let mut trees = Vec::from_iter((0..graph.len()).map(label));
        let mut counts = BTreeMap::<String, f64>::new();
        for _ in 0..=iterations {
            trees.iter().for_each(|tree| *counts.entry(tree.clone()).or_default() += 1.0);
            let grown = |node: usize| {
                let branches = arcs.iter().filter(|arc| arc.0 == node);
                let mut branches = Vec::from_iter(branches.map(|arc| trees[arc.1].as_str()));
                branches.sort();
                format!("({}: {})", trees[node], branches.join(", "))
            };
            trees = (0..graph.len()).map(grown).collect();
        }
        counts
    };
    let counts = Vec::from_iter(graphs.iter().map(counts));
    let pairs = counts.iter().flat_map(|a| counts.iter().map(move |b| (a, b)));
    pairs
        .map(|(a, b)| a.iter().filter_map(|(tree, &n)| Some(term(n, *b.get(tree)?))).sum())
        .collect()
}
