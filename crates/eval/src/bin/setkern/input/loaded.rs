//! Opening a data set, and checking every item before the long work.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use setkern_eval::classifier::labels_from;
use setkern_io::{Dataset, Digest, OpenOptions};
use setkern_kernels::Observer;
use setkern_pipeline::{Corpus, Monitor, Options, suggestion};

use crate::context::Context;
use crate::failure::{Failure, Result};

/// The most bytes of decoded pictures that are kept.
const MOST_DECODED: u64 = 1 << 30;
/// They take at most one of this many bytes of free memory.
const MEMORY_PER_DECODED: u64 = 8;

/// An open data set. Once it is [scanned](Self::scanned), all its items are readable and have digests.
pub struct Loaded {
    pub path: PathBuf,
    pub data: Dataset,
    pub digests: Vec<Digest>,
    pub groups: Option<Vec<usize>>,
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
            data.items = data.items.remembering(MOST_DECODED as usize);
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
            let room = MOST_DECODED.min(context.run().available_memory() / MEMORY_PER_DECODED);
            self.data.items = self.data.items.remembering(room as usize);
        }
        Ok(self)
    }

    /// Applies `--limit`.
    pub(super) fn limited(self, limit: Option<u64>, seed: Option<u64>) -> Result<Self> {
        let Some(limit) = limit else { return Ok(self) };
        let limit = limit as usize;
        let seed = seed.unwrap_or_default();
        let chosen = match &self.data.labels {
            Some(labels) => setkern_eval::stratified_sample(&labels_from(labels)?, limit, seed),
            None => setkern_eval::sample(self.data.items.len(), limit, seed),
        };
        self.select(&chosen)
    }

    /// Reads every item once. With `skip_bad` it drops those that fail, instead of failing itself.
    pub(super) fn scanned(self, skip_bad: bool, context: &Context) -> Result<Self> {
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
