//! The fit-then-compare interface.

use crate::cdk::Buffers;
use crate::error::{Error, Result};
use crate::gram::Job;
use crate::{Gram, Observer, Pairs, TileStore};

/// A kernel between sets of type `S`, with its options checked but not yet fitted.
pub trait SetKernel<S> {
    /// What fitting gives.
    type Fitted: FittedKernel<S>;

    /// Learns whatever the kernel needs from unlabelled sets, reporting progress.
    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<Self::Fitted>;

    /// Learns whatever the kernel needs from unlabelled sets.
    fn fit(&self, sets: &[S]) -> Result<Self::Fitted> {
        self.fit_observed(sets, &())
    }
}

/// Buffers that one thread reuses from pair to pair. A user's own kernel may ignore them.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) single: Buffers<f32>,
    pub(crate) double: Buffers<f64>,
    /// All zero between calls.
    pub(crate) bins: Vec<f64>,
    pub(crate) nodes: Vec<f64>,
}

/// A kernel that is ready to compare any two sets.
///
/// Implement [`prepare`](Self::prepare) and [`compare`](Self::compare); the parallel, tiled Gram
/// matrices come with them.
///
/// ```
/// use setkern_kernels::{Error, FittedKernel, Scratch};
///
/// /// The number of letters that two words have in common.
/// struct SharedLetters;
///
/// impl FittedKernel<&str> for SharedLetters {
///     type Prepared = u32;
///
///     fn prepare(&self, word: &&str, _: &mut Scratch) -> Result<u32, Error> {
///         Ok(word.bytes().fold(0, |letters, byte| letters | 1 << (byte % 32)))
///     }
///
///     fn compare(&self, a: &u32, b: &u32, _: &mut Scratch) -> Result<f64, Error> {
///         Ok((a & b).count_ones().into())
///     }
/// }
///
/// assert_eq!(SharedLetters.gram(&["set", "kernel"])?.values(), [3.0, 1.0, 1.0, 5.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// A matrix passes on the errors of those two methods, and refuses a value that is not finite.
///
/// # Cost
/// The square matrix of n sets takes about n²/2 comparisons.
pub trait FittedKernel<S>: Sync {
    /// What is worth computing once per set.
    type Prepared: Send + Sync;

    /// Does the work that depends on one set alone.
    fn prepare(&self, set: &S, scratch: &mut Scratch) -> Result<Self::Prepared>;

    /// The kernel's value, unnormalised.
    fn compare(&self, a: &Self::Prepared, b: &Self::Prepared, scratch: &mut Scratch)
    -> Result<f64>;

    /// About how many bytes `set` takes once prepared. It sizes the tiles of a Gram matrix.
    fn footprint(&self, _set: &S) -> usize {
        1 << 16
    }

    /// Compares all pairs of `sets` as a Gram matrix would, so that they can be timed.
    #[doc(hidden)]
    fn rehearse(&self, sets: &[Self::Prepared], scratch: &mut Scratch) -> Result<()> {
        rehearse_pairs(self, sets, scratch)
    }

    /// The value for one pair of sets.
    fn value(&self, a: &S, b: &S) -> Result<f64> {
        let scratch = &mut Scratch::default();
        let (a, b) = (self.prepare(a, scratch)?, self.prepare(b, scratch)?);
        let value = self.compare(&a, &b, scratch)?;
        if value.is_finite() { Ok(value) } else { Err(Error::Overflow { row: 0, column: 1 }) }
    }

    /// The square, exactly symmetric Gram matrix of `sets`.
    fn gram(&self, sets: &[S]) -> Result<Gram>
    where
        S: Sync,
    {
        self.gram_observed(Pairs::within(sets), &())
    }

    /// The rectangular Gram matrix of `rows` against `columns`.
    fn gram_against(&self, rows: &[S], columns: &[S]) -> Result<Gram>
    where
        S: Sync,
    {
        self.gram_observed(Pairs::between(rows, columns), &())
    }

    /// The Gram matrix of `pairs`, reporting progress.
    fn gram_observed(&self, pairs: Pairs<'_, S>, observer: &dyn Observer) -> Result<Gram>
    where
        S: Sync,
    {
        Ok(Job::of(self).grams(pairs, observer)?.swap_remove(0))
    }

    /// Each set's value with itself.
    fn own_values(&self, sets: &[S]) -> Result<Vec<f64>>
    where
        S: Sync,
    {
        Job::of(self).own_values(sets)
    }

    /// Hands the values of `pairs` to `store` tile by tile, without holding the matrix.
    fn tiles(
        &self,
        pairs: Pairs<'_, S>,
        store: &mut dyn TileStore,
        observer: &dyn Observer,
    ) -> Result<()>
    where
        S: Sync,
    {
        Job::of(self).run("Gram matrix", &pairs, store, observer)
    }
}

pub(crate) fn rehearse_pairs<S, K: FittedKernel<S> + ?Sized>(
    kernel: &K,
    sets: &[K::Prepared],
    scratch: &mut Scratch,
) -> Result<()> {
    let mut pairs = sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b)));
    pairs.try_for_each(|(a, b)| kernel.compare(a, b, scratch).map(drop))
}
