//! Labelled graphs and molecules, to and from arrays.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;
use setkern::geometry::{Element, LabelledGraph, Molecule, TextLabels};
use setkern::io::class_name;

use crate::arrays::{entries, matrix};
use crate::failure::Fallible;

/// Rows of an edge's ends; whether they are directed; the nodes' labels; the edges' labels; a row
/// of attributes for each node, which may be empty; the positions; the attributes' names.
#[derive(FromPyObject)]
pub struct LabelledArrays<'py>(
    PyReadonlyArray2<'py, u32>,
    bool,
    Option<Vec<String>>,
    Option<Vec<String>>,
    PyReadonlyArray2<'py, f32>,
    Option<PyReadonlyArray2<'py, f64>>,
    Option<Vec<String>>,
);

/// The positions; the elements' symbols or numbers, if they are atoms; the descriptors.
pub type MoleculeArrays<'py> =
    (PyReadonlyArray2<'py, f64>, Option<Vec<String>>, PyReadonlyArray2<'py, f32>);

pub fn graph(arrays: &LabelledArrays<'_>) -> Fallible<LabelledGraph> {
    let LabelledArrays(edges, directed, node_labels, edge_labels, attributes, positions, names) =
        arrays;
    let ends = entries(edges)?.as_chunks().0.to_vec();
    let mut graph = LabelledGraph::new(attributes.shape()[0], ends)?
        .with_directed(*directed)
        .with_attributes(entries(attributes)?, attributes.shape()[1])?;
    if let Some(names) = names {
        graph = graph.with_attribute_names(names[..].into())?;
    }
    if let Some(labels) = node_labels {
        graph = graph.with_node_labels(labels)?;
    }
    if let Some(labels) = edge_labels {
        graph = graph.with_edge_labels(labels)?;
    }
    if let Some(positions) = positions {
        let rows = entries(positions)?;
        graph =
            graph.with_positions(rows.as_chunks::<2>().0.iter().map(|&at| at.into()).collect())?;
    }
    Ok(graph)
}

pub fn from_graph<'py>(py: Python<'py>, graph: &LabelledGraph) -> PyResult<Bound<'py, PyAny>> {
    // Equal labels share one string, also in a pickle.
    let texts = |labels: &TextLabels| {
        let names = Vec::from_iter(labels.names().iter().map(|name| PyString::new(py, name)));
        Vec::from_iter(labels.codes().iter().map(|&code| names[code as usize].clone()))
    };
    let places = graph.positions().map(|all| all.iter().flat_map(|at| [at.x, at.y]).collect());
    (
        matrix(py, graph.edges().concat(), [graph.edges().len(), 2])?,
        graph.is_directed(),
        graph.node_labels().map(texts),
        graph.edge_labels().map(texts),
        matrix(py, graph.attributes().to_vec(), [graph.len(), graph.attribute_width()])?,
        places.map(|places| matrix(py, places, [graph.len(), 2])).transpose()?,
        graph.attribute_names(),
    )
        .into_bound_py_any(py)
}

pub fn molecule((positions, elements, descriptors): &MoleculeArrays<'_>) -> Fallible<Molecule> {
    let positions = entries(positions)?.as_chunks::<3>().0.iter().map(|&at| at.into()).collect();
    Ok(match elements {
        Some(names) => {
            let elements = names.iter().map(|name| name.parse::<Element>());
            Molecule::new(positions, elements.collect::<Result<_, _>>()?)?
        }
        None => {
            Molecule::from_descriptors(positions, entries(descriptors)?, descriptors.shape()[1])?
        }
    })
}

pub fn from_molecule<'py>(py: Python<'py>, molecule: &Molecule) -> PyResult<Bound<'py, PyAny>> {
    let places = molecule.positions().iter().flat_map(|at| [at.x, at.y, at.z]).collect();
    (
        matrix(py, places, [molecule.len(), 3])?,
        molecule.elements().map(|all| Vec::from_iter(all.iter().map(|atom| atom.symbol()))),
        matrix(py, molecule.descriptors().to_vec(), [molecule.len(), molecule.dim()])?,
    )
        .into_bound_py_any(py)
}

/// Labels as the readers of files would give them, for whom `6.0` is `6`.
#[pyfunction]
pub fn as_labels(texts: Vec<String>) -> Vec<String> {
    texts.iter().map(|text| class_name(text)).collect()
}
