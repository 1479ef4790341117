//! Graphs as data: nodes and edges, with whatever labels, attributes and positions they have.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::Point2;

use crate::error::{Error, check_count, check_positions, check_rows};

/// A text label for each node or edge. Each distinct text is stored once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextLabels {
    names: Vec<String>,
    codes: Vec<u32>,
}

impl<S: AsRef<str>> FromIterator<S> for TextLabels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut names = Vec::new();
        let mut known = HashMap::<String, u32>::new();
        let code_of = |label: S| {
            let label = label.as_ref();
            known.get(label).copied().unwrap_or_else(|| {
                let code = names.len() as u32;
                names.push(label.to_owned());
                known.insert(label.to_owned(), code);
                code
            })
        };
        let codes = labels.into_iter().map(code_of).collect();
        Self { names, codes }
    }
}

impl TextLabels {
    /// The distinct labels, in order of first use.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// For each node or edge, the index of its label in [`names`](Self::names).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The label of one node or edge.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    pub fn get(&self, index: usize) -> &str {
        &self.names[self.codes[index] as usize]
    }

    /// Every label, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Number of labelled nodes or edges.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether nothing is labelled.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    fn bytes(&self) -> usize {
        let text: usize = self.names.iter().map(String::len).sum();
        text + size_of_val(&self.names[..]) + size_of_val(&self.codes[..])
    }
}

/// One graph. Every edge joins two of its nodes, and all its numbers are finite.
///
/// It may have no nodes or no edges. The edges are kept as given, with self-loops and repeats. In
/// an undirected graph an edge joins its ends whichever way round it is listed.
///
/// Each step of building one takes time linear in what it adds, and refuses a list of the wrong
/// length, an edge to a missing node, or a number that is not finite.
///
/// ```
/// use setkern_geometry::LabelledGraph;
///
/// let water = LabelledGraph::new(3, vec![[0, 1], [0, 2]])?.with_node_labels(["O", "H", "H"])?;
/// let labels = water.node_labels().unwrap();
/// assert_eq!(labels.names(), ["O", "H"]);
/// assert_eq!(labels.codes(), [0, 1, 1]);
/// assert!(LabelledGraph::new(3, vec![[0, 3]]).is_err());
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct LabelledGraph {
    nodes: usize,
    edges: Vec<[u32; 2]>,
    directed: bool,
    node_labels: Option<TextLabels>,
    edge_labels: Option<TextLabels>,
    attributes: Vec<f32>,
    attribute_width: usize,
    attribute_names: Option<Arc<[String]>>,
    positions: Option<Vec<Point2<f64>>>,
}

impl LabelledGraph {
    /// An undirected graph on the nodes 0 to `nodes` − 1, with no labels.
    pub fn new(nodes: usize, edges: Vec<[u32; 2]>) -> Result<Self, Error> {
        if u32::try_from(nodes).is_err() {
            let name = "the number of nodes";
            return Err(Error::Parameter { name, expected: "below 2³²", value: nodes as f64 });
        }
        let ends = edges.as_flattened();
        if let Some(at) = ends.iter().position(|&node| node as usize >= nodes) {
            return Err(Error::NoSuchNode { edge: at / 2, node: ends[at] as usize, len: nodes });
        }
        Ok(Self {
            nodes,
            edges,
            directed: false,
            node_labels: None,
            edge_labels: None,
            attributes: Vec::new(),
            attribute_width: 0,
            attribute_names: None,
            positions: None,
        })
    }

    /// Chooses whether an edge leads only from its first node to its second.
    pub fn with_directed(self, directed: bool) -> Self {
        Self { directed, ..self }
    }

    /// Gives each node a label.
    pub fn with_node_labels(
        self,
        labels: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, Error> {
        let labels = TextLabels::from_iter(labels);
        check_count("node labels", self.nodes, labels.len())?;
        Ok(Self { node_labels: Some(labels), ..self })
    }

    /// Gives each edge a label, in the order of [`edges`](Self::edges).
    pub fn with_edge_labels(
        self,
        labels: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, Error> {
        let labels = TextLabels::from_iter(labels);
        check_count("edge labels", self.edges.len(), labels.len())?;
        Ok(Self { edge_labels: Some(labels), ..self })
    }

    /// Gives each node `width` numbers, as consecutive rows.
    pub fn with_attributes(self, attributes: Vec<f32>, width: usize) -> Result<Self, Error> {
        check_rows("attribute", self.nodes, &attributes, width)?;
        Ok(Self { attributes, attribute_width: width, attribute_names: None, ..self })
    }

    /// Names the attributes that the nodes have, so that a kernel fitted to others can refuse them.
    pub fn with_attribute_names(self, names: Arc<[String]>) -> Result<Self, Error> {
        check_count("attribute names", self.attribute_width, names.len())?;
        Ok(Self { attribute_names: Some(names).filter(|names| !names.is_empty()), ..self })
    }

    /// Places each node in the plane.
    pub fn with_positions(self, positions: Vec<Point2<f64>>) -> Result<Self, Error> {
        check_count("positions", self.nodes, positions.len())?;
        check_positions(&positions)?;
        Ok(Self { positions: Some(positions), ..self })
    }

    /// Number of nodes.
    pub fn len(&self) -> usize {
        self.nodes
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.nodes == 0
    }

    /// The edges, as they were given.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Whether an edge leads only from its first node to its second.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The nodes' labels, if they have any.
    pub fn node_labels(&self) -> Option<&TextLabels> {
        self.node_labels.as_ref()
    }

    /// The edges' labels, if they have any.
    pub fn edge_labels(&self) -> Option<&TextLabels> {
        self.edge_labels.as_ref()
    }

    /// All attributes, row after row.
    pub fn attributes(&self) -> &[f32] {
        &self.attributes
    }

    /// Number of attributes of one node, which is 0 if they have none.
    pub fn attribute_width(&self) -> usize {
        self.attribute_width
    }

    /// The attributes' names, if they have any.
    pub fn attribute_names(&self) -> Option<&[String]> {
        self.attribute_names.as_deref()
    }

    /// The attributes of one node.
    ///
    /// # Panics
    /// If there are attributes and `node` is not below [`len`](Self::len).
    pub fn attributes_of(&self, node: usize) -> &[f32] {
        &self.attributes[node * self.attribute_width..][..self.attribute_width]
    }

    /// Where the nodes lie, if that is known.
    pub fn positions(&self) -> Option<&[Point2<f64>]> {
        self.positions.as_deref()
    }

    /// About how much memory the graph holds.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        let labels = [&self.node_labels, &self.edge_labels].into_iter().flatten();
        labels.map(TextLabels::bytes).sum::<usize>()
            + size_of_val(self.edges())
            + size_of_val(self.attributes())
            + self.positions().map_or(0, size_of_val)
    }
}
