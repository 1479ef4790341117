//! TUDataset folders, whose files `NAME_A.txt`, `NAME_graph_indicator.txt` and so on describe all
//! graphs at once, with the nodes numbered throughout.

mod parts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use setkern_geometry::{LabelledGraph, TextLabels};

use super::Collection;
use crate::folder::Entry;
use crate::labels::{Place, Properties};
use crate::names::composed;
use crate::{Error, limits};
use parts::{Expected, for_each_ids, read_attributes, read_labels, read_rows};

const PARTS: [&str; 9] = [
    "A",
    "graph_indicator",
    "node_labels",
    "node_attributes",
    "edge_labels",
    "edge_attributes",
    "graph_labels",
    "graph_attributes",
    "graph_names",
];

/// How many more graphs than nodes an indicator may imply, when no other file bears that out.
const SPARE_GRAPHS: usize = 1000;

/// The files of one data set.
#[derive(PartialEq)]
pub(crate) struct TuFiles {
    folder: PathBuf,
    name: String,
}

/// The nodes and edges of one graph, as rows of the files.
#[derive(Default, Clone)]
struct Members {
    nodes: Vec<usize>,
    edges: Vec<usize>,
    /// The ends of each edge, as indices into `nodes`.
    ends: Vec<[u32; 2]>,
}

