//! Opening DATA, and checking every item before the long work.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use setkern_eval::classifier::labels_from;
use setkern_io::{Background, Dataset, Digest, KeypointFormat, OpenOptions, PixelRange};
use setkern_kernels::{Gram, Observer};
use setkern_pipeline::{Corpus, Monitor, Options, suggestion};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;

pub const DATA: &str = "A folder of class folders, or one with a labels.csv, that holds images, keypoint text, GraphML or XYZ files; a TUDataset folder; an XYZ or GraphML file of many items; an IDX image file; or a keypoint .npz";

/// The most bytes of decoded pictures that are kept, and their largest share of the free memory.
const DECODED: (u64, u64) = (1 << 30, 8);

fn format_parser() -> impl TypedValueParser<Value = KeypointFormat> {
    PossibleValuesParser::new(["lowe", "colmap", "vlfeat", "oxford"])
        .try_map(|name| name.parse::<KeypointFormat>())
}

fn background_parser() -> impl TypedValueParser<Value = Background> {
    let value = |background: &Background| match background {
        Background::Grey => PossibleValue::new(background.name()).alias("gray"),
        _ => PossibleValue::new(background.name()),
    };
    PossibleValuesParser::new(Background::ALL.iter().map(value))
        .try_map(|name| name.parse::<Background>())
}

fn two_columns(text: &str) -> std::result::Result<[usize; 2], &'static str> {
    let columns = Vec::from_iter(text.split(',').map(|column| column.trim().parse::<usize>()));
    match columns[..] {
        [Ok(x), Ok(y)] if x != y => Ok([x, y]),
        _ => Err("expected two different columns, counted from 0, such as 0,1"),
    }
}

/// What a file does not say about its own items.
#[derive(clap::Args)]
pub struct ItemFlags {
    /// The format of keypoint text files, which is never guessed
    #[arg(long, value_name = "NAME", value_parser = format_parser())]
    format: Option<KeypointFormat>,
    /// The two node attributes of a TUDataset, counted from 0, that are x and y
    #[arg(long, value_name = "I,J", value_parser = two_columns)]
    positions: Option<[usize; 2]>,
    /// The samples that are black and white in image files of more than 8 bits, such as 0,4095; or `own` for each picture's extremes
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    pixel_range: Option<PixelRange>,
    /// What shows through the transparent pixels of image files (default: white)
    #[arg(long, value_name = "NAME", value_parser = background_parser())]
    background: Option<Background>,
}

