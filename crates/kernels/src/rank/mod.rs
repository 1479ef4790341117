//! Points compared through their leading principal directions.
//!
//! Each point is [lifted](crate::lift) to a vector z on which the kernel is exp(−‖z − z′‖²). Take z
//! from its mean and split it into r, along N principal directions, and a remainder e. Leaving out
//! only ⟨e, e′⟩ gives
//!
//! k(x, y) = exp(−‖r − r′‖² − ‖e‖² − ‖e′‖²),
//!
//! a Gaussian times a weight for each point, and so positive semidefinite however r is rounded.
//!
//! Between different sets the terms left out mostly cancel. Within a set they do not, since ⟨e, e⟩
//! is among them, so a set with itself gets its exact value instead. That adds the sum of
//! k(x, y) (exp(2⟨e, e′⟩) − 1), which is not negative by Schur's product theorem. Rounding r can
//! make it so when e is tiny; the approximate value then stays. Equal sets get that value with each
//! other too, so a matrix gains only non-negative multiples of blocks of ones, and an entry does
//! not depend on where in a matrix it stands.

mod fingerprint;
mod own;
mod reduction;
mod short_set;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use reduction::Reduction;
pub use short_set::ShortSet;

use crate::error::{Error, Result, expect};
use crate::lift::{Lift, Method};
use crate::point_set::shared_dim;
use crate::sampling::{Drawn, seeded};
use crate::simd::bytes::{self, Packed};
use crate::{Cdk, FittedKernel, Memory, Observer, PointSet, Scratch, SetKernel, Sum};

/// An approximation of [`Cdk`] or the Gaussian [`Sum`] that keeps N bytes of each point, fitted
/// without labels.
///
/// Its matrices are positive semidefinite. A set has its exact value with itself, and with any set
/// of the same descriptors and neighbours in whatever order. A set that is only nearly the same
/// gets too small a value, as the directions that were dropped no longer count in its favour.
///
/// A pair of sets takes O(n · m · N) time, in 8-bit arithmetic. Each set costs about as much as a
/// few exact pairs, once; fitting costs about as much as that for 128 sets, however many there are.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Cdk, FittedKernel, Rank, SetKernel};
///
/// let spiral = |turn: f32| {
///     let angles = (0..30).map(|i| turn * i as f32);
///     let points = angles.clone().map(|a| Keypoint::new((a * a.cos()).into(), (a * a.sin()).into()));
///     let descriptors = angles.flat_map(|a| [2.0 + a.cos(), 2.0 + a.sin(), 1.0]);
///     Constellation::new(points.collect(), descriptors.collect(), 3)
/// };
/// let sets = [spiral(0.3)?, spiral(0.4)?, spiral(0.7)?];
///
/// let cdk = Cdk::default();
/// let exact = cdk.fit(&sets)?.gram(&sets)?.normalized();
/// let gram = Rank::for_cdk(&cdk, 64)?.fit(&sets)?.gram(&sets)?.normalized();
/// assert!((gram[(0, 1)] / exact[(0, 1)] - 1.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`for_cdk`](Self::for_cdk) and [`FittedRank::shorten`] list its errors.
#[derive(Debug, Clone)]
pub struct Rank {
    lift: Lift,
    rank: usize,
    seed: u64,
}

impl Rank {
    /// Approximates `kernel` through `rank` directions.
    ///
    /// # Errors
    /// Unless `rank` is from 1 to 1,024, and `kernel` has a linear K⁰, one iteration, the squared
    /// distance, no codebook, and the default [`ContextNorm`](crate::ContextNorm) and
    /// [`Levels`](crate::Levels).
    pub fn for_cdk(kernel: &Cdk, rank: usize) -> Result<Self> {
        Self::new(Lift::of_cdk(&kernel.0, Method::Rank)?, rank, kernel.0.seed)
    }

    /// Approximates `kernel` through `rank` directions.
    ///
    /// # Errors
    /// Unless `rank` is from 1 to 1,024, and `kernel` has the Gaussian base, the squared distance
    /// and no codebook.
    pub fn for_sum(kernel: &Sum, rank: usize) -> Result<Self> {
        Self::new(Lift::of_sum(&kernel.0, Method::Rank)?, rank, kernel.0.seed)
    }

    fn new(lift: Lift, rank: usize, seed: u64) -> Result<Self> {
        Reduction::check_rank(rank)?;
        Ok(Self { lift, rank, seed })
    }

    /// The most sets that fitting looks at. A caller that streams its sets need only supply a
    /// random sample of this size.
    pub fn sample_size(&self) -> usize {
        Reduction::sample_size(self.rank)
    }

    /// What fitting and shortening allocate, for descriptors of `dim` values, `cells` cells and up
    /// to `largest` points in a set. The sets' adjacency comes on top. Comparing allocates nothing.
    #[doc(hidden)]
    pub fn memory(&self, dim: usize, cells: usize, largest: usize) -> Memory {
        let sampled = self.sample_size().saturating_mul(largest);
        let [fit, per_point] = Reduction::memory(&self.lift, self.rank, dim, cells, sampled);
        let largest = largest as f64;
        // Two blocks for the set with itself, and two copies of its descriptors.
        let own = 8.0 * (largest + 16.0) * (largest + dim as f64);
        Memory {
            fit: fit as u64,
            per_thread: (own + per_point * largest) as u64,
            per_point: Packed::bytes_per_point(self.rank.next_multiple_of(4)) as u64,
        }
    }
}

