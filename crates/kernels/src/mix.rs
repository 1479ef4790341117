//! Kernels made of other kernels. Each keeps positive semidefiniteness.

use serde::{Deserialize, Serialize};

use crate::error::{Result, within};
use crate::gram::cosine;
use crate::{FittedKernel, Observer, Scratch, SetKernel};

/// A weighted sum or the product of two kernels on the same sets. Mixes nest.
///
/// To mix kernels on different descriptors of the same objects, combine their Gram matrices with
/// [`Gram::plus`](crate::Gram::plus) or [`Gram::times`](crate::Gram::times).
///
/// ```
/// use setkern_geometry::LabelledGraph;
/// use setkern_kernels::{FittedKernel, Mix, Wl, WlOa};
///
/// let path = LabelledGraph::new(4, vec![[0, 1], [1, 2], [2, 3]])?;
/// let star = LabelledGraph::new(4, vec![[0, 1], [0, 2], [0, 3]])?;
///
/// // Alone, the two kernels give 22 and 6.
/// assert_eq!(Mix::sum(0.5, Wl::new(1)?, 2.0, WlOa::new(1)?)?.value(&path, &star)?, 11.0 + 12.0);
/// assert_eq!(Mix::product(Wl::new(1)?, WlOa::new(1)?).value(&path, &star)?, 22.0 * 6.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses a weight outside 0 to 10¹², and whatever either kernel refuses.
///
/// # Cost
/// That of both kernels together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mix<A, B> {
    first: A,
    second: B,
    /// The weights of a sum; none for a product.
    weights: Option<[f64; 2]>,
}

impl<A, B> Mix<A, B> {
    /// `a` · `first` + `b` · `second`, with non-negative weights.
    pub fn sum(a: f64, first: A, b: f64, second: B) -> Result<Self> {
        within("weight", a, 0.0, 1e12)?;
        within("weight", b, 0.0, 1e12)?;
        Ok(Self { first, second, weights: Some([a, b]) })
    }

    /// `first` · `second`.
    pub fn product(first: A, second: B) -> Self {
        Self { first, second, weights: None }
    }
}

impl<S, A: SetKernel<S>, B: SetKernel<S>> SetKernel<S> for Mix<A, B> {
    type Fitted = Mix<A::Fitted, B::Fitted>;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<Self::Fitted> {
        let (first, second) =
            (self.first.fit_observed(sets, observer)?, self.second.fit_observed(sets, observer)?);
        Ok(Mix { first, second, weights: self.weights })
    }
}

impl<S, A: FittedKernel<S>, B: FittedKernel<S>> FittedKernel<S> for Mix<A, B> {
    type Prepared = (A::Prepared, B::Prepared);

    fn prepare(&self, set: &S, scratch: &mut Scratch) -> Result<Self::Prepared> {
        Ok((self.first.prepare(set, scratch)?, self.second.prepare(set, scratch)?))
    }

    fn compare(
        &self,
        a: &Self::Prepared,
        b: &Self::Prepared,
        scratch: &mut Scratch,
    ) -> Result<f64> {
        let (x, y) =
            (self.first.compare(&a.0, &b.0, scratch)?, self.second.compare(&a.1, &b.1, scratch)?);
        Ok(self.weights.map_or(x * y, |[a, b]| a * x + b * y))
    }

    fn footprint(&self, set: &S) -> usize {
        self.first.footprint(set) + self.second.footprint(set)
    }
}

/// A kernel under [`GramNorm::Cosine`](crate::GramNorm::Cosine), which puts the parts of a [`Mix`]
/// on one scale.
///
/// ```
/// use setkern_geometry::LabelledGraph;
/// use setkern_kernels::{FittedKernel, Normalized, Wl};
///
/// let path = LabelledGraph::new(3, vec![[0, 1], [1, 2]])?;
/// let two_paths = LabelledGraph::new(6, vec![[0, 1], [1, 2], [3, 4], [4, 5]])?;
/// assert!((Normalized(Wl::new(2)?).value(&path, &two_paths)? - 1.0).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It refuses what the kernel does, and also compares each set with itself, once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Normalized<K>(pub K);

impl<S, K: SetKernel<S>> SetKernel<S> for Normalized<K> {
    type Fitted = Normalized<K::Fitted>;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<Self::Fitted> {
        self.0.fit_observed(sets, observer).map(Normalized)
    }
}

impl<S, K: FittedKernel<S>> FittedKernel<S> for Normalized<K> {
    /// With the set's own value.
    type Prepared = (K::Prepared, f64);

    fn prepare(&self, set: &S, scratch: &mut Scratch) -> Result<Self::Prepared> {
        let prepared = self.0.prepare(set, scratch)?;
        let own = self.0.compare(&prepared, &prepared, scratch)?;
        Ok((prepared, own))
    }

    fn compare(
        &self,
        a: &Self::Prepared,
        b: &Self::Prepared,
        scratch: &mut Scratch,
    ) -> Result<f64> {
        Ok(cosine(self.0.compare(&a.0, &b.0, scratch)?, a.1, b.1))
    }

    fn footprint(&self, set: &S) -> usize {
        self.0.footprint(set)
    }
}
