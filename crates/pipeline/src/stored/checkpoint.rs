//! The finished work of one job. Its first record says which job that is.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use setkern_io::Journal;
use setkern_kernels::{self as kernels, Assembly, Tile, TileStore};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::{Corpus, Options, Run};

const JOB: Key = [0; 32];
/// How long finished work may wait to be written.
pub(super) const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) type Key = [u8; 32];

pub(crate) fn key(what: &impl Serialize) -> Key {
    Sha256::digest(serde_json::to_vec(what).unwrap_or_default()).into()
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Job {
    data: Vec<String>,
    options: Vec<Options>,
}

/// Keeps the fits and finished tiles of one job, so that it can go on after a kill.
#[derive(Debug)]
pub struct Checkpoint {
    pub(super) journal: Journal,
}

impl Checkpoint {
    /// Opens the checkpoint of the job that computes `options` on `data`, or starts one. A file
    /// made from other data or options is refused and left as it is.
    pub fn open(path: impl Into<PathBuf>, options: &[Options], data: &[&Corpus]) -> Result<Self> {
        let path = path.into();
        let digests = data.iter().map(|corpus| Ok(corpus.digest()?.to_string()));
        let mut job = Job { data: digests.collect::<Result<_>>()?, options: Vec::new() };
        for options in options {
            let resolved = data.first().map(|corpus| corpus.resolve(options));
            let essential = resolved.unwrap_or_else(|| options.resolved(false))?.essential();
            job.options.extend((!job.options.contains(&essential)).then_some(essential));
        }
        let refuse =
            |cause: &str| Error::Mismatch(format!("the checkpoint {} {cause}", path.display()));
        let checkpoint = Self { journal: Journal::open(&path, "checkpoint", 1)?.map_err(refuse)? };
        let Some(stored) = checkpoint.journal.records(JOB).next().transpose()? else {
            checkpoint.journal.append(JOB, &serde_json::to_vec(&job).map_err(Error::options)?)?;
            return Ok(checkpoint);
        };
        let cause = match serde_json::from_slice::<Job>(&stored) {
            Ok(stored) if stored == job => return Ok(checkpoint),
            Ok(stored) if stored.data != job.data => "was made from other data".into(),
            Ok(stored) => {
                let mut pairs = stored.options.iter().zip(&job.options);
                let detail = pairs.find_map(|(there, here)| there.difference(here));
                let detail = detail.unwrap_or_else(|| "the lists differ".into());
                format!("was made with other options ({detail})")
            }
            Err(_) => "was made by another version of setkern".into(),
        };
        let advice = "delete it to start afresh, or name another with --checkpoint";
        Err(refuse(&format!("{cause}; {advice}")))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        self.journal.path()
    }

    /// Whether it holds no finished work.
    pub fn is_empty(&self) -> bool {
        self.journal.count() <= 1
    }

    /// Deletes the file, once the job's result is safe.
    pub fn remove(self) -> Result<()> {
        Ok(self.journal.remove()?)
    }

    pub(crate) fn damaged(&self) -> Error {
        Error::Mismatch(format!("the checkpoint {} is damaged; delete it", self.path().display()))
    }

    pub(super) fn note_resuming(&self, tiles: usize, run: Run<'_>) {
        if tiles > 0 {
            let path = self.path().display();
            run.monitor.note(&format!("resuming from {path}, which has {tiles} finished tiles"));
        }
    }

    /// Adds a record from within a kernel's loop.
    pub(super) fn keep(&self, key: Key, record: &[u8]) -> Result<(), kernels::Error> {
        let appended = self.journal.append(key, record);
        appended.map_err(|error| kernels::Error::Other(Error::from(error).into()))
    }
}

/// A matrix whose tiles also go to a checkpoint: their four corners, then their values.
pub(crate) struct Kept<'a> {
    pub(crate) matrix: &'a mut Assembly,
    pub(crate) checkpoint: &'a Checkpoint,
    /// One for each layer.
    pub(crate) keys: Vec<Key>,
}

impl Kept<'_> {
    /// Takes the tiles that the checkpoint has.
    pub(crate) fn resume(self, run: Run<'_>) -> Result<Self> {
        let mut tiles = 0;
        for (layer, &key) in self.keys.iter().enumerate() {
            for record in self.checkpoint.journal.records(key) {
                let words: Vec<f64> = bytemuck::pod_collect_to_vec(&record?);
                let placed = words.split_first_chunk().and_then(|(corners, values)| {
                    let [top, bottom, left, right] = corners.map(|corner| corner as usize);
                    self.matrix.place(layer, top..bottom, left..right, values.iter().copied())
                });
                placed.ok_or_else(|| self.checkpoint.damaged())?;
                tiles += 1;
            }
        }
        self.checkpoint.note_resuming(tiles, run);
        Ok(self)
    }
}

impl TileStore for Kept<'_> {
    fn wants(&self, rows: Range<usize>, columns: Range<usize>) -> bool {
        self.matrix.wants(rows, columns)
    }

    fn patience(&self) -> Option<Duration> {
        Some(PATIENCE)
    }

    fn store(&mut self, tile: Tile<'_>) -> Result<(), kernels::Error> {
        let corners = [tile.rows.start, tile.rows.end, tile.columns.start, tile.columns.end];
        for (layer, &key) in self.keys.iter().enumerate() {
            let mut record = corners.map(|corner| corner as f64).to_vec();
            record.extend(tile.values.iter().skip(layer).step_by(self.keys.len()));
            self.checkpoint.keep(key, bytemuck::cast_slice(&record))?;
        }
        self.matrix.store(tile)
    }
}
