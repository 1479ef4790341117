//! The flags that say how to open DATA, and which of its items to take.

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use setkern_io::{Background, KeypointFormat, OpenOptions, PixelRange};
use setkern_pipeline::Options;

use crate::context::Context;
use crate::failure::Result;
use crate::files::Input;
use crate::input::loaded::Loaded;

pub const DATA: &str = "A folder of class folders, or one with a labels.csv, that holds images, keypoint text, GraphML or XYZ files; a TUDataset folder; an XYZ or GraphML file of many items; an IDX image file; or a keypoint .npz";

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

impl DataFlags {
    /// How to open a second data set, which has its own labels.
    pub fn other_options(&self) -> OpenOptions {
        let mut options = self.items.options().with_skip_bad(self.skip_bad);
        options.target.clone_from(&self.target);
        options
    }

    pub fn options(&self) -> OpenOptions {
        let mut options = self.other_options();
        options.labels = self.labels.as_deref().map(Path::to_owned);
        options
    }

    /// The items of DATA, sampled and checked, for one kernel.
    pub fn load(&self, path: &Path, kernel: &Options, context: &Context) -> Result<Loaded> {
        self.load_with(path, &self.options(), kernel, kernel.seed, context)
    }

    /// As [`load`](Self::load), with other `options` for opening and another `seed` for the sample.
    pub fn load_with(
        &self,
        path: &Path,
        options: &OpenOptions,
        kernel: &Options,
        seed: Option<u64>,
        context: &Context,
    ) -> Result<Loaded> {
        let opened = Loaded::open(path, options, None, context)?;
        self.narrowed(opened.serving(std::slice::from_ref(kernel), context)?, seed, context)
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

    fn narrowed(&self, opened: Loaded, seed: Option<u64>, context: &Context) -> Result<Loaded> {
        opened.limited(self.limit, seed)?.scanned(self.skip_bad, context)
    }

    /// A second data set, which `--limit` leaves whole.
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
