//! Tiles of a kernel that compares many small sets faster together than pair by pair.

use std::ops::Range;

use super::queue::drain;
use crate::error::Result;
use crate::{Observer, Scratch, observer};

/// Rectangles for each thread to draw from.
const SHARES: usize = 4;

/// A kernel between sets that are prepared as `P`.
pub(crate) trait Batched<P>: Sync {
    /// Sets that take more bytes than this on average go pair by pair. They gain nothing from
    /// company, and a tile of them takes too long for a store to wait for.
    fn small(&self) -> usize {
        48 << 10
    }

    /// Whether [`compare_all`](Self::compare_all) takes this set.
    fn takes(&self, _set: &P) -> bool {
        true
    }

    /// Sets `out[i][j]` to the value of `rows[i]` and `columns[j]`: finite, and with the bits of
    /// [`compare`](crate::FittedKernel::compare). A row of `out` may end early.
    fn compare_all(
        &self,
        rows: &[P],
        columns: &[P],
        scratch: &mut Scratch,
        out: &mut [&mut [f64]],
    ) -> Result<()>;
}

/// The methods of [`FittedKernel`](crate::FittedKernel) that a [`Batched`] kernel overrides.
macro_rules! batched_matrices {
    ($set:ty) => {
        fn rehearse(
            &self,
            sets: &[Self::Prepared],
            scratch: &mut $crate::Scratch,
        ) -> $crate::error::Result<()> {
            if sets.is_empty() || !sets.iter().all(|set| $crate::gram::Batched::takes(self, set)) {
                return $crate::kernel::rehearse_pairs::<$set, Self>(self, sets, scratch);
            }
            let mut values = vec![0.0; sets.len() * sets.len()];
            let mut out = Vec::from_iter(values.chunks_mut(sets.len()));
            $crate::gram::Batched::compare_all(self, sets, sets, scratch, &mut out)
        }

        fn gram_observed(
            &self,
            pairs: $crate::Pairs<'_, $set>,
            observer: &dyn $crate::Observer,
        ) -> $crate::error::Result<$crate::Gram>
        where
            $set: Sync,
        {
            Ok($crate::gram::Job::batched(self).grams(pairs, observer)?.swap_remove(0))
        }

        fn tiles(
            &self,
            pairs: $crate::Pairs<'_, $set>,
            store: &mut dyn $crate::TileStore,
            observer: &dyn $crate::Observer,
        ) -> $crate::error::Result<()>
        where
            $set: Sync,
        {
            $crate::gram::Job::batched(self).run("Gram matrix", &pairs, store, observer)
        }
    };
}
pub(crate) use batched_matrices;

/// Whether a tile with these sets down or across, of these `sizes`, is one for `kernel`.
pub(super) fn suits<P>(kernel: &dyn Batched<P>, sets: &[P], sizes: &[usize]) -> bool {
    sets.iter().all(|set| kernel.takes(set))
        && sizes.iter().sum::<usize>() <= kernel.small() * sizes.len()
}

struct Rectangle<'a> {
    rows: Range<usize>,
    columns: Range<usize>,
    out: Vec<&'a mut [f64]>,
}

/// Fills the rows `out` of a tile, whose first row is that of set `first`.
pub(super) fn fill<P: Sync>(
    kernel: &dyn Batched<P>,
    [rows, columns]: [&[P]; 2],
    first: usize,
    mut out: Vec<&mut [f64]>,
    observer: &dyn Observer,
) -> Result<()> {
    // Squares, as far as the tile allows, since gathering a side is the overhead.
    let area = (rows.len() * columns.len()).div_ceil(SHARES * rayon::current_num_threads());
    let step = |len: usize, most: usize| len.div_ceil(len.div_ceil(most));
    let width = step(columns.len(), area.div_ceil(rows.len()).max(area.isqrt()));
    let height = step(rows.len(), area.div_ceil(width));
    let mut rectangles = Vec::new();
    for (band, out) in out.chunks_mut(height).enumerate() {
        for start in (0..columns.len()).step_by(width) {
            let cut = out.iter_mut().filter_map(|row| row.split_off_mut(..width.min(row.len())));
            let out = Vec::from_iter(cut);
            let wanted = out.iter().map(|row| row.len()).max().unwrap_or(0);
            if wanted > 0 {
                let rows = band * height..band * height + out.len();
                rectangles.push(Rectangle { rows, columns: start..start + wanted, out });
            }
        }
    }
    drain(rectangles.into_iter(), |mut part, scratch| {
        kernel
            .compare_all(&rows[part.rows.clone()], &columns[part.columns], scratch, &mut part.out)
            .map_err(|cause| cause.in_set(first + part.rows.start))?;
        observer::advance(observer, part.out.iter().map(|row| row.len()).sum())
    })
}