impl<S: PointSet> SetKernel<S> for Rank {
    type Fitted = FittedRank;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedRank> {
        let lift = self.lift.clone();
        if sets.iter().all(|set| set.descriptors().is_empty()) {
            return Ok(FittedRank { lift, dim: 0, reduction: None });
        }
        let dim = shared_dim(sets)?;
        let rng = &mut seeded(self.seed);
        let drawn = Drawn::new(&self.lift, sets, self.sample_size(), self.seed, rng)?;
        observer.start("principal directions", Reduction::STAGES);
        let reduction = Reduction::fit(&drawn, dim, self.rank, rng, observer)?;
        Ok(FittedRank { lift, dim, reduction: Some(reduction) })
    }
}

/// A fitted [`Rank`]. It compares point sets, or [`ShortSet`]s made of them, with the same bits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedRank {
    lift: Lift,
    dim: usize,
    /// Absent if there were no points to fit to.
    reduction: Option<Reduction>,
}

impl FittedRank {
    /// All that comparing needs of `set`. It depends on no other set, and runs on one thread.
    ///
    /// # Errors
    /// If the set has points, but not the fitted sets' length of descriptor or number of cells; or
    /// if the fitted sets had no points.
    pub fn shorten(&self, set: &impl PointSet) -> Result<ShortSet> {
        if set.descriptors().is_empty() {
            return Ok(ShortSet { points: Packed::new(&[], 4, &[]), own: 0.0, fingerprint: 0 });
        }
        let reduction = self.reduction()?;
        set.descriptors().expect_dim(self.dim)?;
        let ingredients = self.lift.ingredients(set)?;
        let (exact, squares) = own::own_value(&self.lift, &ingredients)?;
        let (vectors, squares) = reduction.reduce(&self.lift, &ingredients, squares)?;
        let points = reduction.round(&vectors, &squares);
        let own = exact.max(bytes::total(&points, &points, reduction.unit()));
        let fingerprint = fingerprint::fingerprint(&ingredients, self.lift.alpha() > 0.0);
        Ok(ShortSet { points, own, fingerprint })
    }

    /// Each point of `a`'s share of the kernel's value with `b`. The shares add up to that value.
    ///
    /// # Errors
    /// If the sets were shortened by another fit.
    pub fn by_point(&self, a: &ShortSet, b: &ShortSet) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; a.len()];
        if !a.is_empty() && !b.is_empty() {
            bytes::add_by_column(&b.points, &a.points, self.unit([a, b])?, &mut sums);
        }
        let mut shares = Vec::from_iter(sums.into_iter().map(f64::from));
        if a.fingerprint == b.fingerprint {
            // What the exact value adds lies mostly in each point's term with itself.
            let missing = (a.own.min(b.own) - shares.iter().sum::<f64>()) / a.len() as f64;
            shares.iter_mut().for_each(|share| *share += missing);
        }
        Ok(shares)
    }

    /// The step of the exponent, if these sets are of this fit.
    fn unit(&self, sets: [&ShortSet; 2]) -> Result<f64> {
        let reduction = self.reduction()?;
        reduction.check()?;
        for set in sets {
            expect("values in a short vector", reduction.width(), set.points.width())?;
        }
        Ok(reduction.unit())
    }

    fn reduction(&self) -> Result<&Reduction> {
        let missing = Error::Unsupported("rank was fitted to sets without points");
        self.reduction.as_ref().ok_or(missing)
    }

    fn between(&self, a: &ShortSet, b: &ShortSet) -> Result<f64> {
        if a.is_empty() || b.is_empty() {
            return Ok(0.0);
        }
        let unit = self.unit([a, b])?;
        if a.fingerprint == b.fingerprint {
            return Ok(a.own.min(b.own));
        }
        // The way round that wastes less on padding, which also makes the bits symmetric.
        let cost = |a: &ShortSet, b: &ShortSet| (bytes::work(&a.points, &b.points), a.fingerprint);
        let (rows, columns) = if cost(a, b) < cost(b, a) { (a, b) } else { (b, a) };
        Ok(bytes::total(&rows.points, &columns.points, unit))
    }
}

/// A matrix of many sets prepares each several times, so shorten those beforehand.
impl<S: PointSet> FittedKernel<S> for FittedRank {
    type Prepared = ShortSet;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<ShortSet> {
        self.shorten(set)
    }

    fn compare(&self, a: &ShortSet, b: &ShortSet, _: &mut Scratch) -> Result<f64> {
        self.between(a, b)
    }

    fn footprint(&self, set: &S) -> usize {
        let width = self.reduction.as_ref().map_or(0, Reduction::width);
        (set.descriptors().len() + 8) * Packed::bytes_per_point(width.min(Packed::MAX_WIDTH))
    }
}

impl FittedKernel<Arc<ShortSet>> for FittedRank {
    type Prepared = Arc<ShortSet>;

    fn prepare(&self, set: &Arc<ShortSet>, _: &mut Scratch) -> Result<Arc<ShortSet>> {
        Ok(Arc::clone(set))
    }

    fn compare(&self, a: &Arc<ShortSet>, b: &Arc<ShortSet>, _: &mut Scratch) -> Result<f64> {
        self.between(a, b)
    }

    fn footprint(&self, set: &Arc<ShortSet>) -> usize {
        set.bytes()
    }
}
