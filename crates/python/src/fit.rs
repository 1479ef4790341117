//! Fitted kernels, and fits in the making.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use setkern::kernels::Tally;
use setkern::pipeline::{self, StoredSets};

use crate::arrays::{Matrix, matrix};
use crate::batch::{Batch, Held};
use crate::failure::refusal;
use crate::options;
use crate::pickle::{self, Reduced};
use crate::watch::Watch;

const INEXACT: &str = "only the exact kernel is an iteration; leave out rank";

/// A kernel fitted to items.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Fit(Arc<pipeline::Fit>);

#[pymethods]
impl Fit {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        let archive = pickle::read(pickled)?;
        // The pickles of 0.1.0 hold the fit as a plain value.
        let plain: Option<_> = archive.get(pickle::VALUE).map_err(refusal)?;
        Ok(Self(Arc::new(
            plain.map_or_else(|| pipeline::Fit::load(&archive), Ok).map_err(refusal)?,
        )))
    }

    #[staticmethod]
    fn compute(options: &Bound<'_, PyDict>, batch: &Batch, watch: Watch) -> PyResult<Self> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = batch.0.clone();
        watch.run(py, move |run| {
            Ok(Self(Arc::new(pipeline::Fit::new(&options, held.corpus()?, run)?)))
        })
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    /// The items reduced to what this fit compares: no pictures.
    fn store(&self, py: Python<'_>, batch: &Batch, watch: Watch) -> PyResult<Batch> {
        let Held::Items(corpus) = batch.0.clone() else { return Ok(Batch(batch.0.clone())) };
        let fit = Arc::clone(&self.0);
        let sets = watch.run(py, move |run| Ok(StoredSets::new(&fit, &corpus, run)?))?;
        Ok(Batch(Held::Stored(Arc::new(sets))))
    }

    fn gram<'py>(
        &self,
        py: Python<'py>,
        rows: &Batch,
        columns: Option<PyRef<'_, Batch>>,
        watch: Watch,
    ) -> PyResult<Matrix<'py, f64>> {
        let fit = Arc::clone(&self.0);
        let rows = rows.0.clone();
        let columns = held(columns);
        let (values, shape) = watch.run(py, move |run| {
            let gram = fit.matrix(rows.side(), columns.as_ref().map(Held::side), run)?;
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
        let fit = Arc::clone(&self.0);
        let held = batch.0.clone();
        let (values, dim) = watch.run(py, move |run| Ok(fit.embed(held.corpus()?, run)?))?;
        let rows = values.len() / dim;
        matrix(py, values, [rows, dim])
    }

    /// The fields of a `Diagnostics`.
    fn diagnostics(
        &self,
        py: Python<'_>,
        batch: &Batch,
        watch: Watch,
    ) -> PyResult<(Vec<f64>, f64, f64, f64, bool, bool)> {
        let fit = Arc::clone(&self.0);
        let held = batch.0.clone();
        let found = watch
            .run(py, move |run| Ok(fit.diagnostics(held.corpus()?, run)?.ok_or(INEXACT)?))?;
        let rate = found.lipschitz();
        let condition_4 = found.condition_4();
        let condition_5 = found.condition_5();
        Ok((found.residuals, found.zeta, rate, found.gaussian_norm, condition_4, condition_5))
    }

    fn energy(&self, py: Python<'_>, batch: &Batch, watch: Watch) -> PyResult<f64> {
        let fit = Arc::clone(&self.0);
        let held = batch.0.clone();
        watch.run(py, move |run| Ok(fit.energy(held.corpus()?, run)?.ok_or(INEXACT)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (pickle::write(py, |archive| Ok(self.0.store(archive)?))?,)))
    }
}

fn held(batch: Option<PyRef<'_, Batch>>) -> Option<Held> {
    batch.map(|batch| batch.0.clone())
}

/// A fit whose passes over all pairs are shared among workers.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Fitting(Arc<pipeline::DistributedFit>);

#[pymethods]
impl Fitting {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(pickle::load(pickled)?)))
    }

    #[staticmethod]
    fn start(options: &Bound<'_, PyDict>, batch: &Batch, watch: Watch) -> PyResult<Self> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = batch.0.clone();
        watch.run(py, move |run| {
            Ok(Self(Arc::new(pipeline::DistributedFit::new(&options, held.corpus()?, run)?)))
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
        let fitting = Arc::clone(&self.0);
        let group = group.0.clone();
        let earlier = held(earlier);
        let tally = watch.run(py, move |run| {
            let earlier = earlier.as_ref().map(Held::corpus).transpose()?;
            Ok(fitting.measure(group.corpus()?, earlier, run)?)
        })?;
        pickle::dump(py, &tally)
    }

    fn advanced(&self, tallies: Vec<Bound<'_, PyBytes>>) -> PyResult<Self> {
        let tallies = tallies.iter().map(|tally| pickle::load::<Tally>(tally.as_bytes()));
        let mut fitting = pipeline::DistributedFit::clone(&self.0);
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
