//! The galleries that the binary searches and stores.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::eval::search::{self, Queries};
use setkern::io::{check_writable, write_atomically};

use crate::batch::Batch;
use crate::failure::refusal;
use crate::options;
use crate::targets::Targets;
use crate::watch::Watch;

/// Each query's items and similarities; and the mean average precision and the precision at 1.
type Found = (Vec<Vec<(usize, f64)>>, Option<(f64, f64)>);

/// Items that are ready to be searched.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Gallery(Arc<search::Gallery>);

#[pymethods]
impl Gallery {
    #[staticmethod]
    fn prepare(
        options: &Bound<'_, PyDict>,
        batch: &Batch,
        targets: Option<Targets>,
        names: Option<Vec<String>>,
        thumbnails: bool,
        watch: Watch,
    ) -> PyResult<Self> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = batch.0.clone();
        watch.run(py, move |run| {
            let corpus = held.corpus()?;
            let mut gallery = search::Gallery::new(&options, corpus, run)?;
            if let Some(names) = names {
                gallery = gallery.with_names(names)?;
            }
            if let Some(targets) = targets {
                gallery = gallery.with_labels(targets.labels()?)?;
            }
            if thumbnails {
                gallery = gallery.with_thumbnails(corpus.items(), run)?;
            }
            Ok(Self(Arc::new(gallery)))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        // The global pool would hang in a forked child.
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(refusal)?;
        let loaded = py.detach(|| pool.install(|| search::Gallery::load(path)));
        Ok(Self(Arc::new(loaded.map_err(refusal)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(refusal)
    }

    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    fn with_network(&self, name: &str) -> PyResult<Self> {
        let gallery = search::Gallery::clone(&self.0);
        Ok(Self(Arc::new(gallery.with_network(name).map_err(refusal)?)))
    }

    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }

    fn search(
        &self,
        py: Python<'_>,
        batch: Option<PyRef<'_, Batch>>,
        targets: Option<Targets>,
        top: usize,
        report: Option<PathBuf>,
        watch: Watch,
    ) -> PyResult<Found> {
        let gallery = Arc::clone(&self.0);
        let held = batch.map(|batch| batch.0.clone());
        watch.run(py, move |run| {
            report.as_ref().map(check_writable).transpose()?;
            let labels = targets.map(|targets| targets.labels()).transpose()?;
            let queries = match (&held, &labels) {
                (Some(held), Some(labels)) => Queries::labelled(held.corpus()?, labels)?,
                (Some(held), None) => Queries::new(held.corpus()?),
                (None, _) => Queries::OWN,
            };
            let found = gallery.search(queries, top, run)?;
            if let Some(path) = report {
                let page = gallery.report(queries, &found, None)?.to_html()?;
                write_atomically(path, |out| out.write_all(page.as_bytes()))?;
            }
            let plain = |hits: &Vec<search::Hit>| {
                hits.iter().map(|hit| (hit.item, hit.similarity)).collect()
            };
            let precision =
                found.precision.map(|all| (all.mean_average_precision, all.precision_at_1));
            Ok((found.hits.iter().map(plain).collect(), precision))
        })
    }
}
