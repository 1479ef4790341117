//! Putting a Gram matrix together from tiles, and from the parts of a combined kernel.

use std::ops::Range;

use setkern_kernels::{Gram, Tile, TileStore};

use crate::checkpoint::Key;
use crate::error::{Error, Result};
use crate::{Checkpoint, Combine, Options, Run, estimate};

/// Some rows of a matrix. NaN marks what is still to come.
pub(crate) struct Assembly<'a> {
    rows: Range<usize>,
    width: usize,
    square: bool,
    values: Vec<f64>,
    journal: Option<(&'a Checkpoint, Key)>,
}

impl<'a> Assembly<'a> {
    /// Without `columns`, the rows of a lower triangle.
    pub(crate) fn new(rows: Range<usize>, columns: Option<usize>) -> Result<Self> {
        let width = columns.unwrap_or(rows.end);
        let values = estimate::matrix(rows.len(), width, f64::NAN)?;
        Ok(Self { rows, width, square: columns.is_none(), values, journal: None })
    }

    /// Takes the tiles that `checkpoint` has under `key`, and sends new ones there.
    pub(crate) fn resume(
        &mut self,
        checkpoint: &'a Checkpoint,
        key: Key,
        run: Run<'_>,
    ) -> Result<()> {
        let mut tiles = 0;
        for record in checkpoint.records(key) {
            let words: Vec<f64> = bytemuck::pod_collect_to_vec(&record?);
            let placed = words.split_first_chunk().and_then(|(corners, values)| {
                let [top, bottom, left, right] = corners.map(|corner| corner as usize);
                self.place(top..bottom, left..right, values)
            });
            placed.ok_or_else(|| {
                Error::Mismatch(format!(
                    "the checkpoint {} is damaged; delete it",
                    checkpoint.path().display()
                ))
            })?;
            tiles += 1;
        }
        if tiles > 0 {
            run.monitor.note(&format!(
                "resuming from {}, which has {tiles} finished tiles",
                checkpoint.path().display()
            ));
        }
        self.journal = Some((checkpoint, key));
        Ok(())
    }

    fn place(&mut self, rows: Range<usize>, columns: Range<usize>, values: &[f64]) -> Option<()> {
        let fits = self.rows.start <= rows.start
            && rows.end <= self.rows.end
            && !columns.is_empty()
            && columns.end <= self.width;
        (fits && values.len() == rows.len() * columns.len()).then(|| {
            for (i, row) in rows.zip(values.chunks_exact(columns.len())) {
                self.values[(i - self.rows.start) * self.width..][columns.clone()]
                    .copy_from_slice(row);
            }
        })
    }

    pub(crate) fn into_values(self) -> Vec<f64> {
        self.values
    }
}

impl TileStore for Assembly<'_> {
    fn wants(&self, mut rows: Range<usize>, columns: Range<usize>) -> bool {
        rows.any(|i| {
            let end = if self.square { columns.end.min(i + 1) } else { columns.end };
            (columns.start..end)
                .any(|j| self.values[(i - self.rows.start) * self.width + j].is_nan())
        })
    }

    fn store(&mut self, tile: Tile<'_>) -> std::result::Result<(), setkern_kernels::Error> {
        if let Some((checkpoint, key)) = self.journal {
            let corners = [tile.rows.start, tile.rows.end, tile.columns.start, tile.columns.end]
                .map(|corner| corner as f64);
            let record = [&corners, tile.values].concat();
            checkpoint
                .append(key, bytemuck::cast_slice(&record))
                .map_err(|error| setkern_kernels::Error::Other(error.into()))?;
        }
        self.place(tile.rows, tile.columns, tile.values)
            .ok_or(setkern_kernels::Error::Unsupported("a tile lies outside the matrix"))
    }
}

/// Normalises each part's matrix, which `part` computes when asked, and joins them.
pub(crate) fn combine(
    options: &Options,
    mut part: impl FnMut(usize) -> Result<Gram>,
) -> Result<Gram> {
    let mut weighted = |index: usize| {
        let own = &options.components()[index];
        let (gram, weight) =
            (part(index)?.with_norm(own.gram_norm.unwrap_or_default()), own.weight.unwrap_or(1.0));
        Ok::<_, Error>(match options.combine {
            None => gram,
            Some(Combine::Sum) => gram.scaled(weight)?,
            Some(Combine::Product) => gram.powered(weight as u8),
        })
    };
    let mut total = weighted(0)?;
    for index in 1..options.components().len() {
        let next = weighted(index)?;
        total = if options.combine == Some(Combine::Product) {
            total.times(&next)?
        } else {
            total.plus(&next)?
        };
    }
    Ok(total)
}
