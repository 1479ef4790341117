//! Graphs and molecules, in the files that users bring.

use std::fmt::Write;

use crate::sandbox::Sandbox;

#[derive(Clone, Default)]
pub struct Graph {
    pub class: &'static str,
    pub labels: Vec<&'static str>,
    pub edges: Vec<(usize, usize)>,
}

/// Paths and stars by turns. Both have every size, so counting nodes or edges tells them apart no
/// better than chance.
pub fn paths_and_stars(count: usize) -> Vec<Graph> {
    let graph = |index: usize| {
        let nodes = 5 + index / 2;
        let is_path = index.is_multiple_of(2);
        Graph {
            class: if is_path { "path" } else { "star" },
            labels: (0..nodes).map(|node| if node % 3 == 0 { "N" } else { "C" }).collect(),
            edges: (1..nodes).map(|node| (if is_path { node - 1 } else { 0 }, node)).collect(),
        }
    };
    (0..count).map(graph).collect()
}

/// One line for each value.
pub fn lines(values: impl IntoIterator<Item: ToString>) -> String {
    values.into_iter().map(|value| value.to_string() + "\n").collect()
}

impl Graph {
    pub fn graphml(&self, direction: &str) -> String {
        let mut text = format!(
            r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="node" attr.name="label" attr.type="string"/><graph edgedefault="{direction}">"#
        );
        for (node, label) in self.labels.iter().enumerate() {
            writeln!(text, r#"<node id="n{node}"><data key="d0">{label}</data></node>"#).unwrap();
        }
        for (from, to) in &self.edges {
            writeln!(text, r#"<edge source="n{from}" target="n{to}"/>"#).unwrap();
        }
        text + "</graph></graphml>"
    }
}

/// Bent molecules of three atoms, with a smooth `energy` and a `shape` that is wide or narrow.
pub fn waters(indices: impl Iterator<Item = u32>) -> String {
    let molecule = |index: u32| {
        let spread = |step: f64| (f64::from(index) * step).fract();
        let length = 0.9 + 0.2 * spread(0.618_034);
        let angle = 1.6 + 0.6 * spread(0.414_214);
        let energy = -76.0 + 40.0 * (length - 0.96).powi(2) + 3.0 * (angle - 1.82).powi(2);
        let shape = if angle > 1.9 { "wide" } else { "narrow" };
        let (y, x) = angle.sin_cos();
        format!(
            "3\nname=w{index} energy={energy} angle={angle} shape={shape}\nO 0 0 0\nH {length} 0 0\nH {} {} 0\n",
            length * x,
            length * y
        )
    };
    indices.map(molecule).collect()
}

impl Sandbox {
    /// The TUDataset `X` in `folder`.
    pub fn put_tu(&self, folder: &str, graphs: &[Graph]) {
        let mut edges = Vec::new();
        let mut indicator = Vec::new();
        for (number, graph) in (1..).zip(graphs) {
            let first = indicator.len() + 1;
            let both_ways = graph.edges.iter().flat_map(|&(from, to)| [(from, to), (to, from)]);
            edges.extend(both_ways.map(|(from, to)| format!("{}, {}", first + from, first + to)));
            indicator.extend(graph.labels.iter().map(|_| number));
        }
        let put = |part: &str, text: String| self.put(&format!("{folder}/X_{part}.txt"), text);
        put("A", lines(edges));
        put("graph_indicator", lines(indicator));
        put("node_labels", lines(graphs.iter().flat_map(|graph| &graph.labels)));
        put("graph_labels", lines(graphs.iter().map(|graph| graph.class)));
    }
}
