//! NumPy arrays to and from row-major vectors, sets, graphs and pictures.

use numpy::ndarray::Dimension;
use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray, PyReadonlyArray1,
    PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use setkern::geometry::{Constellation, Keypoint};
use setkern::io::{Picture, find_degrees};
use setkern::kernels::{Graph, PointSet};

use crate::failure::Fallible;

pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

/// Rows of x, y, angle and scale; the descriptors; the image's width and height.
pub type PointArrays<'py> =
    (PyReadonlyArray2<'py, f64>, PyReadonlyArray2<'py, f32>, Option<(f64, f64)>);

/// The descriptors; the number of cells; rows of cell, from and to; each edge's weight.
pub type GraphArrays<'py> =
    (PyReadonlyArray2<'py, f32>, usize, PyReadonlyArray2<'py, usize>, PyReadonlyArray1<'py, f64>);

/// The entries in row-major order, whatever the layout.
pub fn entries<T: Element + Copy, D: Dimension>(
    array: &PyReadonlyArray<'_, T, D>,
) -> PyResult<Vec<T>> {
    // An array that was unpickled out of band, as by Dask, may lie anywhere in a buffer.
    if !array.is_aligned() {
        return entries::<T, D>(&array.call_method0("copy")?.extract()?);
    }
    let view = array.as_array();
    Ok(view.as_slice().map_or_else(|| view.iter().copied().collect(), <[T]>::to_vec))
}

pub fn matrix<T: Element>(
    py: Python<'_>,
    values: Vec<T>,
    shape: [usize; 2],
) -> PyResult<Matrix<'_, T>> {
    PyArray1::from_vec(py, values).reshape(shape)
}

/// Kernel values come in double precision, and vectors in single.
pub enum Input {
    Kernel(Vec<f64>),
    Vectors(Vec<f32>),
}

impl Input {
    pub fn with_shape(array: &Bound<'_, PyAny>) -> PyResult<(Self, [usize; 2])> {
        if let Ok(vectors) = array.extract::<PyReadonlyArray2<'_, f32>>() {
            return Ok((
                Self::Vectors(entries(&vectors)?),
                [vectors.shape()[0], vectors.shape()[1]],
            ));
        }
        let values: PyReadonlyArray2<'_, f64> = array.extract()?;
        Ok((Self::Kernel(entries(&values)?), [values.shape()[0], values.shape()[1]]))
    }
}

pub fn constellation((places, descriptors, size): &PointArrays<'_>) -> Fallible<Constellation> {
    let point =
        |&[x, y, angle, scale]: &[f64; 4]| Keypoint::new(x, y).with_angle(angle).with_scale(scale);
    let points: Vec<_> = entries(places)?.as_chunks().0.iter().map(point).collect();
    if let Some((index, cause)) = find_degrees(points.iter().map(|point| point.angle)) {
        return Err(format!("point {index} {cause}").into());
    }
    let set = Constellation::new(points, entries(descriptors)?, descriptors.shape()[1])?;
    Ok(match *size {
        Some((width, height)) => set.with_image_size(width, height)?,
        None => set,
    })
}

pub fn from_constellation<'py>(
    py: Python<'py>,
    set: &Constellation,
) -> PyResult<Bound<'py, PyAny>> {
    let places = set.keypoints().iter().flat_map(|k| [k.x, k.y, k.angle, k.scale]).collect();
    (
        matrix(py, places, [set.len(), 4])?,
        matrix(py, set.descriptors().to_vec(), [set.len(), set.dim()])?,
        set.image_size().map(|[width, height]| (width, height)),
    )
        .into_bound_py_any(py)
}

pub fn graph((descriptors, cells, edges, weights): &GraphArrays<'_>) -> Fallible<Graph> {
    let (nodes, dim) = (descriptors.shape()[0], descriptors.shape()[1]);
    let edges = entries(edges)?;
    let weights = entries(weights)?;
    let edges = edges.as_chunks().0.iter().zip(weights);
    let edges = edges.map(|(&[cell, from, to], weight)| (cell, from, to, weight));
    Ok(Graph::from_edges((nodes, *cells), edges, entries(descriptors)?, dim)?)
}

pub fn from_graph<'py>(py: Python<'py>, graph: &Graph) -> PyResult<Bound<'py, PyAny>> {
    let descriptors = graph.descriptors();
    let (cells, edges) = graph.edges();
    let weights = Vec::from_iter(edges.iter().map(|edge| edge.3));
    let edges = edges.iter().flat_map(|&(cell, from, to, _)| [cell, from, to]).collect();
    let values = descriptors.rows().flatten().copied().collect();
    (
        matrix(py, values, [descriptors.len(), descriptors.dim()])?,
        cells,
        matrix(py, edges, [weights.len(), 3])?,
        PyArray1::from_vec(py, weights),
    )
        .into_bound_py_any(py)
}

/// From rows × columns × channels.
pub fn picture(pixels: &PyReadonlyArray3<'_, u8>) -> Fallible<Picture> {
    let shape = pixels.shape();
    let make = if shape[2] == 1 { Picture::grey } else { Picture::rgb };
    Ok(make(shape[1], shape[0], entries(pixels)?)?.grey_if_colourless())
}

pub fn from_picture(py: Python<'_>, picture: Picture) -> PyResult<Bound<'_, PyAny>> {
    let shape = [picture.height(), picture.width(), picture.channels()];
    Ok(PyArray1::from_vec(py, picture.into_pixels()).reshape(shape)?.into_any())
}
