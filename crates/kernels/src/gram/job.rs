//! The parallel loop over pairs of sets.
//!
//! A band of rows is prepared and kept while bands of columns are prepared and pass by, so memory
//! is bounded whatever the number of sets. Within a tile the threads draw small tasks from one
//! queue, the heaviest first, which keeps them busy when the sets' sizes differ widely.

use std::cmp::Reverse;
use std::ops::Range;

use super::batch::{self, Batched};
use super::queue::{self, Stored, Task, drain};
use super::{Assembly, Gram, Pairs, Tile, TileStore};
use crate::error::{Error, Result};
use crate::{FittedKernel, Observer, Scratch, observer};

/// Bytes of prepared sets, and the most sets, in a band of rows and in a band of columns.
const ROW_BAND: (usize, usize) = (88 << 20, 1024);
const COLUMN_BAND: (usize, usize) = (24 << 20, 256);
/// The same for the columns of one task, which stay in cache while the rows pass.
const TASK: (usize, usize) = (1 << 20, 64);

type Prepare<'a, S, P> = dyn Fn(&S, &mut Scratch) -> Result<P> + Sync + 'a;
type Compare<'a, P> = dyn Fn(&P, &P, &mut Scratch, &mut [f64]) -> Result<()> + Sync + 'a;

/// A way to get `width` numbers from each pair of sets. `compare` finds them zeroed.
pub(crate) struct Job<'a, S, P> {
    pub(crate) width: usize,
    pub(crate) footprint: Box<dyn Fn(&S) -> usize + Sync + 'a>,
    pub(crate) prepare: Box<Prepare<'a, S, P>>,
    pub(crate) compare: Box<Compare<'a, P>>,
    /// A faster way to the one number, for tiles that suit it.
    pub(crate) batched: Option<&'a dyn Batched<P>>,
}

/// Cuts `range` into runs of at least `least` sets that otherwise keep within `limit`.
fn bands(
    range: Range<usize>,
    sizes: &[usize],
    limit: (usize, usize),
    least: usize,
) -> Vec<Range<usize>> {
    let mut bands = Vec::new();
    let mut start = range.start;
    let mut bytes = 0;
    for i in range.clone() {
        if i - start >= least && (bytes + sizes[i] > limit.0 || i - start >= limit.1) {
            bands.push(start..i);
            (start, bytes) = (i, 0);
        }
        bytes += sizes[i];
    }
    bands.extend((start < range.end).then_some(start..range.end));
    bands
}

/// In a rectangle, "sets 3 and 3" would name a row and a column.
fn of_one_set(error: Error) -> Error {
    match error {
        Error::Overflow { row, .. } => Error::Unsupported(
            "its kernel value with itself overflows; lower alpha/beta or normalise the descriptors",
        )
        .in_set(row),
        other => other,
    }
}

fn among_columns(mut error: Error) -> Error {
    if let Error::Set { column, .. } = &mut error {
        *column = true;
    }
    error
}

impl<'a, S: Sync, P: Send + Sync> Job<'a, S, P> {
    pub(crate) fn of<K: FittedKernel<S, Prepared = P> + ?Sized>(kernel: &'a K) -> Self {
        Self {
            width: 1,
            footprint: Box::new(|set| kernel.footprint(set)),
            prepare: Box::new(|set, scratch| kernel.prepare(set, scratch)),
            compare: Box::new(|a, b, scratch, out| {
                kernel.compare(a, b, scratch).map(|value| out[0] = value)
            }),
            batched: None,
        }
    }

    pub(crate) fn batched<K: FittedKernel<S, Prepared = P> + Batched<P>>(kernel: &'a K) -> Self {
        Self { batched: Some(kernel), ..Self::of(kernel) }
    }

