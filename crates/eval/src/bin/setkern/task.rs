//! What `eval` and `train` do differently for classes, for pairs and for numeric targets.

use std::path::Path;

use setkern_eval::classifier::labels_from;
use setkern_eval::{Labels, classifier, regressor, verification};
use setkern_pipeline::{Corpus, Monitor, Options};

use crate::context::Context;
use crate::failure::Result;
use crate::input::flags::{Flags, Learning};
use crate::input::loaded::Loaded;
use crate::input::matrix::Matrix;

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct TaskFlag {
    /// Learn a number for each item by kernel ridge regression, in place of classes
    #[arg(long)]
    pub regress: bool,
}

pub trait Task {
    type Examples;

    /// Whether the data is opened for numeric targets.
    const REGRESS: bool;

    /// The combinations of the options that this task can use.
    fn combinations(flags: &Flags<Learning>, context: &Context) -> Result<Vec<Options>>;

    fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>>;

    fn examples(loaded: &Loaded) -> Result<Self::Examples>;

    /// The examples of a precomputed matrix, whose labels or targets are in `path`.
    fn matrix_examples(
        matrix: Matrix<'_>,
        path: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Self::Examples>;
}

pub enum Classification {}

impl Classification {
    fn grouped(
        examples: classifier::Examples,
        groups: Option<Vec<usize>>,
    ) -> Result<classifier::Examples> {
        Ok(if let Some(groups) = groups { examples.with_groups(groups)? } else { examples })
    }
}

impl Task for Classification {
    type Examples = classifier::Examples;

    const REGRESS: bool = false;

    fn combinations(flags: &Flags<Learning>, context: &Context) -> Result<Vec<Options>> {
        flags.combinations(&context.config)
    }

    fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
        Ok(classifier::tuning_rows(combinations, corpus)?)
    }

    fn examples(loaded: &Loaded) -> Result<Self::Examples> {
        let labels = match &loaded.data.labels {
            Some(labels) => labels,
            None => loaded.data.classes()?,
        };
        let examples = Self::Examples::new(loaded.corpus(), labels_from(labels)?)?;
        Self::grouped(examples, loaded.groups.clone())
    }

    fn matrix_examples(
        mut matrix: Matrix<'_>,
        path: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Self::Examples> {
        let lines = match &matrix.source.target {
            Some(column) => setkern_io::read_label_column(path, matrix.gram.rows(), column)?,
            None => setkern_io::read_label_lines(path, matrix.gram.rows())?,
        };
        lines.check_classes(path)?;
        lines.doubts().iter().for_each(|doubt| monitor.warn(doubt));
        let labels: Labels = labels_from(&lines)?;
        let kept = matrix
            .limit(|size, seed| setkern_eval::stratified_sample(&labels, size, seed), monitor);
        Self::grouped(Self::Examples::from_gram(matrix.gram, labels.select(&kept)?)?, matrix.groups)
    }
}

pub enum Verification {}

impl Task for Verification {
    type Examples = classifier::Examples;

    const REGRESS: bool = false;

    fn combinations(flags: &Flags<Learning>, context: &Context) -> Result<Vec<Options>> {
        let why = "on pairs, which have no SVM";
        flags.warn_of_idle(&context.terminal, why, |name| !regressor::IGNORED.contains(&name));
        flags.combinations_without(&regressor::IGNORED, &context.config)
    }

    fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
        Ok(verification::tuning_rows(combinations, corpus)?)
    }

    fn examples(loaded: &Loaded) -> Result<Self::Examples> {
        Classification::examples(loaded)
    }

    fn matrix_examples(
        matrix: Matrix<'_>,
        path: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Self::Examples> {
        Classification::matrix_examples(matrix, path, monitor)
    }
}

pub enum Regression {}

impl Regression {
    fn grouped(
        examples: regressor::Examples,
        groups: Option<Vec<usize>>,
    ) -> Result<regressor::Examples> {
        Ok(if let Some(groups) = groups { examples.with_groups(groups)? } else { examples })
    }
}

impl Task for Regression {
    type Examples = regressor::Examples;

    const REGRESS: bool = true;

    fn combinations(flags: &Flags<Learning>, context: &Context) -> Result<Vec<Options>> {
        let why = "on a regression, which has no SVM";
        flags.warn_of_idle(&context.terminal, why, |name| !regressor::IGNORED.contains(&name));
        flags.combinations_without(&regressor::IGNORED, &context.config)
    }

    fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
        Ok(regressor::tuning_rows(combinations, corpus)?)
    }

    fn examples(loaded: &Loaded) -> Result<Self::Examples> {
        let targets = loaded.data.targets.clone().unwrap_or_default();
        Self::grouped(Self::Examples::new(loaded.corpus(), targets)?, loaded.groups.clone())
    }

    fn matrix_examples(
        mut matrix: Matrix<'_>,
        path: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Self::Examples> {
        let rows = matrix.gram.rows();
        let targets = setkern_io::read_targets(path, rows, matrix.source.target.as_deref())?;
        let kept = matrix.limit(|size, seed| setkern_eval::sample(rows, size, seed), monitor);
        let targets = kept.iter().map(|&row| targets[row]).collect();
        Self::grouped(Self::Examples::from_gram(matrix.gram, targets)?, matrix.groups)
    }
}
