//! Which keys are labels, attributes and positions, decided once for all graphs of a data set.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::{Key, RawGraph, Values, YED_LABEL, YED_POSITION};
use crate::error::{listed, quoted};
use crate::names::natural_order;
use crate::table::heading;

/// The names of a label, the likeliest first.
const NODE_LABELS: [&str; 17] = [
    "label",
    "nodelabel",
    "labels",
    "element",
    "symbol",
    "atom",
    "atomtype",
    "atomicnum",
    "atomicnumber",
    "species",
    "type",
    "nodetype",
    "celltype",
    "class",
    "category",
    "kind",
    "chem",
];
const EDGE_LABELS: [&str; 13] = [
    "label",
    "edgelabel",
    "labels",
    "bond",
    "bondtype",
    "bondorder",
    "order",
    "valence",
    "type",
    "edgetype",
    "relation",
    "interaction",
    "kind",
];
/// These tell nodes or edges apart, or describe them to people.
const IDENTIFIERS: [&str; 8] =
    ["id", "nodeid", "edgeid", "index", "suid", "selected", "url", "description"];
/// Gephi writes all of these for every node.
const GEPHI_STYLE: [&str; 4] = ["r", "g", "b", "size"];
/// Stands for the heading of the text that a drawing program shows, which is the last resort.
const CAPTION: &str = " ";

/// The names of the keys that are read.
pub struct Roles {
    /// A node's label.
    pub node_label: Option<String>,
    /// An edge's label.
    pub edge_label: Option<String>,
    /// A node's attributes, in order.
    pub attributes: Vec<String>,
    /// A node's x and y.
    pub position: Option<[String; 2]>,
}

impl Roles {
    /// The attributes' names as a user knows them, for all graphs to share.
    pub(super) fn attribute_names(&self) -> Arc<[String]> {
        self.attributes.iter().map(|name| name.trim_start_matches('\0').to_owned()).collect()
    }
}

/// A key that some node or edge has a value for. Keys of one name are one key, whatever their ids.
struct Used<'a> {
    name: &'a str,
    heading: String,
    is_number: bool,
    /// How many have a value.
    count: usize,
}

impl Roles {
    /// `source` starts each warning, before words such as "node keys".
    pub(super) fn decide(graphs: &[&RawGraph], source: &str, warnings: &mut Vec<String>) -> Self {
        let mut nodes = used_keys(graphs, "node", node_values);
        let mut edges = used_keys(graphs, "edge", edge_values);
        let node_count: usize = graphs.iter().map(|graph| graph.nodes.len()).sum();
        let is_numeric = |key: &Used| key.is_number && 2 * key.count > node_count;

        let axis = |name: &str| {
            let is_it = |key: &&Used| key.name.eq_ignore_ascii_case(name) && is_numeric(key);
            nodes.iter().find(is_it).map(|key| key.name.to_owned())
        };
        let position =
            [["x", "y"], YED_POSITION].into_iter().find_map(|[x, y]| Some([axis(x)?, axis(y)?]));
        nodes.retain(|key| !YED_POSITION.contains(&key.name));
        if GEPHI_STYLE.iter().all(|name| nodes.iter().any(|key| key.name == *name)) {
            let dropped = drop_gephi_drawing(graphs, &mut nodes, &mut edges);
            warnings.push(format!(
                "{source} node keys r, g, b and size are taken for Gephi's drawing, so these keys \
                 are no attributes or labels: {}. If they are data, rename one of those four",
                listed(&dropped)
            ));
        }

        let node_label = take_label(&mut nodes, &NODE_LABELS);
        let edge_label = take_label(&mut edges, &EDGE_LABELS);
        for (label, members) in [(&node_label, node_values as Members), (&edge_label, edge_values)]
        {
            if let Some(name) =
                label.as_ref().filter(|name| holds_measurements(graphs, name, members))
            {
                warnings.push(format!(
                    "{source} text key {} is taken as a label although it holds decimal numbers; \
                     if they are measurements, declare it as double",
                    quoted(name)
                ));
            }
        }
        let (attributes, nodes): (Vec<_>, Vec<_>) = nodes.into_iter().partition(is_numeric);
        for (what, unused) in [("node", nodes), ("edge", edges)] {
            let names =
                unused.iter().filter(|key| key.heading != CAPTION).map(|key| quoted(key.name));
            let names: Vec<_> = names.collect();
            if !names.is_empty() {
                let numbers = if what == "node" {
                    ", and its attributes are the numbers that most nodes have"
                } else {
                    ""
                };
                warnings.push(format!(
                    "{source} {what} keys that are not used: {}. Each {what} has one label, \
                     from the key `label`{numbers}",
                    listed(&names)
                ));
            }
        }
        let mut attributes: Vec<_> = attributes.iter().map(|key| key.name.to_owned()).collect();
        attributes.sort_by(|a, b| natural_order(a, b));
        Self { node_label, edge_label, attributes, position }
    }
}

