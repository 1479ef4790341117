//! Fitted kernels, and fits in the making.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use setkern::kernels::Tally;
use setkern::pipeline::{self, Reference};

use crate::arrays::{Matrix, matrix};
use crate::batch::{Batch, Held};
use crate::options;
use crate::pickle::{self, Reduced};
use crate::watch::Watch;

/// A kernel fitted to items.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Fit(Arc<pipeline::Fit>);

#[pymethods]
impl Fit {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(pickle::load(pickled)?)))
    }

    #[staticmethod]
    fn compute(options: &Bound<'_, PyDict>, batch: &Batch, watch: Watch) -> PyResult<Self> {
        let (py, options, held) = (options.py(), options::from_dict(options)?, batch.0.clone());
        watch.run(py, move |run| {
            Ok(Self(Arc::new(match &held {
                Held::Graphs(graphs) => pipeline::Fit::of_graphs(&options, graphs, run)?,
                _ => pipeline::Fit::new(&options, held.corpus()?, run)?,
            })))
        })
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    /// The items reduced to what this fit compares: no pictures.
    fn store(&self, py: Python<'_>, batch: &Batch, watch: Watch) -> PyResult<Batch> {
        let Held::Items(corpus) = batch.0.clone() else { return Ok(Batch(batch.0.clone())) };
        let fit = Arc::clone(&self.0);
        let sets = watch.run(py, move |run| Ok(Reference::new(&fit, &corpus, run)?))?;
        Ok(Batch(Held::Stored(Arc::new(sets))))
    }

    fn gram<'py>(
        &self,
        py: Python<'py>,
        rows: &Batch,
        columns: Option<PyRef<'_, Batch>>,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f64>> {
        let (fit, rows, columns) = (Arc::clone(&self.0), rows.0.clone(), held(columns));
        let (values, shape) = watch.run(py, move |run| {
            let gram = match (&rows, &columns) {
                (Held::Items(rows), None) => fit.gram(rows, run),
                (Held::Items(rows), Some(Held::Items(others))) => {
                    fit.gram_against(rows, others, run)
                }
                (Held::Items(rows), Some(Held::Stored(others))) => others.gram(&fit, rows, run),
                (Held::Stored(rows), None) => rows.tile(&fit, None, run),
                (Held::Stored(rows), Some(Held::Stored(others))) => {
                    rows.tile(&fit, Some(others.as_ref()), run)
                }
                _ => {
                    let columns = columns.as_ref().map(Held::graphs).transpose()?;
                    fit.gram_of_graphs(rows.graphs()?, columns, run)
                }
            }?;
            Ok((gram.values().to_vec(), [gram.rows(), gram.columns()]))
        })?;
        matrix(py, values, shape)
    }

    fn embed<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f32>> {
        let (fit, held) = (Arc::clone(&self.0), batch.0.clone());
        let (values, dim) = watch.run(py, move |run| Ok(fit.embed(held.corpus()?, run)?))?;
        let rows = values.len() / dim;
        matrix(py, values, [rows, dim])
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::dump(py, &*self.0)?,)))
    }
}

fn held(batch: Option<PyRef<'_, Batch>>) -> Option<Held> {
    batch.map(|batch| batch.0.clone())
}

/// A fit whose passes over all pairs are shared among workers.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Fitting(Arc<pipeline::Fitting>);

#[pymethods]
impl Fitting {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(pickle::load(pickled)?)))
    }

    #[staticmethod]
    fn start(options: &Bound<'_, PyDict>, batch: &Batch, watch: Watch) -> PyResult<Self> {
        let (py, options, held) = (options.py(), options::from_dict(options)?, batch.0.clone());
        watch.run(py, move |run| {
            Ok(Self(Arc::new(match &held {
                Held::Graphs(graphs) => pipeline::Fitting::of_graphs(&options, graphs, run)?,
                _ => pipeline::Fitting::new(&options, held.corpus()?, run)?,
            })))
        })
    }

    fn is_pairwise(&self) -> bool {
        self.0.is_pairwise()
    }

    fn measure<'py>(
        &self,
        py: Python<'py>,
        group: &Batch,
        earlier: Option<PyRef<'_, Batch>>,
        watch: Watch,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (fitting, group, earlier) = (Arc::clone(&self.0), group.0.clone(), held(earlier));
        let tally = watch.run(py, move |run| {
            let earlier = earlier.as_ref();
            Ok(if let Held::Graphs(graphs) = &group {
                fitting.measure_graphs(graphs, earlier.map(Held::graphs).transpose()?, run)?
            } else {
                fitting.measure(group.corpus()?, earlier.map(Held::corpus).transpose()?, run)?
            })
        })?;
        pickle::dump(py, &tally)
    }

    fn advanced(&self, tallies: Vec<Bound<'_, PyBytes>>) -> PyResult<Self> {
        let tallies = tallies.iter().map(|tally| pickle::load::<Tally>(tally.as_bytes()));
        let mut fitting = pipeline::Fitting::clone(&self.0);
        fitting.advance(tallies.collect::<PyResult<Vec<_>>>()?);
        Ok(Self(Arc::new(fitting)))
    }

    fn fit(&self) -> Option<Fit> {
        self.0.fit().map(|fit| Fit(Arc::new(fit)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::dump(py, &*self.0)?,)))
    }
}