impl TuFiles {
    /// The data set whose edges or graph indicator `path` holds.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        let file = path.file_name()?.to_str()?;
        let name = file.strip_suffix("_A.txt").or(file.strip_suffix("_graph_indicator.txt"))?;
        Some(Self { folder: path.parent()?.to_owned(), name: name.to_owned() })
    }

    /// The data sets among a folder's files. `notes_A.txt` alone makes none.
    pub(crate) fn among(files: &[Entry]) -> Vec<Self> {
        let mut found: Vec<_> = files.iter().filter_map(|file| Self::around(&file.path)).collect();
        found.dedup();
        found.retain(|files| PARTS[1..].iter().any(|part| files.optional(part).is_some()));
        found
    }

    /// A warning for each of `files` that is named like a part of this data set, but is none.
    pub(crate) fn strays(&self, files: &[Entry]) -> Vec<String> {
        let start = format!("{}_", self.name.to_lowercase());
        let is_stray = |file: &&Entry| {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let part = name.strip_prefix(&start).unwrap_or_default();
            file.path.parent() == Some(&self.folder)
                && ["node", "edge", "graph"].iter().any(|word| part.starts_with(word))
                && !part.contains("readme")
                && PARTS.iter().all(|part| self.path(part) != file.path)
        };
        let warning = |file: &Entry| {
            format!(
                "{} is left out; the files of this TUDataset are called {}_PART.txt, where PART is \
                 one of {}",
                file.path.display(),
                self.name,
                PARTS.join(", ")
            )
        };
        files.iter().filter(is_stray).map(warning).collect()
    }

    pub(crate) fn edges(&self) -> PathBuf {
        self.path("A")
    }

    fn path(&self, part: &str) -> PathBuf {
        self.folder.join(format!("{}_{part}.txt", self.name))
    }

    fn optional(&self, part: &str) -> Option<PathBuf> {
        // A broken link is a file that cannot be read, not a missing one.
        Some(self.path(part)).filter(|path| path.symlink_metadata().is_ok())
    }

    /// `positions` names the attributes that are x and y.
    pub(crate) fn read(
        &self,
        positions: Option<[usize; 2]>,
    ) -> Result<Collection<LabelledGraph>, Error> {
        let indicator = self.path("graph_indicator");
        let edge_file = self.edges();
        let mut graph_of = Vec::new();
        let mut last = (0, 0);
        for_each_ids(&indicator, |[graph], line| {
            graph_of.push(graph);
            last = last.max((graph + 1, line));
            Ok(())
        })?;
        let (count, line) = last;
        let place = format!("{}, line {line}", indicator.display());
        limits::check(&place, "graphs", count as u64, limits::ITEMS)?;
        let graphs = Expected { count, what: "graphs", source: &indicator };
        let properties = self.read_properties(graphs)?;
        if count == 0 {
            return Err(Error::in_file(&indicator, "holds no graphs"));
        }
        if count > graph_of.len() + SPARE_GRAPHS && properties.names().next().is_none() {
            let cause = format!("names graph {count}, but there are only {} nodes", graph_of.len());
            return Err(Error::invalid(place, cause));
        }
        let mut members = self.read_members(&graph_of, count)?;

        let nodes = Expected { count: graph_of.len(), what: "nodes", source: &indicator };
        let edges = Expected {
            count: members.iter().map(|own| own.edges.len()).sum(),
            what: "edges",
            source: &edge_file,
        };
        let labels = |part, expected| {
            self.optional(part).map(|path| read_labels(&path, expected)).transpose()
        };
        let node_labels = labels("node_labels", nodes)?;
        let edge_labels = labels("edge_labels", edges)?;
        let attributes = self.optional("node_attributes").map(|path| read_attributes(&path, nodes));
        let (attributes, width) = attributes.transpose()?.unwrap_or_default();
        if let Some([x, y]) = positions.filter(|&[x, y]| x.max(y) >= width) {
            let cause = format!(
                "attributes {x} and {y}, counting from 0, cannot be positions: a node has {width}"
            );
            return Err(Error::in_file(&self.path("node_attributes"), cause));
        }

        let mut warnings = Vec::new();
        if edges.count == 0 {
            warnings.push(format!(
                "{}: lists no edges, so the graphs have only nodes; if they should have edges, \
                 copy or download it again",
                edge_file.display()
            ));
        }
        let one_way = members.iter().position(|own| !own.is_symmetric(edge_labels.as_ref()));
        match one_way {
            Some(graph) => warnings.push(format!(
                "{}: the graphs are read as directed, since graph {} has an edge that is not \
                 listed both ways with one label",
                edge_file.display(),
                graph + 1
            )),
            None => members.iter_mut().for_each(Members::keep_one_way),
        }
        warnings.extend(
            self.optional("edge_attributes")
                .map(|path| format!("{}: the attributes of edges are not used", path.display())),
        );

        // Named so that a model can tell if other columns are taken for the positions.
        let title = |column: usize| match positions {
            Some([x, _]) if column == x => "x".into(),
            Some([_, y]) if column == y => "y".into(),
            _ => column.to_string(),
        };
        let titles = Arc::from_iter((0..width).map(title));
        let build = |own: Members| {
            let rows = || own.nodes.iter().map(|&node| &attributes[node * width..][..width]);
            let mut graph = LabelledGraph::new(own.nodes.len(), own.ends)?
                .with_directed(one_way.is_some())
                .with_attributes(rows().flatten().map(|&value| value as f32).collect(), width)?;
            if let Some([x, y]) = positions {
                graph = graph
                    .with_positions(rows().map(|row| [row[x], row[y]].into()).collect())?
                    .with_attribute_names(Arc::clone(&titles))?;
            }
            if let Some(labels) = &node_labels {
                graph = graph.with_node_labels(own.nodes.iter().map(|&node| labels.get(node)))?;
            }
            match &edge_labels {
                Some(labels) => {
                    graph.with_edge_labels(own.edges.iter().map(|&edge| labels.get(edge)))
                }
                None => Ok(graph),
            }
        };
        let contents = members
            .into_iter()
            .map(|own| build(own).map_err(|cause| Error::in_file(&edge_file, cause)));
        let names = match self.optional("graph_names") {
            Some(path) => {
                read_rows(&path, graphs)?.iter().map(|row| composed(&row.cells.join(","))).collect()
            }
            None => (0..count).map(|index| index.to_string()).collect(),
        };
        let files = PARTS.iter().filter_map(|part| self.optional(part)).collect();
        Ok(Collection {
            contents: contents.collect(),
            names,
            owners: None,
            properties,
            files,
            warnings,
        })
    }

    fn read_members(&self, graph_of: &[usize], graphs: usize) -> Result<Vec<Members>, Error> {
        let path = self.edges();
        let mut members = vec![Members::default(); graphs];
        let mut within = Vec::new();
        for (node, &graph) in graph_of.iter().enumerate() {
            within.push(members[graph].nodes.len() as u32);
            members[graph].nodes.push(node);
        }
        let most = members.iter().map(|own| own.nodes.len()).max().unwrap_or(0);
        limits::check(
            self.path("graph_indicator").display(),
            "nodes in a graph",
            most as u64,
            limits::POINTS_PER_SET,
        )?;
        let mut edge = 0;
        for_each_ids(&path, |[from, to], line| {
            let cause = match [from, to].map(|node| graph_of.get(node)) {
                [Some(&graph), Some(&other)] if graph == other => {
                    let own = &mut members[graph];
                    own.edges.push(edge);
                    own.ends.push([within[from], within[to]]);
                    edge += 1;
                    return limits::check(
                        path.display(),
                        "edges in a graph",
                        own.edges.len() as u64,
                        limits::EDGES_PER_GRAPH,
                    );
                }
                [Some(graph), Some(other)] => format!(
                    "the edge joins two graphs: node {} is in graph {} and node {} in graph {}",
                    from + 1,
                    graph + 1,
                    to + 1,
                    other + 1
                ),
                _ => format!(
                    "there is no node {}: {}_graph_indicator.txt has {} nodes",
                    from.max(to) + 1,
                    self.name,
                    graph_of.len()
                ),
            };
            Err(Error::at_line(&path, line, cause))
        })?;
        Ok(members)
    }

    /// `graph_labels` and `graph_attributes`; with several columns, `graph_attributes_1` and so on.
    fn read_properties(&self, graphs: Expected) -> Result<Properties, Error> {
        let mut properties = Properties::default();
        for part in ["graph_labels", "graph_attributes"] {
            let Some(path) = self.optional(part).map(Arc::<Path>::from) else { continue };
            let rows = read_rows(&path, graphs)?;
            let has_several = rows.iter().any(|row| row.cells.len() > 1);
            for (graph, row) in rows.into_iter().enumerate() {
                for (column, cell) in (1..).zip(row.cells) {
                    let name = if has_several { &format!("{part}_{column}") } else { part };
                    properties.push(name, graph, Place::new(&path, row.line), cell);
                }
            }
        }
        Ok(properties)
    }
}

impl Members {
    /// Whether each edge is also listed the other way, with the same label.
    fn is_symmetric(&self, labels: Option<&TextLabels>) -> bool {
        let sorted = |first: usize| {
            let label = |edge: usize| labels.map(|labels| labels.codes()[edge]);
            let edges = self.ends.iter().zip(&self.edges);
            let mut edges: Vec<_> =
                edges.map(|(ends, &edge)| (ends[first], ends[1 - first], label(edge))).collect();
            edges.sort_unstable();
            edges.dedup();
            edges
        };
        sorted(0) == sorted(1)
    }

    fn keep_one_way(&mut self) {
        let edges = self.ends.iter().copied().zip(self.edges.iter().copied());
        (self.ends, self.edges) = edges.filter(|([from, to], _)| from <= to).unzip();
    }
}