impl ItemFlags {
    pub fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.format = self.format;
        options.positions = self.positions;
        options.pictures.pixel_range = self.pixel_range;
        options.pictures.background = self.background;
        options
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// The labels or targets: file,label or file,tags or a 0/1 column per class (default: labels.csv in DATA)
    #[arg(long, value_name = "F")]
    pub labels: Option<Input>,
    /// The table column, or the key of an XYZ, GraphML or .npz file, that holds the labels or targets
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    #[command(flatten)]
    items: ItemFlags,
    /// Take a seeded sample of N items of DATA, stratified if they have classes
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
        let mut options = self.items.options().with_skip_bad(self.skip_bad);
        options.target.clone_from(&self.target);
        options
    }

    pub fn options(&self) -> OpenOptions {
        let mut options = self.plain();
        options.labels = self.labels.as_deref().map(Path::to_owned);
        options
    }

    pub fn load(&self, path: &Path, options: &Options, context: &Context) -> Result<Loaded> {
        let opened = Loaded::open(path, &self.options(), None, context)?;
        self.narrowed(
            opened.serving(std::slice::from_ref(options), context)?,
            options.seed,
            context,
        )
    }

    /// As [`load`](Self::load), for items that must have classes, or with `regress` targets.
    pub fn load_examples(
        &self,
        path: &Path,
        regress: bool,
        groups: Option<&Path>,
        combinations: &[Options],
        context: &Context,
    ) -> Result<Loaded> {
        let opened = Loaded::open(path, &self.options().with_regress(regress), groups, context)?;
        if !regress && opened.data.labels.is_some() {
            // Whether they are classes at all is judged before a sample thins them.
            opened.data.classes()?;
        }
        self.narrowed(opened.serving(combinations, context)?, combinations[0].seed, context)
    }

    pub fn narrowed(&self, opened: Loaded, seed: Option<u64>, context: &Context) -> Result<Loaded> {
        opened.limited(self.limit, seed)?.scanned(self.skip_bad, context)
    }

    pub fn load_other(
        &self,
        path: &Path,
        options: &OpenOptions,
        combinations: &[Options],
        context: &Context,
    ) -> Result<Loaded> {
        Loaded::open(path, options, None, context)?
            .serving(combinations, context)?
            .scanned(self.skip_bad, context)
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
        let mut data = Dataset::open(path, options)?;
        context.files.reads(data.files())?;
        data.warnings.iter().for_each(|warning| context.terminal.warn(warning));
        // `match` takes a single picture without scanning it.
        if data.items.len() == 1 && data.items.are_pictures() {
            data.items = data.items.remembering(DECODED.0 as usize);
            let scan = data.items.scan(|_| ControlFlow::Continue(()))?;
            scan.warnings.iter().for_each(|warning| context.terminal.warn(warning));
        }
        let groups =
            groups.map(|groups| setkern_io::read_groups(groups, data.items.names())).transpose()?;
        Ok(Self { groups, ..Self::new(path, data) })
    }

    /// Readies the data for these kernels. The files of a network's folder are inputs too, and a
    /// sum of parts keeps the pictures that the check decodes, as far as there is room.
    pub fn serving(mut self, kernels: &[Options], context: &Context) -> Result<Self> {
        let all = kernels.iter().flat_map(|kernel| kernel.parts.iter().chain([kernel]));
        for name in all.filter_map(|options| options.network.as_ref()).map(Path::new) {
            context.files.reads([
                name.to_owned(),
                name.join("config.json"),
                name.join("model.safetensors"),
            ])?;
        }
        if kernels.iter().any(|kernel| kernel.is_auto() || kernel.parts.len() > 1) {
            let room = DECODED.0.min(context.run().available_memory() / DECODED.1);
            self.data.items = self.data.items.remembering(room as usize);
        }
        Ok(self)
    }

    fn limited(self, limit: Option<u64>, seed: Option<u64>) -> Result<Self> {
        let Some(limit) = limit else { return Ok(self) };
        let (limit, seed) = (limit as usize, seed.unwrap_or_default());
        let chosen = match &self.data.labels {
            Some(labels) => setkern_eval::stratified_sample(&labels_from(labels)?, limit, seed),
            None => setkern_eval::sample(self.data.items.len(), limit, seed),
        };
        self.select(&chosen)
    }

    fn scanned(self, skip_bad: bool, context: &Context) -> Result<Self> {
        let terminal = &context.terminal;
        terminal.start("reading", self.data.items.len() as u64);
        let scan = self.data.items.scan(|_| {
            terminal.advance(1);
            ControlFlow::Continue(())
        })?;
        let scan = if skip_bad { scan } else { scan.all_good()? };
        scan.bad.iter().for_each(|bad| terminal.warn(&format!("skipped: {}", bad.error)));
        scan.warnings.iter().for_each(|warning| terminal.warn(warning));
        if scan.good.is_empty() {
            return Err(Failure::input(format!("{} has no usable items", self.path.display())));
        }
        context.data_sets.enter(&self.path, &self.data.items, scan.dim)?;
        Ok(Self { digests: scan.digests, ..self.select(&scan.good)? })
    }

    fn select(self, items: &[usize]) -> Result<Self> {
        let groups = self.groups.map(|groups| items.iter().map(|&item| groups[item]).collect());
        Ok(Self { data: self.data.select(items)?, groups, ..self })
    }

    pub fn corpus(&self) -> Corpus {
        Corpus::new(self.data.items.clone())
    }

    /// The item that has this name, alone.
    pub fn item(&self, name: &str) -> Result<Corpus> {
        let names = self.data.items.names();
        let index = names.iter().position(|known| known == name).ok_or_else(|| {
            let hint = suggestion(name, names.iter().map(String::as_str));
            Failure::input(format!("there is no item '{name}' in {}{hint}", self.path.display()))
        })?;
        Ok(Corpus::new(self.data.items.select(&[index])?))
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
