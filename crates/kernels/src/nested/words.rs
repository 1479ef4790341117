//! Nested histograms of visual words over an image grid.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};
use setkern_geometry::Constellation;

use super::{Grid, Histograms, Nested, NodeHistograms, Psi};
use crate::error::{Result, within};
use crate::{Codebook, DescriptorNorm, FittedKernel, Observer, PointSet, Scratch, SetKernel};

/// [`Nested`] on constellations: each point counts for its descriptor's word in its grid cell.
///
/// The grid covers the [image](Constellation::image_size), or the points' bounding box where that
/// is unknown. Fitting finds the [`Codebook`].
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{FittedKernel, Grid, NestedWords, Psi, SetKernel};
///
/// // The same two words in opposite corners, and swapped.
/// let corners = vec![Keypoint::new(1.0, 1.0), Keypoint::new(8.0, 8.0)];
/// let set = |words: [f32; 4]| Constellation::new(corners.clone(), words.into(), 2);
/// let sets = [set([1.0, 0.0, 0.0, 1.0])?, set([0.0, 1.0, 1.0, 0.0])?];
/// let value = |epsilon: f64| {
///     let kernel = NestedWords::new(Grid::new(4, 1)?, epsilon, Psi::Tv, 1.0, 2)?;
///     kernel.fit(&sets)?.value(&sets[0], &sets[1])
/// };
///
/// // Only a kernel that splits the picture sees the difference.
/// assert!(value(0.0)? > 0.999 && value(1.0)? < 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses what [`Nested`] and [`Codebook`] do.
///
/// # Cost
/// A point takes O(words · dim) time to find its word, and a pair then costs as under [`Nested`].
#[derive(Debug, Clone)]
pub struct NestedWords {
    nested: Nested,
    words: usize,
    norm: DescriptorNorm,
    seed: u64,
}

impl NestedWords {
    /// The kernel on `grid` with one ε, over a codebook of `words` words.
    pub fn new(grid: Grid, epsilon: f64, psi: Psi, lambda: f64, words: usize) -> Result<Self> {
        within("codebook", words as f64, 1.0, 65_536.0)?;
        Ok(Self {
            nested: Nested::new(grid.tree(epsilon)?, psi, lambda)?,
            words,
            norm: DescriptorNorm::Root,
            seed: 0,
        })
    }

    /// Chooses how descriptors are normalised.
    #[must_use]
    pub fn with_descriptor_norm(self, norm: DescriptorNorm) -> Self {
        Self { norm, ..self }
    }

    /// Seeds the k-means.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// A fitted [`NestedWords`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedNestedWords {
    nested: Nested,
    codebook: Codebook,
}

impl<S: Borrow<Constellation> + Sync> SetKernel<S> for NestedWords {
    type Fitted = FittedNestedWords;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedNestedWords> {
        let sets: Vec<&Constellation> = sets.iter().map(S::borrow).collect();
        let codebook = Codebook::fit(&sets, self.words, self.norm, self.seed, observer)?;
        Ok(FittedNestedWords { nested: self.nested.clone(), codebook })
    }
}

impl FittedNestedWords {
    /// The kernel that gives the same values on the sets' [`histograms`](Self::histograms).
    #[doc(hidden)]
    pub fn on_histograms(&self) -> &Nested {
        &self.nested
    }

    /// The word counts of `set` in the finest cells.
    pub fn histograms(&self, set: &Constellation) -> Result<Histograms> {
        let side = self.nested.tree.labels().isqrt();
        let [low, _, high, _] = set.corners();
        let index = |value: f64, axis: usize| {
            (((value - low[axis]) / (high[axis] - low[axis]) * side as f64) as usize).min(side - 1)
        };
        let cells = set.keypoints().iter().map(|at| index(at.y, 1) * side + index(at.x, 0));
        let words = self.codebook.assign(PointSet::descriptors(set))?;
        Histograms::new(cells.zip(words).map(|(cell, word)| (cell, word as usize, 1.0)))
    }
}

impl<S: Borrow<Constellation>> FittedKernel<S> for FittedNestedWords {
    type Prepared = NodeHistograms;

    fn prepare(&self, set: &S, scratch: &mut Scratch) -> Result<NodeHistograms> {
        self.nested.prepare(&self.histograms(set.borrow())?, scratch)
    }

    fn compare(
        &self,
        a: &NodeHistograms,
        b: &NodeHistograms,
        scratch: &mut Scratch,
    ) -> Result<f64> {
        FittedKernel::<Histograms>::compare(&self.nested, a, b, scratch)
    }

    fn footprint(&self, set: &S) -> usize {
        48 * set.borrow().len() + 16 * self.nested.tree.nodes()
    }
}
