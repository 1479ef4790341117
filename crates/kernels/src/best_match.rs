//! The mean best match, K_match(S, T) = ½ [K̂(S, T) + K̂(T, S)] with
//! K̂(S, T) = (1/|S|) Σ_{x ∈ S} max_{y ∈ T} K⁰(x, y).

use serde::{Deserialize, Serialize};

use crate::builder::{Settings, buildable};
use crate::error::Result;
use crate::point::{Minor, Points};
use crate::{Base, Block, FittedKernel, Float, Observer, PointSet, Scratch, SetKernel, simd};

/// Each point's best match in the other set, averaged over both directions; 0 with an empty set.
///
/// It is **not** positive semidefinite; see [`Repair`](crate::Repair). It defaults to the Gaussian
/// base with β = 0.2 on `root` descriptors.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Base, FittedKernel, Match, SetKernel};
///
/// let set = |colours: Vec<f32>| Constellation::new(vec![Keypoint::new(0.0, 0.0); 2], colours, 2);
/// let sets = [set(vec![1.0, 0.0, 1.0, 0.0])?, set(vec![1.0, 0.0, 0.0, 1.0])?];
/// let kernel = Match::builder().base(Base::Linear).build()?.fit(&sets)?;
///
/// // Both points of the first set find their equal, and one of the second's two.
/// assert_eq!(kernel.value(&sets[0], &sets[1])?, (1.0 + 0.5) / 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Builder::build`](crate::Builder::build) refuses an option out of its range. Fitting and
/// comparing refuse descriptors of different lengths, and those that the norm or the base kernel
/// cannot take, such as negative values under [`Base::Hi`].
///
/// # Cost
/// Sets of n and m points take O(n · m · dim) time.
#[derive(Debug, Clone)]
pub struct Match(Settings);
buildable!(Match, Settings::with_base(Base::Gaussian));

impl<S: PointSet> SetKernel<S> for Match {
    type Fitted = FittedMatch;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedMatch> {
        Ok(FittedMatch { minor: self.0.fit_minor(sets, observer)? })
    }
}

/// A fitted [`Match`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedMatch {
    minor: Minor,
}

impl FittedMatch {
    /// K⁰ between the points of `a` (rows) and of `b` (columns).
    pub fn block<T: Float>(&self, a: &impl PointSet, b: &impl PointSet) -> Result<Block<T>> {
        self.minor.between(a.descriptors(), b.descriptors())
    }
}

impl<S: PointSet> FittedKernel<S> for FittedMatch {
    type Prepared = Points<f32>;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<Points<f32>> {
        self.minor.prepare_fast(set.descriptors())
    }

    fn compare(&self, a: &Points<f32>, b: &Points<f32>, scratch: &mut Scratch) -> Result<f64> {
        if a.len() == 0 || b.len() == 0 {
            return Ok(0.0);
        }
        let block = &mut scratch.single.kernel;
        self.minor.base_block(a, b, block)?;
        let [forward, backward] = simd::best_matches(block);
        Ok(0.5 * (forward / a.len() as f64 + backward / b.len() as f64))
    }

    fn footprint(&self, set: &S) -> usize {
        self.minor.footprint(set.descriptors())
    }
}
