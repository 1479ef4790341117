//! The Gram matrices of several options at once.

use serde_json::json;
use setkern_kernels::{Error as Failure, Gram, Sweep, TileStore};

use super::Matrix;
use crate::error::{Error, Result};
use crate::items::{Kind, Operands, Points, Set, typed};
use crate::methods::Tiler;
use crate::{Corpus, Fit, Options, Run};

/// The most kernels in a batch; more would shrink the tiles.
const BATCH: usize = 32;

/// Whether two resolved options are exact kernels on the same partition of the same points.
fn share_partition(a: &Options, b: &Options) -> bool {
    let key = |options: &Options| {
        let exact = options.parts.is_empty()
            && !options.is_approximate()
            && !options.is_centred()
            && options.reads("sectors")
            && options.kind() == Kind::Points;
        let whitening = options.whitens().then_some((options.descriptor_norm, options.seed));
        exact.then_some((options.description().ok()?, options.partition().ok()?, whitening))
    };
    key(a).is_some_and(|own| Some(own) == key(b))
}

/// Whether two resolved options are one exact kernel, under whatever Gram norms need no fitting.
fn share_kernel(a: &Options, b: &Options) -> bool {
    let raw = |options: &Options| Options { gram_norm: None, ..options.essential() };
    a.parts.is_empty() && !a.is_embedded() && !a.is_centred() && !b.is_centred() && raw(a) == raw(b)
}

/// Whether two fits have the same unnormalised matrices.
pub(super) fn share_values(a: &Fit, b: &Fit) -> bool {
    share_kernel(a.options(), b.options()) && a.parts[0].stored() == b.parts[0].stored()
}

/// Groups the indices of resolved `options` into batches that [`grams`] computes together, each
/// small enough to hold when a matrix has `entries` entries.
pub fn batches(options: &[Options], entries: usize, run: Run<'_>) -> Vec<Vec<usize>> {
    let room =
        (run.available_memory() / 3 / (8 * entries as u64).max(1)).min(BATCH as u64) as usize;
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (index, candidate) in options.iter().enumerate() {
        let shares = |other| share_partition(other, candidate) || share_kernel(other, candidate);
        let takes = |batch: &[usize]| batch.len() < room && shares(&options[batch[0]]);
        match batches.iter_mut().find(|batch| takes(batch)) {
            Some(batch) => batch.push(index),
            None => batches.push(vec![index]),
        }
    }
    batches
}

/// The Gram matrix of each fit: square, or of `rows` against `columns`.
///
/// Context-dependent kernels that all have one partition of the same points share it and their
/// contexts, as a [`Sweep`] does. Kernels that differ only in their Gram norm share all the work.
pub fn grams(
    fits: &[Fit],
    rows: &Corpus,
    columns: Option<&Corpus>,
    run: Run<'_>,
) -> Result<Vec<Gram>> {
    let mut grams = Vec::new();
    let encoding = |fit: &Fit| json!(fit.parts[0].encoding);
    let share = |a: &Fit, b: &Fit| {
        share_partition(a.options(), b.options()) && encoding(a) == encoding(b)
            || share_values(a, b)
    };
    for batch in fits.chunk_by(share) {
        grams.extend(Matrix::of_items(rows, columns).grams(batch, run)?);
    }
    Ok(grams)
}

/// The kernels of fits that share a partition.
pub(super) fn sweep(fits: &[Fit]) -> Result<Sweep<'_>> {
    let mut sweep = Sweep::default();
    for fit in fits {
        sweep.push(
            fit.parts[0].kernel().ok_or(Error::options("a fit does not match its options"))?,
        )?;
    }
    Ok(sweep)
}

impl Tiler for Sweep<'_> {
    fn tiles(&self, of: Operands<'_>, to: &mut dyn TileStore, run: Run<'_>) -> Result<(), Failure> {
        of.with_pairs::<Points>(|pairs| self.tiles(pairs, to, run.monitor))
    }

    fn own_values(&self, sets: &[Set]) -> Result<Vec<f64>, Failure> {
        self.own_values(&typed::<Points>(sets)?)
    }
}
