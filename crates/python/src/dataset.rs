//! Data sets on disk.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use setkern::eval::classifier::labels_from;
use setkern::eval::{sample, stratified_sample};
use setkern::io::{self, Dataset, OpenOptions};
use setkern::pipeline::Options;

use crate::batch::Batch;
use crate::failure::Fallible;
use crate::targets::Targets;
use crate::watch::Watch;

/// The class names, and each item's indices into them.
type Tags = (Vec<String>, Vec<Vec<usize>>);

/// The items, their names, and their labels or targets.
type Opened = (Batch, Vec<String>, Option<Tags>, Option<Vec<f64>>);

/// The arguments of `load_dataset` that say how to read the data.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    labels: Option<PathBuf>,
    format: Option<String>,
    skip_bad: bool,
    regress: bool,
    target: Option<String>,
    positions: Option<[usize; 2]>,
    pixel_range: Option<String>,
    background: Option<String>,
}

impl Reading {
    fn into_options(self) -> Fallible<OpenOptions> {
        let mut options =
            OpenOptions::default().with_skip_bad(self.skip_bad).with_regress(self.regress);
        options.labels = self.labels;
        options.format = self.format.map(|name| name.parse()).transpose()?;
        options.target = self.target;
        options.positions = self.positions;
        options.pictures.pixel_range = self.pixel_range.map(|text| text.parse()).transpose()?;
        options.pictures.background = self.background.map(|name| name.parse()).transpose()?;
        Ok(options)
    }
}

/// Opens a data set and reads every item once.
#[pyfunction]
pub fn open_dataset(
    py: Python<'_>,
    path: PathBuf,
    reading: Reading,
    limit_and_seed: Option<(usize, u64)>,
    watch: Watch,
) -> PyResult<Opened> {
    let data = watch.run(py, move |run| {
        let monitor = run.monitor;
        let options = reading.into_options()?;
        // Files are decoded later, when the working directory may be another.
        let mut data = Dataset::open(std::path::absolute(&path).unwrap_or(path), &options)?;
        data.warnings.iter().for_each(|warning| monitor.warn(warning));
        if let Some((limit, seed)) = limit_and_seed {
            data = data.select(&match &data.labels {
                Some(labels) => stratified_sample(&labels_from(labels)?, limit, seed),
                None => sample(data.items.len(), limit, seed),
            })?;
        }
        monitor.start("reading", data.items.len() as u64);
        let scan = data.items.scan(|_| {
            monitor.advance(1);
            if monitor.cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let scan = if options.skip_bad { scan } else { scan.all_good()? };
        scan.bad.iter().for_each(|bad| monitor.warn(&format!("skipped {}", bad.error)));
        scan.warnings.iter().for_each(|warning| monitor.warn(warning));
        Ok(data.select(&scan.good)?)
    })?;
    let names = data.items.names().to_vec();
    let tags = data.labels.map(|labels| (labels.classes().to_vec(), labels.per_item().to_vec()));
    Ok((data.items.into(), names, tags, data.targets))
}

/// Writes a keypoint `.npz`.
#[pyfunction]
pub fn write_keypoints(
    py: Python<'_>,
    path: PathBuf,
    sets: &Batch,
    names: Option<Vec<String>>,
    targets: Option<Targets>,
    features: Option<String>,
    watch: Watch,
) -> PyResult<()> {
    let held = sets.0.clone();
    watch.run(py, move |run| {
        let format = held.corpus()?.items().format().map(io::KeypointFormat::name);
        let sets = held.corpus()?.constellations(&Options::default(), run)?;
        let sets = Vec::from_iter(sets.into_iter().map(Arc::unwrap_or_clone));
        let labels = targets.as_ref().map(Targets::as_read).transpose()?;
        Ok(io::write_keypoints(
            path,
            &sets,
            names.as_deref(),
            labels.as_ref(),
            features.as_deref().or(format),
        )?)
    })
}