    /// One Gram matrix for each of the `width` numbers.
    pub(crate) fn grams(&self, pairs: Pairs<'_, S>, observer: &dyn Observer) -> Result<Vec<Gram>> {
        if pairs.range.len() != pairs.rows.len() {
            return Err(Error::Unsupported("some rows alone make tiles, not a Gram matrix"));
        }
        let mut matrix =
            Assembly::new(pairs.range.clone(), pairs.columns.map(<[S]>::len), self.width);
        self.run("Gram matrix", &pairs, &mut matrix, observer)?;
        if let Some(columns) = pairs.columns {
            let own = |sets| self.own_values(sets).map_err(of_one_set);
            matrix.own = Some([own(pairs.rows)?, own(columns).map_err(among_columns)?]);
        }
        matrix.into_grams()
    }

    /// The sum of each number over all ordered pairs, in an order that no tiling changes.
    pub(crate) fn totals(
        &self,
        stage: &str,
        sets: &[S],
        observer: &dyn Observer,
    ) -> Result<Vec<f64>> {
        let width = self.width;
        let mut by_row = vec![0.0; sets.len() * width];
        let mut store = |tile: Tile<'_>| {
            for (i, row) in tile.rows.zip(tile.values.chunks_exact(tile.columns.len() * width)) {
                for (j, values) in
                    tile.columns.clone().zip(row.chunks_exact(width)).filter(|&(j, _)| j <= i)
                {
                    let times = if i == j { 1.0 } else { 2.0 };
                    by_row[i * width..]
                        .iter_mut()
                        .zip(values)
                        .for_each(|(sum, value)| *sum += times * value);
                }
            }
            Ok(())
        };
        self.run(stage, &Pairs::within(sets), &mut store, observer)?;
        Ok((0..width).map(|k| by_row.chunks_exact(width).map(|sums| sums[k]).sum()).collect())
    }

    /// The `width` numbers of each set with itself.
    pub(crate) fn own_values(&self, sets: &[S]) -> Result<Vec<f64>> {
        let mut values = vec![0.0; sets.len() * self.width];
        drain(values.chunks_mut(self.width).enumerate(), |(i, out), scratch| {
            let set = (self.prepare)(&sets[i], scratch).map_err(|cause| cause.in_set(i))?;
            self.checked([&set, &set], [i, i], scratch, out)
        })?;
        Ok(values)
    }

    pub(crate) fn run(
        &self,
        stage: &str,
        pairs: &Pairs<'_, S>,
        store: &mut dyn TileStore,
        observer: &dyn Observer,
    ) -> Result<()> {
        observer.start(stage, pairs.count());
        let square = pairs.columns.is_none();
        let column_sets = pairs.columns.unwrap_or(pairs.rows);
        let [row_sizes, column_sizes] = [pairs.rows, column_sets]
            .map(|sets| sets.iter().map(&self.footprint).collect::<Vec<_>>());
        let threads = rayon::current_num_threads();
        let mut values = Vec::new();

        for rows in bands(pairs.range.clone(), &row_sizes, ROW_BAND, threads) {
            let outside = if square { 0..rows.start } else { 0..column_sets.len() };
            let inside = if square { rows.clone() } else { 0..0 };
            let mut band = Vec::new();
            for columns in [outside, inside]
                .into_iter()
                .flat_map(|range| bands(range, &column_sizes, COLUMN_BAND, threads))
            {
                let on_diagonal = square && columns.start >= rows.start;
                let tile_rows = if on_diagonal { columns.start..rows.end } else { rows.clone() };
                if !store.wants(tile_rows.clone(), columns.clone()) {
                    observer::advance(
                        observer,
                        tile_rows.map(|i| pairs.row_end(i).min(columns.end) - columns.start).sum(),
                    )?;
                    continue;
                }
                if band.is_empty() {
                    band = self.prepare_all(pairs.rows, rows.clone())?;
                }
                let passing;
                let column_band = if on_diagonal {
                    &band[columns.start - rows.start..columns.end - rows.start]
                } else {
                    let prepared = self.prepare_all(column_sets, columns.clone());
                    passing = if square { prepared? } else { prepared.map_err(among_columns)? };
                    &passing
                };

                values.clear();
                values.resize(tile_rows.len() * columns.len() * self.width, f64::NAN);
                let row_band = &band[tile_rows.start - rows.start..];
                if let Some(kernel) = self.batched
                    && batch::suits(kernel, row_band, &row_sizes[tile_rows.clone()])
                    && batch::suits(kernel, column_band, &column_sizes[columns.clone()])
                {
                    let out = tile_rows.clone().zip(values.chunks_mut(columns.len()));
                    let out = out.map(|(i, row)| {
                        &mut row[..pairs.row_end(i).min(columns.end) - columns.start]
                    });
                    let sides = [row_band, column_band];
                    batch::fill(kernel, sides, tile_rows.start, out.collect(), observer)?;
                    store.store(Tile { rows: tile_rows, columns, values: &values })?;
                    continue;
                }
                let runs = bands(columns.clone(), &column_sizes, TASK, 1);
                let mut tasks = Vec::new();
                for (i, mut rest) in
                    tile_rows.clone().zip(values.chunks_mut(columns.len() * self.width))
                {
                    for run in runs
                        .iter()
                        .map(|run| run.start..run.end.min(pairs.row_end(i)))
                        .take_while(|run| !run.is_empty())
                    {
                        let out;
                        (out, rest) = rest.split_at_mut(run.len() * self.width);
                        tasks.push(Task { row: i, columns: run, out });
                    }
                }
                tasks.sort_by_key(|Task { row, columns, .. }| {
                    let bytes = row_sizes[*row] + column_sizes[columns.start];
                    (Reverse(bytes / (4 * TASK.0)), columns.start)
                });
                let work = |task: &mut Task<'_>, scratch: &mut Scratch| {
                    let row = &band[task.row - rows.start];
                    for (j, out) in task.columns.clone().zip(task.out.chunks_exact_mut(self.width))
                    {
                        let column = &column_band[j - columns.start];
                        self.checked([row, column], [task.row, j], scratch, out)?;
                    }
                    Ok(())
                };
                if queue::fill(tasks, work, store, observer)? == Stored::Nothing {
                    store.store(Tile { rows: tile_rows, columns, values: &values })?;
                }
            }
        }
        Ok(())
    }

    fn prepare_all(&self, sets: &[S], range: Range<usize>) -> Result<Vec<P>> {
        let mut prepared: Vec<Option<P>> = range.clone().map(|_| None).collect();
        drain(range.zip(&mut prepared), |(i, slot), scratch| {
            *slot = Some((self.prepare)(&sets[i], scratch).map_err(|cause| cause.in_set(i))?);
            Ok(())
        })?;
        Ok(prepared.into_iter().flatten().collect())
    }

    fn checked(
        &self,
        [a, b]: [&P; 2],
        [row, column]: [usize; 2],
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<()> {
        out.fill(0.0);
        (self.compare)(a, b, scratch, out).map_err(|cause| cause.in_set(row))?;
        if out.iter().all(|value| value.is_finite()) {
            Ok(())
        } else {
            Err(Error::Overflow { row, column })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Footprints that force many bands, of very different lengths.
    fn job() -> Job<'static, usize, f64> {
        Job {
            width: 2,
            footprint: Box::new(|&set| if set % 7 == 0 { 70 << 20 } else { 300 << 10 }),
            prepare: Box::new(|&set, _| Ok(set as f64)),
            compare: Box::new(|a, b, _, out| {
                out.copy_from_slice(&[a * b, a + b]);
                Ok(())
            }),
            batched: None,
        }
    }

    #[test]
    fn bands_cover_every_pair_once() {
        let sets: Vec<usize> = (0..60).collect();
        for pairs in [Pairs::within(&sets), Pairs::between(&sets[..41], &sets)] {
            let grams = job().grams(pairs, &()).unwrap();
            for (i, j) in (0..grams[0].rows()).flat_map(|i| (0..60).map(move |j| (i, j))) {
                assert_eq!([grams[0][(i, j)], grams[1][(i, j)]], [(i * j) as f64, (i + j) as f64]);
            }
            assert_eq!(grams[1].own_values()[9], 18.0);
        }
        assert_eq!(job().totals("", &sets, &()).unwrap(), [1770.0 * 1770.0, 2.0 * 60.0 * 1770.0]);
    }
}
