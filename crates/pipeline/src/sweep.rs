//! The Gram matrices of several options at once.

use setkern_kernels::{Gram, Pairs, Sweep};

use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::{Corpus, Fit, KernelKind, Options, Run, degeneracy, estimate};

/// The most kernels in a batch; more would shrink the tiles.
const BATCH: usize = 32;

/// Whether two resolved options are context-dependent kernels on the same partition of the same points.
fn share_partition(a: &Options, b: &Options) -> bool {
    let key = |options: &Options| {
        let exact = options.parts.is_empty()
            && !options.is_embedded()
            && matches!(options.kernel, Some(KernelKind::Cdk | KernelKind::CdkPaper));
        exact.then(|| options.description().ok().zip(options.partition().ok())).flatten()
    };
    key(a).is_some_and(|own| Some(own) == key(b))
}

/// Groups the indices of resolved `options` into batches that [`grams`] computes together, each
/// small enough to hold when a matrix has `entries` entries.
pub fn batches(options: &[Options], entries: usize) -> Vec<Vec<usize>> {
    let room = (estimate::available() / 3 / (8 * entries as u64).max(1)).min(BATCH as u64) as usize;
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (index, candidate) in options.iter().enumerate() {
        match batches
            .iter_mut()
            .find(|batch| batch.len() < room && share_partition(&options[batch[0]], candidate))
        {
            Some(batch) => batch.push(index),
            None => batches.push(vec![index]),
        }
    }
    batches
}

/// The Gram matrix of each fit: square, or of `rows` against `columns`.
///
/// Context-dependent kernels that all have one partition of the same points share it and their
/// contexts, as a [`Sweep`] does. With a checkpoint they are computed one by one instead, so that
/// each can be resumed.
pub fn grams(
    fits: &[Fit],
    rows: &Corpus,
    columns: Option<&Corpus>,
    run: Run<'_>,
) -> Result<Vec<Gram>> {
    if fits.len() < 2
        || run.checkpoint.is_some()
        || !fits.iter().all(|fit| share_partition(fits[0].options(), fit.options()))
    {
        let alone = |fit: &Fit| {
            columns
                .map_or_else(|| fit.gram(rows, run), |columns| fit.gram_against(rows, columns, run))
        };
        return fits.iter().map(alone).collect();
    }
    let mut sweep = Sweep::default();
    for fit in fits {
        let [Fitted::Cdk(kernel)] = fit.kernels() else {
            return Err(Error::Mismatch("a fit does not match its options".into()));
        };
        sweep.push(kernel)?;
    }
    let others = columns.unwrap_or(rows);
    estimate::check_memory(rows.len() * fits.len(), others.len())?;
    let (row_sets, column_sets) = (fits[0].sets(0, rows, run)?, fits[0].sets(0, others, run)?);
    let pairs = match columns {
        Some(_) => Pairs::between(row_sets.points()?, column_sets.points()?),
        None => Pairs::within(row_sets.points()?),
    };
    let raw = sweep
        .grams(pairs, run.monitor)
        .map_err(|error| Error::named(error, rows.items().names(), others.items().names()))?;
    let finish = |(gram, fit): (Gram, &Fit)| {
        degeneracy::warn_of_underflow(fit.options(), &row_sets, &gram, run);
        let gram = gram.with_norm(fit.options().gram_norm.unwrap_or_default());
        if columns.is_none() {
            degeneracy::warn_if_degenerate(&gram, run);
        }
        gram
    };
    Ok(raw.into_iter().zip(fits).map(finish).collect())
}
