//! One GraphML file, as graphs whose nodes and edges hold text under named keys.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use crate::error::quoted;
use crate::labels::Place;
use crate::structures::Record;
use crate::text::read_xml;
use crate::{Error, limits};

/// The names under which yEd's drawing of a node or an edge is offered. No key can have them.
pub(super) const YED_LABEL: &str = "\0label";
pub(super) const YED_POSITION: [&str; 2] = ["\0x", "\0y"];
/// Every file's keys start with these.
const YED_KEYS: [&str; 3] = [YED_LABEL, YED_POSITION[0], YED_POSITION[1]];

pub(super) struct Key {
    pub(super) name: String,
    pub(super) is_number: bool,
    /// `node`, `edge`, `graph` or `all`.
    domain: String,
    pub(super) default: Option<String>,
}

impl Key {
    /// A key for everything, without a default.
    pub(super) fn plain(name: String, is_number: bool) -> Self {
        Self { name, is_number, domain: "all".into(), default: None }
    }

    pub(super) fn is_for(&self, domain: &str) -> bool {
        self.domain == domain || self.domain == "all"
    }
}

/// Values with their indices into the file's keys.
pub(super) type Values = Vec<(usize, String)>;

pub(super) struct RawGraph {
    pub(super) place: Place,
    pub(super) keys: Arc<[Key]>,
    pub(super) nodes: Vec<(String, Values)>,
    pub(super) edges: Vec<([u32; 2], Values)>,
    pub(super) is_directed: bool,
}

pub(super) fn read_file(path: &Path) -> Result<Vec<Record<RawGraph>>, Error> {
    let size = path.metadata().map_err(Error::reading(path))?.len();
    limits::check(path.display(), "bytes", size, limits::GRAPHML_BYTES)?;
    let text = read_xml(path)?;
    // Entities can make a small file expand without bound.
    if text.contains("<!ENTITY") {
        return Err(Error::in_file(path, "declares XML entities, which GraphML has no need of"));
    }
    let start = text.len() - text.trim_start().len();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text[start..], options)
        .map_err(|cause| Error::in_file(path, format_args!("is not well-formed XML: {cause}")))?;
    let root = document.root_element();
    if !root.has_tag_name("graphml") {
        let cause = format!("is not GraphML: its root is {}", quoted(root.tag_name().name()));
        return Err(Error::in_file(path, cause));
    }
    let breaks = text.match_indices('\n').map(|(at, _)| at.saturating_sub(start)).collect();
    let reader = Reader::new(path, root, breaks)?;
    let records: Vec<_> = root
        .children()
        .filter(|child| child.has_tag_name("graph"))
        .map(|graph| reader.record(graph))
        .collect::<Result<_, _>>()?;
    if records.is_empty() {
        return Err(Error::in_file(path, "holds no graph"));
    }
    Ok(records)
}

