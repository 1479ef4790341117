//! Labelled graphs from networkx's keyed values.

use pyo3::prelude::*;
use setkern::io::{KeyedGraph, Roles};

use crate::structures::from_graph;
use crate::watch::Watch;

/// Values as text, with their indices into the graph's keys.
type Values = Vec<(usize, String)>;

/// The fields of a [`KeyedGraph`].
type Keyed = (String, Vec<(String, bool)>, Vec<(String, Values)>, Vec<([u32; 2], Values)>, bool);

/// The fields of [`Roles`].
type Keys = (Option<String>, Option<String>, Vec<String>, Option<[String; 2]>);

/// The graphs' arrays, and which keys were read: `keys`, or those that GraphML's rule picks.
#[pyfunction]
pub fn read_keyed(
    py: Python<'_>,
    graphs: Vec<Keyed>,
    keys: Option<Keys>,
    watch: Watch,
) -> PyResult<(Vec<Bound<'_, PyAny>>, Keys)> {
    let keyed = |(name, keys, nodes, edges, is_directed)| KeyedGraph {
        name,
        keys,
        nodes,
        edges,
        is_directed,
    };
    let graphs = graphs.into_iter().map(keyed).collect();
    let roles = keys.map(|(node_label, edge_label, attributes, position)| Roles {
        node_label,
        edge_label,
        attributes,
        position,
    });
    let (graphs, roles) = watch.run(py, move |run| {
        let mut warnings = Vec::new();
        let built = KeyedGraph::build_all(graphs, roles, &mut warnings)?;
        for warning in warnings {
            run.monitor.warn(&format!("{warning}. LabelledGraph.from_networkx takes other keys"));
        }
        Ok(built)
    })?;
    let arrays = graphs.iter().map(|graph| from_graph(py, graph)).collect::<PyResult<_>>()?;
    Ok((arrays, (roles.node_label, roles.edge_label, roles.attributes, roles.position)))
}
