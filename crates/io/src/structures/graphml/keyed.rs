//! Graphs in memory whose nodes and edges hold values under keys, read by GraphML's rule.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use setkern_geometry::LabelledGraph;

use super::document::{Key, RawGraph, Values};
use super::{Roles, build, check_size};
use crate::Error;
use crate::labels::Place;

/// What a GraphML file would say of a graph, such as one of networkx.
pub struct KeyedGraph {
    /// What errors call it.
    pub name: String,
    /// Each key's name, and whether its values are numbers. A name may occur both ways.
    pub keys: Vec<(String, bool)>,
    /// Each node's name, and its values with their indices into the keys.
    pub nodes: Vec<(String, Values)>,
    /// Each edge's ends, as indices into the nodes, and its values.
    pub edges: Vec<([u32; 2], Values)>,
    /// Whether an edge leads only from its first node to its second.
    pub is_directed: bool,
}

impl KeyedGraph {
    /// Builds the graphs with the given `roles`, or else decides them once for all of the graphs.
    ///
    /// # Panics
    /// If a value's index is not that of a key.
    pub fn build_all(
        graphs: Vec<Self>,
        roles: Option<Roles>,
        warnings: &mut Vec<String>,
    ) -> Result<(Vec<LabelledGraph>, Roles), Error> {
        let graphs: Vec<_> = graphs.into_iter().map(Self::into_raw).collect();
        let graphs: Vec<_> = graphs.iter().collect();
        let roles = roles.unwrap_or_else(|| Roles::decide(&graphs, "the graphs'", warnings));
        check_size("the graphs", &graphs, &roles)?;
        let names = roles.attribute_names();
        let built: Vec<_> = graphs.par_iter().map(|graph| build(graph, &roles, &names)).collect();
        Ok((built.into_iter().collect::<Result<_, _>>()?, roles))
    }

    fn into_raw(mut self) -> RawGraph {
        let of_nodes = self.nodes.iter_mut().map(|(_, values)| values);
        for values in of_nodes.chain(self.edges.iter_mut().map(|(_, values)| values)) {
            values.iter_mut().for_each(|(_, text)| *text = text.trim().to_owned());
            values.retain(|(_, text)| !text.is_empty());
        }
        RawGraph {
            place: Place::whole(&Arc::from(Path::new(&self.name))),
            keys: self.keys.into_iter().map(|(name, number)| Key::plain(name, number)).collect(),
            nodes: self.nodes,
            edges: self.edges,
            is_directed: self.is_directed,
        }
    }
}
