//! Graphs with labels, and molecules, as flat numbers.
//!
//! A graph's `places` are its numbers of edges and attributes; whether it is directed and has node
//! labels, edge labels and positions; the edges' ends; the numbers of the nodes' and edges' labels
//! in a list that all graphs share; and the positions. A molecule's are its descriptors' length,
//! whether it has elements, the positions and the atomic numbers. Attributes and descriptors are
//! `values`.

use std::collections::HashMap;

use setkern_geometry::nalgebra::{Point2, Point3};
use setkern_geometry::{Element, LabelledGraph, Molecule};

/// Numbers the texts of labels in order of first use.
#[derive(Default)]
pub(super) struct Texts<'a> {
    pub(super) list: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Texts<'a> {
    fn number(&mut self, text: &'a str) -> f64 {
        let new = || {
            self.list.push(text);
            self.list.len() - 1
        };
        *self.numbers.entry(text).or_insert_with(new) as f64
    }
}

pub(super) fn of_graph<'a>(graph: &'a LabelledGraph, texts: &mut Texts<'a>) -> Vec<f64> {
    let labels = [graph.node_labels(), graph.edge_labels()];
    let has = [
        graph.is_directed(),
        labels[0].is_some(),
        labels[1].is_some(),
        graph.positions().is_some(),
    ];
    let mut places = vec![graph.edges().len() as f64, graph.attribute_width() as f64];
    places.extend(has.map(f64::from));
    places.extend(graph.edges().as_flattened().iter().map(|&node| f64::from(node)));
    places.extend(
        labels.into_iter().flatten().flat_map(|all| all.iter()).map(|text| texts.number(text)),
    );
    places.extend(graph.positions().into_iter().flatten().flat_map(|at| [at.x, at.y]));
    places
}

pub(super) fn of_molecule(molecule: &Molecule) -> Vec<f64> {
    let mut places = vec![molecule.dim() as f64, molecule.elements().is_some().into()];
    places.extend(molecule.positions().iter().flat_map(|at| [at.x, at.y, at.z]));
    places.extend(molecule.elements().into_iter().flatten().map(|one| f64::from(one.number())));
    places
}

/// Takes `count` rows of `width` numbers off the front.
pub(super) fn take<'a, T>(numbers: &mut &'a [T], count: usize, width: usize) -> Option<&'a [T]> {
    numbers.split_off(..count.checked_mul(width)?)
}

pub(super) fn graph(
    nodes: usize,
    values: &mut &[f32],
    places: &mut &[f64],
    texts: &[String],
) -> Option<LabelledGraph> {
    let [edges, width, directed, node_labels, edge_labels, positions] =
        take(places, 1, 6)?.first_chunk()?.map(|count| count as usize);
    let ends = take(places, edges, 2)?.as_chunks().0.iter();
    let ends = ends.map(|ends| ends.map(|node| node as u32)).collect();
    let mut graph = LabelledGraph::new(nodes, ends).ok()?.with_directed(directed == 1);
    let mut labels = |count| -> Option<Vec<_>> {
        take(places, count, 1)?.iter().map(|&number| texts.get(number as usize)).collect()
    };
    if node_labels == 1 {
        graph = graph.with_node_labels(labels(nodes)?).ok()?;
    }
    if edge_labels == 1 {
        graph = graph.with_edge_labels(labels(edges)?).ok()?;
    }
    if positions == 1 {
        let points = take(places, nodes, 2)?.chunks(2).map(Point2::from_slice);
        graph = graph.with_positions(points.collect()).ok()?;
    }
    graph.with_attributes(take(values, nodes, width)?.to_vec(), width).ok()
}

pub(super) fn molecule(atoms: usize, values: &mut &[f32], places: &mut &[f64]) -> Option<Molecule> {
    let [dim, elements] = take(places, 1, 2)?.first_chunk()?.map(|count| count as usize);
    let positions = take(places, atoms, 3)?.chunks(3).map(Point3::from_slice).collect();
    if elements == 0 {
        return Molecule::from_descriptors(positions, take(values, atoms, dim)?.to_vec(), dim).ok();
    }
    let elements = take(places, atoms, 1)?.iter().map(|&number| Element::from_number(number as u8));
    Molecule::new(positions, elements.collect::<Result<_, _>>().ok()?).ok()
}
