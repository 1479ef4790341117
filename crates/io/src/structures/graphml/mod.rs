//! GraphML files, as networkx, igraph, yEd and Gephi write them.

mod document;
mod keyed;
mod roles;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use rayon::prelude::*;
use setkern_geometry::LabelledGraph;

use super::Collection;
use crate::error::quoted;
use crate::folder::Entry;
use crate::labels::class_name;
use crate::{Error, limits};
use document::{RawGraph, Values};
pub use keyed::KeyedGraph;
pub use roles::Roles;

pub(crate) fn read_graphml(files: &[&Entry]) -> Result<Collection<LabelledGraph>, Error> {
    let Collection { contents, names, owners, properties, files, mut warnings } =
        Collection::read(files, |file| document::read_file(&file.path));
    let graphs: Vec<_> = contents.iter().flatten().collect();
    let roles = Roles::decide(&graphs, "GraphML", &mut warnings);
    check_size(files[0].display(), &graphs, &roles)?;
    let titles = roles.attribute_names();
    let contents = contents.into_par_iter().map(|graph| build(&graph?, &roles, &titles)).collect();
    Ok(Collection { contents, names, owners, properties, files, warnings })
}

fn check_size(place: impl Display, graphs: &[&RawGraph], roles: &Roles) -> Result<(), Error> {
    let nodes: u64 = graphs.iter().map(|graph| graph.nodes.len() as u64).sum();
    let values = nodes.saturating_mul(roles.attributes.len() as u64);
    limits::check(place, "node attributes", values, limits::GRAPHML_VALUES)
}

/// Finds the values of some keys among those of a node or an edge.
struct Lookup<'a> {
    /// Each wanted name's place in a row.
    slots: HashMap<&'a str, usize>,
    graph: &'a RawGraph,
    defaults: Vec<Option<&'a str>>,
}

impl<'a> Lookup<'a> {
    fn new(graph: &'a RawGraph, domain: &str, names: &'a [String]) -> Self {
        let slots: HashMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();
        let mut defaults = vec![None; names.len()];
        for key in graph.keys.iter().filter(|key| key.default.is_some() && key.is_for(domain)) {
            if let Some(&slot) = slots.get(key.name.as_str()) {
                defaults[slot] = key.default.as_deref();
            }
        }
        Self { slots, graph, defaults }
    }

    fn row(&self, values: &'a Values) -> Vec<Option<&'a str>> {
        let mut row = self.defaults.clone();
        for (key, text) in values {
            if let Some(&slot) = self.slots.get(self.graph.keys[*key].name.as_str()) {
                row[slot] = Some(text);
            }
        }
        row
    }

    /// The value of the first key as a label, which is empty if there is none.
    fn label(&self, values: &'a Values) -> String {
        class_name(self.row(values)[0].unwrap_or_default())
    }
}

/// The values of `names` for every node, row after row.
fn numbers(graph: &RawGraph, names: &[String]) -> Result<Vec<f64>, Error> {
    let lookup = Lookup::new(graph, "node", names);
    let mut numbers = Vec::new();
    for (id, values) in &graph.nodes {
        for (text, name) in lookup.row(values).into_iter().zip(names) {
            let number = text.and_then(|text| match text.to_lowercase().as_str() {
                "true" => Some(1.0),
                "false" => Some(0.0),
                text => text.parse().ok().filter(|&number: &f64| (number as f32).is_finite()),
            });
            numbers.push(number.ok_or_else(|| {
                let name = quoted(name.trim_start_matches('\0'));
                let fault = match text {
                    Some(text) => format!("is {}, not a finite number", quoted(text)),
                    None => "is missing; give every node a value, or the key a <default>".into(),
                };
                graph
                    .place
                    .error(format_args!("in this graph, {name} of node {} {fault}", quoted(id)))
            })?);
        }
    }
    Ok(numbers)
}

fn build(raw: &RawGraph, roles: &Roles, names: &Arc<[String]>) -> Result<LabelledGraph, Error> {
    let attributes =
        numbers(raw, &roles.attributes)?.into_iter().map(|value| value as f32).collect();
    let positions = roles.position.as_ref().map(|names| numbers(raw, names)).transpose()?;
    let assemble = || {
        let ends = raw.edges.iter().map(|(ends, _)| *ends).collect();
        let mut graph = LabelledGraph::new(raw.nodes.len(), ends)?
            .with_directed(raw.is_directed)
            .with_attributes(attributes, roles.attributes.len())?
            .with_attribute_names(Arc::clone(names))?;
        if let Some(positions) = positions {
            graph = graph.with_positions(
                positions.as_chunks::<2>().0.iter().map(|&at| at.into()).collect(),
            )?;
        }
        if roles.node_label.is_some() {
            let lookup = Lookup::new(raw, "node", roles.node_label.as_slice());
            graph =
                graph.with_node_labels(raw.nodes.iter().map(|(_, values)| lookup.label(values)))?;
        }
        if roles.edge_label.is_some() {
            let lookup = Lookup::new(raw, "edge", roles.edge_label.as_slice());
            graph =
                graph.with_edge_labels(raw.edges.iter().map(|(_, values)| lookup.label(values)))?;
        }
        Ok(graph)
    };
    assemble().map_err(|cause: setkern_geometry::Error| raw.place.error(cause))
}
