//! Looking inside kernels and Gram matrices.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::io::ItemKind;
use setkern::kernels::{Assignment, Block, Gram};
use setkern::pipeline;

use crate::arrays::{Matrix, entries, matrix};
use crate::batch::Batch;
use crate::options;
use crate::watch::Watch;

/// The kernel between the points of the two items of `pair`.
#[pyfunction]
pub fn point_block<'py>(
    options: &Bound<'py, PyDict>,
    pair: &Batch,
    watch: Watch,
) -> PyResult<Matrix<'py, f64>> {
    let py = options.py();
    let options = options::from_dict(options)?;
    let held = pair.0.clone();
    let block = watch.run(py, move |run| {
        let corpus = held.corpus()?;
        if let Some((a, b)) = corpus.graph(0).zip(corpus.graph(1)) {
            return Ok(pipeline::node_block(&options, &a, &b)?);
        }
        let items = corpus.items();
        match items.kind() {
            ItemKind::Graphs => {
                Ok(pipeline::graph_block(&options, &items.graph(0)?, &items.graph(1)?, run)?)
            }
            ItemKind::Molecules => {
                Err("molecules are compared whole, so there is no block between their atoms".into())
            }
            _ => match &corpus.constellations(&options, run)?[..] {
                [a, b] => Ok(pipeline::point_block_within(&options, a, b, run)?),
                _ => Err("a block lies between two items".into()),
            },
        }
    })?;
    matrix(py, block.entries().collect(), [block.rows(), block.columns()])
}

/// The row and the column of each link in `block`.
#[pyfunction]
pub fn correspondences(
    block: PyReadonlyArray2<'_, f64>,
    one_to_one: bool,
    watch: Watch,
) -> PyResult<Vec<(usize, usize)>> {
    let py = block.py();
    let view = block.as_array();
    let block = Block::from_fn(view.nrows(), view.ncols(), |i, j| view[(i, j)]);
    let assignment = if one_to_one { Assignment::OneToOne } else { Assignment::Best };
    let links = watch.run(py, move |_| Ok(assignment.correspondences(&block)?))?;
    Ok(links.iter().map(|link| (link.from, link.to)).collect())
}

/// The verdict, the least and the greatest eigenvalue, the rank, the number of negative
/// eigenvalues and the absolute tolerance.
#[pyfunction]
pub fn definiteness(
    gram: PyReadonlyArray2<'_, f64>,
    tolerance: Option<f64>,
    watch: Watch,
) -> PyResult<(String, f64, f64, usize, usize, f64)> {
    let rows = gram.shape()[0];
    let values = entries(&gram)?;
    let found = watch.run(gram.py(), move |_| {
        let gram = Gram::from_square(rows, values)?;
        Ok(tolerance.map_or_else(|| gram.definiteness(), |zero| gram.definiteness_within(zero))?)
    })?;
    Ok((
        found.verdict.to_string(),
        found.min_eigenvalue,
        found.max_eigenvalue,
        found.rank,
        found.negative_eigenvalues,
        found.tolerance,
    ))
}

/// Gives the warnings that a square matrix computed in one piece would.
#[pyfunction]
pub fn warn_if_degenerate(gram: PyReadonlyArray2<'_, f64>, watch: Watch) -> PyResult<()> {
    let rows = gram.shape()[0];
    let values = entries(&gram)?;
    watch.run(gram.py(), move |run| {
        pipeline::warn_if_degenerate(&Gram::from_lower(rows, values)?, run);
        Ok(())
    })
}
