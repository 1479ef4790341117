//! Opening DATA, and checking every item before the long work.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use setkern_eval::classifier::{Examples, labels_from};
use setkern_io::{Dataset, Digest, KeypointFormat, OpenOptions};
use setkern_kernels::{Gram, Observer};
use setkern_pipeline::{Corpus, Monitor};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::output::terminal::Terminal;

pub const DATA: &str = "A folder of class folders; a folder of images with a labels.csv; an IDX image file; a keypoint .npz; or a folder of keypoint text files";

pub fn format_parser() -> impl TypedValueParser<Value = KeypointFormat> {
    PossibleValuesParser::new(["lowe", "colmap", "vlfeat", "oxford"])
        .try_map(|name| name.parse::<KeypointFormat>())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// The labels: file,label or file,tags or a 0/1 column per class (default: labels.csv in DATA)
    #[arg(long, value_name = "F")]
    pub labels: Option<Input>,
    /// The format of keypoint text files, which is never guessed
    #[arg(long, value_name = "NAME", value_parser = format_parser())]
    pub format: Option<KeypointFormat>,
    /// Take a seeded stratified sample of N items of DATA
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub limit: Option<u64>,
    /// Go on without unreadable or unlabelled items, and list them
    #[arg(long)]
    pub skip_bad: bool,
}

/// A data set whose items are all readable.
pub struct Loaded {
    pub path: PathBuf,
    pub data: Dataset,
    pub digests: Vec<Digest>,
    pub groups: Option<Vec<usize>>,
}

impl DataFlags {
    /// How to open a second data set, which has its own labels.
    pub fn plain(&self) -> OpenOptions {
        let mut options = OpenOptions::default().with_skip_bad(self.skip_bad);
        options.format = self.format;
        options
    }

    pub fn options(&self) -> OpenOptions {
        let mut options = self.plain();
        options.labels = self.labels.as_deref().map(Path::to_owned);
        options
    }

    pub fn load(
        &self,
        path: &Path,
        groups: Option<&Path>,
        seed: Option<u64>,
        context: &Context,
    ) -> Result<Loaded> {
        Loaded::open(path, &self.options(), groups, context)?
            .limited(self.limit, seed)?
            .scanned(self.skip_bad, &context.terminal)
    }

    pub fn load_other(
        &self,
        path: &Path,
        options: &OpenOptions,
        context: &Context,
    ) -> Result<Loaded> {
        Loaded::open(path, options, None, context)?.scanned(self.skip_bad, &context.terminal)
    }
}

impl Loaded {
    pub fn new(path: &Path, data: Dataset) -> Self {
        Self { path: path.to_owned(), data, digests: Vec::new(), groups: None }
    }

    /// The one way to open a data set, since it tells [`Context::files`] what was found.
    pub fn open(
        path: &Path,
        options: &OpenOptions,
        groups: Option<&Path>,
        context: &Context,
    ) -> Result<Self> {
        let data = Dataset::open(path, options)?;
        context.files.reads(data.files())?;
        data.warnings.iter().for_each(|warning| context.terminal.warn(warning));
        let groups =
            groups.map(|groups| setkern_io::read_groups(groups, data.items.names())).transpose()?;
        Ok(Self { groups, ..Self::new(path, data) })
    }

    pub fn limited(self, limit: Option<u64>, seed: Option<u64>) -> Result<Self> {
        let Some(limit) = limit else { return Ok(self) };
        let (limit, seed) = (limit as usize, seed.unwrap_or_default());
        let chosen = match &self.data.labels {
            Some(labels) => setkern_eval::stratified_sample(&labels_from(labels)?, limit, seed),
            None => setkern_eval::sample(self.data.items.len(), limit, seed),
        };
        self.select(&chosen)
    }

    pub fn scanned(self, skip_bad: bool, terminal: &Terminal) -> Result<Self> {
        terminal.start("reading", self.data.items.len() as u64);
        let scan = self.data.items.scan(|_| {
            terminal.advance(1);
            ControlFlow::Continue(())
        })?;
        let scan = if skip_bad { scan } else { scan.all_good()? };
        scan.bad.iter().for_each(|bad| terminal.warn(&format!("skipped: {}", bad.error)));
        if scan.good.is_empty() {
            return Err(Failure::input(format!("{} has no usable items", self.path.display())));
        }
        Ok(Self { digests: scan.digests, ..self.select(&scan.good)? })
    }

    fn select(self, items: &[usize]) -> Result<Self> {
        let groups = self.groups.map(|groups| items.iter().map(|&item| groups[item]).collect());
        Ok(Self { data: self.data.select(items)?, groups, ..self })
    }

    pub fn corpus(&self) -> Corpus {
        Corpus::new(self.data.items.clone())
    }

    pub fn examples(&self) -> Result<Examples> {
        self.examples_or_ask_for("--labels")
    }

    pub fn examples_or_ask_for(&self, flag: &str) -> Result<Examples> {
        let unlabelled = || {
            Failure::input(format!(
                "{} has no labels; put the images in class folders, or give a labels.csv or {flag}",
                self.path.display()
            ))
        };
        let examples = Examples::new(
            self.corpus(),
            labels_from(self.data.labels.as_ref().ok_or_else(unlabelled)?)?,
        )?;
        Ok(match &self.groups {
            Some(groups) => examples.with_groups(groups.clone())?,
            None => examples,
        })
    }
}

pub fn read_gram(path: &Path) -> Result<Gram> {
    let matrix = setkern_io::read_matrix(path)?;
    let refuse = |cause: String| Failure::input(format!("{}: {cause}", path.display()));
    let (rows, columns) = (matrix.rows, matrix.columns);
    if rows != columns || rows == 0 {
        return Err(refuse(format!(
            "expected a square Gram matrix, n × n, but its shape is {rows} × {columns}"
        )));
    }
    Gram::from_square(rows, matrix.values).map_err(|cause| refuse(cause.to_string()))
}