struct Reader<'a> {
    path: Arc<Path>,
    /// Where the lines end.
    breaks: Vec<usize>,
    /// [`YED_KEYS`], then the file's own.
    keys: Arc<[Key]>,
    /// Each key's index, or `None` for yEd's drawings and resources, by its id and its domain; and
    /// by its id alone. networkx can give a key of nodes and one of edges the same id.
    by_id: HashMap<(&'a str, Option<&'a str>), Option<usize>>,
    /// The keys that give every graph a value.
    graph_defaults: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn new(path: &Path, root: Node<'a, '_>, breaks: Vec<usize>) -> Result<Self, Error> {
        let drawn = |name: &str| Key::plain(name.into(), name != YED_LABEL);
        let mut keys = Vec::from(YED_KEYS.map(drawn));
        let mut by_id = HashMap::new();
        for key in root.descendants().filter(|node| node.has_tag_name("key")) {
            let id = key.attribute("id").unwrap_or_default();
            let index = (!key.has_attribute("yfiles.type")).then_some(keys.len());
            by_id.extend([((id, key.attribute("for")), index), ((id, None), index)]);
            if index.is_none() {
                continue;
            }
            let kind = key.attribute("attr.type").unwrap_or("string").to_lowercase();
            let default = key.children().find(|child| child.has_tag_name("default"));
            keys.push(Key {
                name: key.attribute("attr.name").unwrap_or(id).to_owned(),
                is_number: ["int", "integer", "long", "float", "double", "boolean"]
                    .contains(&kind.as_str()),
                domain: key.attribute("for").unwrap_or("all").to_owned(),
                default: default.map(text_of).filter(|text| !text.is_empty()),
            });
        }
        let declared = keys.len() - YED_KEYS.len();
        limits::check(path.display(), "keys", declared as u64, limits::GRAPHML_KEYS)?;
        let has_default = |&at: &usize| keys[at].domain == "graph" && keys[at].default.is_some();
        let graph_defaults = (0..keys.len()).filter(has_default).collect();
        Ok(Self { path: path.into(), breaks, keys: keys.into(), by_id, graph_defaults })
    }

    fn place(&self, element: Node) -> Place {
        Place::new(&self.path, self.breaks.partition_point(|&at| at <= element.range().start) + 1)
    }

    fn record(&self, graph: Node) -> Result<Record<RawGraph>, Error> {
        let mut values: HashMap<_, _> = self
            .graph_defaults
            .iter()
            .map(|&key| (key, self.keys[key].default.clone().unwrap_or_default()))
            .collect();
        values.extend(self.values(graph)?.into_iter().filter(|&(key, _)| key >= YED_KEYS.len()));
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort();
        let values = values.into_iter().map(|(key, value)| (self.keys[key].name.clone(), value));
        Ok(Record {
            content: self.graph(graph),
            line: self.place(graph).line,
            values: values.collect(),
        })
    }

    /// Graphs nested in nodes, such as yEd's groups, are laid flat.
    fn graph(&self, graph: Node) -> Result<RawGraph, Error> {
        let is_member =
            |element: &Node| element.parent().is_some_and(|parent| parent.has_tag_name("graph"));
        let members = |tag: &'static str| {
            graph.descendants().filter(move |element| element.has_tag_name(tag)).filter(is_member)
        };
        let place = self.place(graph);
        if let Some(hyperedge) = members("hyperedge").next() {
            return Err(self
                .place(hyperedge)
                .error("hyperedges are not supported; write plain edges"));
        }
        if let Some(locator) = members("locator").next() {
            return Err(self.place(locator).error("the graph lies in another file; give that one"));
        }
        limits::check(
            self.path.display(),
            "nodes in a graph",
            members("node").count() as u64,
            limits::POINTS_PER_SET,
        )?;
        let mut index = HashMap::new();
        let mut nodes = Vec::new();
        for node in members("node") {
            let id =
                node.attribute("id").ok_or_else(|| self.place(node).error("a node has no id"))?;
            if index.insert(id, nodes.len() as u32).is_some() {
                return Err(self
                    .place(node)
                    .error(format_args!("two nodes have the id {}", quoted(id))));
            }
            nodes.push((id.to_owned(), self.values(node)?));
        }

        // A graph inside a node may have a default of its own.
        let by_default = |element: Node| {
            let own = element.parent().and_then(|parent| parent.attribute("edgedefault"));
            let kind = own.or(graph.attribute("edgedefault"));
            kind.is_some_and(|kind| kind.eq_ignore_ascii_case("directed"))
        };
        let is_arrow = |edge: Node| match edge.attribute("directed") {
            Some(is) => is == "1" || is.eq_ignore_ascii_case("true"),
            None => by_default(edge),
        };
        let is_directed =
            members("edge").any(is_arrow) || by_default(graph) && members("edge").next().is_none();
        let mut edges = Vec::new();
        for edge in members("edge") {
            let end = |name: &str| {
                let id = edge.attribute(name).unwrap_or_default();
                let unknown = || {
                    self.place(edge).error(format_args!(
                        "the edge's {name} {} is not a node of its graph",
                        quoted(id)
                    ))
                };
                index.get(id).copied().ok_or_else(unknown)
            };
            let ends = [end("source")?, end("target")?];
            let values = self.values(edge)?;
            if is_directed && !is_arrow(edge) {
                edges.push(([ends[1], ends[0]], values.clone()));
            }
            edges.push((ends, values));
        }
        Ok(RawGraph { place, keys: Arc::clone(&self.keys), nodes, edges, is_directed })
    }

    fn values(&self, element: Node) -> Result<Values, Error> {
        let mut values = Vec::new();
        for data in element.children().filter(|child| child.has_tag_name("data")) {
            let id = data.attribute("key").unwrap_or_default();
            let domain = Some(element.tag_name().name());
            match self.by_id.get(&(id, domain)).or_else(|| self.by_id.get(&(id, None))) {
                Some(&Some(key)) => values.push((key, text_of(data))),
                Some(None) => values.extend(drawing(data)),
                None => {
                    return Err(self
                        .place(data)
                        .error(format_args!("no <key> declares {}", quoted(id))));
                }
            }
        }
        values.retain(|(_, text)| !text.is_empty());
        Ok(values)
    }
}

fn text_of(element: Node) -> String {
    let parts = element.children().filter(Node::is_text).filter_map(|part| part.text());
    parts.collect::<String>().trim().to_owned()
}

/// The label and the centre of what yEd draws, with their indices into [`YED_KEYS`].
fn drawing(data: Node) -> Values {
    // The shape is the child of the data, or of a group's list of shapes.
    let first = |tags: &[&str]| {
        data.descendants().take(1000).find(|part| tags.contains(&part.tag_name().name()))
    };
    let label = first(&["NodeLabel", "EdgeLabel"]).map(|label| (0, text_of(label)));
    let centre = |(key, corner, side)| {
        let number = |name: &str| first(&["Geometry"])?.attribute(name)?.parse::<f64>().ok();
        Some((key, (number(corner)? + number(side).unwrap_or(0.0) / 2.0).to_string()))
    };
    [(1, "x", "width"), (2, "y", "height")].into_iter().filter_map(centre).chain(label).collect()
}