/// Removes the keys with which Gephi draws a graph, and returns their quoted names.
fn drop_gephi_drawing(
    graphs: &[&RawGraph],
    nodes: &mut Vec<Used>,
    edges: &mut Vec<Used>,
) -> Vec<String> {
    // Gephi's label is a caption, which repeats the id unless someone has set it.
    if let Some(at) = nodes.iter().position(|key| key.name == "label") {
        let caption = nodes.remove(at);
        if !graphs.iter().all(|graph| repeats_ids(graph)) {
            nodes.push(Used { heading: CAPTION.into(), ..caption });
        }
    }
    let is_drawn = |name| GEPHI_STYLE.contains(&name) || ["x", "y", "z"].contains(&name);
    let of_nodes = nodes.extract_if(.., |key| is_drawn(key.name));
    let of_edges = edges.extract_if(.., |key| key.name == "weight");
    of_nodes.map(|key| key.name).chain(of_edges.map(|key| key.name)).map(quoted).collect()
}

type Members = fn(&RawGraph) -> Vec<&Values>;

fn node_values(graph: &RawGraph) -> Vec<&Values> {
    graph.nodes.iter().map(|(_, values)| values).collect()
}

fn edge_values(graph: &RawGraph) -> Vec<&Values> {
    graph.edges.iter().map(|(_, values)| values).collect()
}

/// Whether a text key that is not named as a label has only numbers, and some with a fraction.
fn holds_measurements(graphs: &[&RawGraph], name: &str, members: Members) -> bool {
    let mut has_fraction = false;
    for graph in graphs {
        let given = members(graph).into_iter().flatten();
        for (_, text) in given.filter(|(key, _)| graph.keys[*key].name == name) {
            for word in text.split([',', ' ', '(', ')', '[', ']']).filter(|word| !word.is_empty()) {
                let Ok(number) = word.parse::<f64>() else { return false };
                has_fraction |= number.fract() != 0.0;
            }
        }
    }
    let heading = heading(name);
    has_fraction && !NODE_LABELS.iter().chain(&EDGE_LABELS).any(|label| *label == heading)
}

fn used_keys<'a>(graphs: &[&'a RawGraph], domain: &str, members: Members) -> Vec<Used<'a>> {
    let mut used = BTreeMap::new();
    for graph in graphs {
        let members = members(graph);
        let mut add = |key: &'a Key, count: usize| {
            let (is_number, total) = used.entry(key.name.as_str()).or_insert((true, 0));
            *is_number &= key.is_number;
            *total += count;
        };
        let has_default = |key: &Key| key.default.is_some() && key.is_for(domain);
        graph.keys.iter().filter(|key| has_default(key)).for_each(|key| add(key, members.len()));
        let given = members.iter().copied().flatten().map(|(key, _)| &graph.keys[*key]);
        given.filter(|key| !has_default(key)).for_each(|key| add(key, 1));
    }
    let describe = |(name, (is_number, count))| {
        let heading = if name == YED_LABEL { CAPTION.into() } else { heading(name) };
        Used { name, heading, is_number, count }
    };
    let used = used.into_iter().map(describe);
    used.filter(|key| key.count > 0 && !IDENTIFIERS.contains(&key.heading.as_str())).collect()
}

/// The key with the likeliest name; else the only text key, unless that is `name`; else a caption.
fn take_label(keys: &mut Vec<Used>, names: &[&str]) -> Option<String> {
    let named = |name: &str| keys.iter().position(|key| key.heading == name);
    let is_text = |&at: &usize| {
        !keys[at].is_number && !["name", CAPTION].contains(&keys[at].heading.as_str())
    };
    let texts: Vec<_> = (0..keys.len()).filter(is_text).collect();
    let only_text = if let [at] = texts[..] { Some(at) } else { None };
    let at = names.iter().find_map(|name| named(name)).or(only_text).or(named(CAPTION))?;
    Some(keys.remove(at).name.to_owned())
}

fn repeats_ids(graph: &RawGraph) -> bool {
    graph.nodes.iter().all(|(id, values)| {
        values.iter().all(|(key, text)| graph.keys[*key].name != "label" || text == id)
    })
}
