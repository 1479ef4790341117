//! The queue from which threads draw the tasks of a tile.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::{Tile, TileStore};
use crate::error::Result;
use crate::{Observer, Scratch, observer};

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on every task, in order of starting. Of several errors it returns the earliest task's.
///
/// Each thread has a scratch for this call alone. Were it kept, every thread that has ever prepared
/// a huge set would hold on to its blocks, which no estimate of memory could foresee.
pub(super) fn drain<T>(
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T, &mut Scratch) -> Result<()> + Sync,
) -> Result<()> {
    drain_with(tasks, work, || Ok(()))
}

/// The calling thread is one of the workers, and calls `between` after each of its tasks.
fn drain_with<T>(
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T, &mut Scratch) -> Result<()> + Sync,
    mut between: impl FnMut() -> Result<()>,
) -> Result<()> {
    let queue = Mutex::new(tasks.enumerate());
    let failures = Mutex::new(Vec::new());
    let worker = |scratch: &mut Scratch, between: &mut dyn FnMut() -> Result<()>| loop {
        let Some((index, task)) = lock(&queue).next() else { return };
        if let Err(error) = work(task, scratch).and_then(|()| between()) {
            lock(&queue).by_ref().for_each(drop);
            lock(&failures).push((index, error));
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(|_| worker(&mut Scratch::default(), &mut || Ok(())));
        }
        worker(&mut Scratch::default(), &mut between);
    });
    let earliest = lock(&failures).drain(..).min_by_key(|failure| failure.0);
    earliest.map_or(Ok(()), |failure| Err(failure.1))
}

/// A run of pairs in one row, and where their values go.
pub(super) struct Task<'a> {
    pub(super) row: usize,
    pub(super) columns: Range<usize>,
    pub(super) out: &'a mut [f64],
}

impl<'a> Task<'a> {
    /// Cuts off the first `pairs` pairs, or all that are left.
    fn take(&mut self, pairs: usize) -> Option<Self> {
        let width = self.out.len().checked_div(self.columns.len())?;
        let columns = self.columns.start..self.columns.start + pairs.min(self.columns.len());
        let out = self.out.split_off_mut(..columns.len() * width)?;
        self.columns.start = columns.end;
        Some(Self { row: self.row, columns, out })
    }

    /// The longest runs of pairs that `store` wants.
    fn wanted(mut self, store: &dyn TileStore) -> impl Iterator<Item = Self> {
        let row = self.row;
        let wants = move |column: usize| store.wants(row..row + 1, column..column + 1);
        let runs = std::iter::from_fn(move || {
            let wanted = wants(self.columns.clone().next()?);
            let pairs = self.columns.clone().take_while(|&column| wants(column) == wanted).count();
            Some(self.take(pairs).filter(|_| wanted))
        });
        runs.flatten()
    }
}

/// What [`fill`] has handed to the store itself.
#[derive(PartialEq)]
pub(super) enum Stored {
    Nothing,
    All,
}

/// Computes the tasks of one tile. If that takes longer than the store's
/// [patience](TileStore::patience), or the store has some of the tile, it gets the runs one by one
/// as they finish, even when the job then fails.
pub(super) fn fill(
    tasks: Vec<Task<'_>>,
    work: impl Fn(&mut Task<'_>, &mut Scratch) -> Result<()> + Sync,
    store: &mut dyn TileStore,
    observer: &dyn Observer,
) -> Result<Stored> {
    let Some(patience) = store.patience() else {
        drain(tasks.into_iter(), |mut task, scratch| {
            work(&mut task, scratch)?;
            observer::advance(observer, task.columns.len())
        })?;
        return Ok(Stored::Nothing);
    };
    let pairs = |tasks: &[Task<'_>]| tasks.iter().map(|task| task.columns.len()).sum::<usize>();
    let all = pairs(&tasks);
    let tasks = Vec::from_iter(tasks.into_iter().flat_map(|task| task.wanted(store)));
    let known = all - pairs(&tasks);
    observer::advance(observer, known)?;

    // Tasks are cut to as many pairs as the last one suggests for a quarter of the patience.
    let stride = &AtomicUsize::new(1);
    let pieces = tasks
        .into_iter()
        .flat_map(|mut task| std::iter::from_fn(move || task.take(stride.load(Relaxed))));
    let finished = Mutex::new(Vec::new());
    let timed = |mut task, scratch: &mut Scratch| {
        let start = Instant::now();
        work(&mut task, scratch)?;
        let pairs = task.columns.len();
        let fitting = pairs as f64 * patience.div_duration_f64(4 * start.elapsed());
        stride.store((fitting as usize).max(1), Relaxed);
        lock(&finished).push(task);
        observer::advance(observer, pairs)
    };
    let mut hand_over = || {
        let tasks = std::mem::take(&mut *lock(&finished));
        tasks.into_iter().try_for_each(|Task { row, columns, out }| {
            store.store(Tile { rows: row..row + 1, columns, values: out })
        })
    };
    let mut is_whole = known == 0;
    let mut last = Instant::now();
    let outcome = drain_with(pieces, timed, || {
        if last.elapsed() < patience {
            return Ok(());
        }
        is_whole = false;
        last = Instant::now();
        hand_over()
    });
    if is_whole && outcome.is_ok() {
        return Ok(Stored::Nothing);
    }
    outcome.and(hand_over()).map(|()| Stored::All)
}
