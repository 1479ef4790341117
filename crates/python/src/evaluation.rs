//! Kernels compared on the same splits, as by `setkern eval`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use setkern::eval::study::{Design, varied_options};
use setkern::eval::{classifier, regressor, verification};
use setkern::io::{Digest, check_writable, write_atomically};
use setkern::pipeline::{Corpus, Options, Run};

use crate::batch::{Batch, Held};
use crate::failure::Fallible;
use crate::options;
use crate::targets::Targets;
use crate::watch::Watch;

/// What the items are to be told by.
#[derive(FromPyObject)]
enum Truth {
    Classes(Targets),
    Numbers(Vec<f64>),
}

/// The training items, or those of a separate test.
struct Data {
    items: Held,
    truth: Truth,
    groups: Option<Vec<usize>>,
}

impl Data {
    fn classes(&self) -> Fallible<classifier::Examples> {
        let Truth::Classes(targets) = &self.truth else { return Err("y must hold classes".into()) };
        let examples = classifier::Examples::new(self.items.owned()?, targets.labels_as_read()?)?;
        Ok(self.groups.clone().into_iter().try_fold(examples, classifier::Examples::with_groups)?)
    }

    fn numbers(&self) -> Fallible<regressor::Examples> {
        let Truth::Numbers(targets) = &self.truth else { return Err("y must hold numbers".into()) };
        let examples = regressor::Examples::new(self.items.owned()?, targets.clone())?;
        Ok(self.groups.clone().into_iter().try_fold(examples, regressor::Examples::with_groups)?)
    }
}

/// The command's flags of the same names.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Protocol {
    folds: Option<usize>,
    train_per_class: Option<usize>,
    repeats: usize,
    groups: Option<Vec<usize>>,
    pairs: bool,
    tune: bool,
    seed: u64,
    report: Option<PathBuf>,
    title: String,
}

struct Job {
    kernels: Vec<Options>,
    train: Data,
    test: Option<Data>,
    protocol: Protocol,
}

type Rows = Vec<Vec<Options>>;
type Tuning = fn(&[Options], Option<&Corpus>) -> Result<Rows, classifier::Error>;

impl Job {
    /// The rows to run, and the options that tell their candidates apart.
    fn rows(
        &self,
        design: &Design<'_>,
        tuning: Tuning,
        run: Run<'_>,
    ) -> Fallible<(Rows, Vec<String>)> {
        design.warn_of_leaks(&digests(design)?, run.monitor);
        let mut rows = Vec::new();
        for kernel in &self.kernels {
            let planned = vec![design.planned(kernel)?];
            rows.extend(match self.protocol.tune {
                true => tuning(&planned, design.corpora().first().copied())?,
                false => vec![planned],
            });
        }
        let varied = varied_options(&[rows.concat()]);
        Ok((rows, varied))
    }

    fn finish(
        &self,
        protocol: String,
        results: Vec<Value>,
        page: impl FnOnce(&str) -> Fallible<String>,
    ) -> Fallible<String> {
        if let Some(path) = &self.protocol.report {
            let page = page(&self.protocol.title)?;
            write_atomically(path, |out| out.write_all(page.as_bytes()))?;
        }
        Ok(json!({ "protocol": protocol, "results": results }).to_string())
    }

    fn classify(&self, run: Run<'_>) -> Fallible<String> {
        use classifier::{Experiment, Trial};
        let Protocol { folds, train_per_class, repeats, seed, .. } = self.protocol;
        let train = self.train.classes()?;
        let test = self.test.as_ref().map(Data::classes).transpose()?;
        let experiment = match (&test, train_per_class) {
            (Some(test), _) => Experiment::train_and_test(&train, test)?,
            (None, Some(count)) => Experiment::hold_out(&train, count, repeats, seed)?,
            (None, None) => Experiment::cross_validation(&train, folds.unwrap_or(5), seed)?,
        };
        let reports = self.protocol.report.is_some();
        let experiment = experiment.with_heat_maps(reports).with_parts_alone(reports);
        let (rows, varied) = self.rows(experiment.design(), classifier::tuning_rows, run)?;
        let trials = experiment.run(&rows, run)?;
        trials.iter().flat_map(Trial::doubts).for_each(|doubt| run.monitor.warn(&doubt));
        self.finish(
            experiment.description(),
            trials.iter().map(Trial::to_json).collect(),
            |title| Ok(experiment.report(title, &trials, &varied)?.to_html()?),
        )
    }

