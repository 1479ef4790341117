//! A pass of fitting in a checkpoint. Only each tile's sums are kept, so it takes little room.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use setkern_kernels::{self as kernels, Normalising, Pairs, Tally, Tile, TileStore};

use super::checkpoint::{Checkpoint, Key, PATIENCE};
use crate::Run;
use crate::error::{Error, Result};
use crate::items::Points;

/// What a rectangle of pairs contributes. The rectangle is empty for a pass without pairs.
#[derive(Serialize, Deserialize)]
struct Record {
    rows: Range<usize>,
    columns: Range<usize>,
    tally: Tally,
}

struct Pass<'a> {
    checkpoint: &'a Checkpoint,
    key: Key,
    /// For each set, whether its pair with each set up to itself has been counted.
    counted: Vec<Vec<bool>>,
    tallies: Vec<Tally>,
}

impl Pass<'_> {
    /// `None` if the record lies outside the sets.
    fn count(&mut self, record: Record) -> Option<()> {
        for row in self.counted.get_mut(record.rows)? {
            let pairs = row.iter_mut().take(record.columns.end).skip(record.columns.start);
            pairs.for_each(|counted| *counted = true);
        }
        self.tallies.push(record.tally);
        Some(())
    }

    fn keep(&mut self, record: Record) -> Result<(), kernels::Error> {
        let bytes =
            serde_json::to_vec(&record).map_err(|cause| kernels::Error::Other(cause.into()));
        self.checkpoint.keep(self.key, &bytes?)?;
        self.count(record).ok_or(kernels::Error::Unsupported("a tile lies outside the matrix"))
    }
}

impl TileStore for Pass<'_> {
    fn wants(&self, rows: Range<usize>, columns: Range<usize>) -> bool {
        let mut pairs = self.counted[rows]
            .iter()
            .flat_map(|row| row.iter().take(columns.end).skip(columns.start));
        pairs.any(|counted| !counted)
    }

    fn patience(&self) -> Option<Duration> {
        Some(PATIENCE)
    }

    fn store(&mut self, tile: Tile<'_>) -> Result<(), kernels::Error> {
        let tally = Tally::of_tile(&tile, true);
        self.keep(Record { rows: tile.rows, columns: tile.columns, tally })
    }
}

/// The tallies of the current pass over `sets`: those that `checkpoint` has under `key`, and the
/// rest, which it gets as they are found.
pub(crate) fn kept_tallies(
    state: &Normalising,
    sets: &[Points],
    names: &[String],
    checkpoint: &Checkpoint,
    key: Key,
    run: Run<'_>,
) -> Result<Vec<Tally>> {
    let counted = Vec::from_iter((1..=sets.len()).map(|pairs| vec![false; pairs]));
    let mut pass = Pass { checkpoint, key, counted, tallies: Vec::new() };
    for bytes in checkpoint.journal.records(key) {
        let record = serde_json::from_slice(&bytes?).ok();
        record.and_then(|record| pass.count(record)).ok_or_else(|| checkpoint.damaged())?;
    }
    if state.is_pairwise() {
        if pass.wants(0..sets.len(), 0..sets.len()) {
            checkpoint.note_resuming(pass.tallies.len(), run);
        }
        let tiles = state.tiles::<f32, _>(Pairs::within(sets), &mut pass, run.monitor);
        tiles.map_err(Error::within(names))?;
    } else if pass.tallies.is_empty() {
        let tally = state.measure(sets, None, run.monitor).map_err(Error::within(names))?;
        pass.keep(Record { rows: 0..0, columns: 0..0, tally })?;
    }
    Ok(pass.tallies)
}