    fn regress(&self, run: Run<'_>) -> Fallible<String> {
        use regressor::{Experiment, Trial};
        let Protocol { folds, seed, .. } = self.protocol;
        let train = self.train.numbers()?;
        let test = self.test.as_ref().map(Data::numbers).transpose()?;
        let experiment = match &test {
            Some(test) => Experiment::train_and_test(&train, test)?,
            None => Experiment::cross_validation(&train, folds.unwrap_or(5), seed)?,
        };
        let experiment = experiment.with_parts_alone(self.protocol.report.is_some());
        let (rows, varied) = self.rows(experiment.design(), regressor::tuning_rows, run)?;
        let trials = experiment.run(&rows, run)?;
        self.finish(
            experiment.description(),
            trials.iter().map(Trial::to_json).collect(),
            |title| Ok(experiment.report(title, &trials, &varied)?.to_html()?),
        )
    }

    fn verify(&self, run: Run<'_>) -> Fallible<String> {
        use verification::{Experiment, Trial};
        let Protocol { folds, seed, .. } = self.protocol;
        let train = self.train.classes()?;
        let test = self.test.as_ref().map(Data::classes).transpose()?;
        let folds = folds.unwrap_or_else(|| Experiment::default_folds(&train));
        let experiment = match &test {
            Some(test) => Experiment::train_and_test(&train, test)?,
            None => Experiment::by_class(&train, folds, seed)?,
        };
        let (rows, varied) = self.rows(experiment.design(), verification::tuning_rows, run)?;
        let trials = experiment.run(&rows, run)?;
        self.finish(
            experiment.description(),
            trials.iter().map(Trial::to_json).collect(),
            |title| Ok(experiment.report(title, &trials, &varied)?.to_html()?),
        )
    }
}

/// None for graphs with matrices of their own, whose items are only placeholders.
fn digests(design: &Design<'_>) -> Fallible<Vec<Digest>> {
    let mut all = Vec::new();
    for corpus in design.corpora().into_iter().filter(|corpus| corpus.graph(0).is_none()) {
        all.extend(corpus.items().scan(|_| ControlFlow::Continue(()))?.all_good()?.digests);
    }
    Ok(all)
}

/// The text that `setkern eval --json` would print.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    kernels: Vec<Bound<'_, PyDict>>,
    train: (PyRef<'_, Batch>, Bound<'_, PyAny>),
    test: Option<(PyRef<'_, Batch>, Bound<'_, PyAny>)>,
    mut protocol: Protocol,
    watch: Watch,
) -> PyResult<String> {
    let data = |(batch, truth): (PyRef<'_, Batch>, Bound<'_, PyAny>), groups| -> PyResult<_> {
        Ok(Data { items: batch.0.clone(), truth: truth.extract()?, groups })
    };
    let job = Job {
        kernels: kernels.iter().map(options::from_dict).collect::<PyResult<_>>()?,
        train: data(train, protocol.groups.take())?,
        test: test.map(|test| data(test, None)).transpose()?,
        protocol,
    };
    watch.run(py, move |run| {
        job.protocol.report.iter().try_for_each(check_writable)?;
        match job.train.truth {
            Truth::Numbers(_) => job.regress(run),
            Truth::Classes(_) if job.protocol.pairs => job.verify(run),
            Truth::Classes(_) => job.classify(run),
        }
    })
}
