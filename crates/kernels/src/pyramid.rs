//! Grauman and Darrell's pyramid match, with vocabulary-guided bins.
//!
//! With I_l the histogram intersection at level l, from the root (l = 0) to the finest (l = L),
//! K = Σ_l w_l (I_l − I_{l+1}) = Σ_l (w_l − w_{l−1}) I_l. The weights w_l = 2^(l − L) fall toward
//! the root, so every coefficient is positive and the kernel is positive semidefinite.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, within};
use crate::sampling::{Sample, seeded};
use crate::{
    DescriptorNorm, FittedKernel, Observer, PointSet, Scratch, SetKernel, kmeans, observer, simd,
};

const SAMPLE: usize = 100_000;
const ROUNDS: usize = 10;

/// The pyramid match: points count as matched in the finest bin they share, with a weight that
/// halves at each coarser level.
///
/// The bins come from hierarchical k-means++, since uniform ones fail in many dimensions. The
/// default is 4 levels of 8 branches on `root` descriptors. A pair takes O((n + m) · depth) time.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{FittedKernel, Pyramid, SetKernel};
///
/// let set = |colours: Vec<f32>| Constellation::new(vec![Keypoint::new(0.0, 0.0); 2], colours, 2);
/// let sets = [set(vec![1.0, 0.0, 1.0, 0.0])?, set(vec![1.0, 0.0, 0.0, 1.0])?];
/// let kernel = Pyramid::new(2, 1)?.fit(&sets)?;
///
/// // One pair of points shares a finest bin, and the other only the root.
/// assert_eq!(kernel.value(&sets[0], &sets[1])?, 1.0 + 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses a branching outside 2 to 1,024, a depth above 20, fitted sets without any point,
/// descriptors of different lengths, and those that the norm cannot take.
#[derive(Debug, Clone)]
pub struct Pyramid {
    branching: usize,
    depth: usize,
    norm: DescriptorNorm,
    seed: u64,
}

impl Default for Pyramid {
    fn default() -> Self {
        Self { branching: 8, depth: 4, norm: DescriptorNorm::Root, seed: 0 }
    }
}

impl Pyramid {
    /// A tree with `depth` levels below the root, each bin split into `branching`.
    pub fn new(branching: usize, depth: usize) -> Result<Self> {
        within("branching", branching as f64, 2.0, 1024.0)?;
        within("depth", depth as f64, 0.0, 20.0)?;
        Ok(Self { branching, depth, ..Self::default() })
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

/// A fitted [`Pyramid`]: the vocabulary tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedPyramid {
    norm: DescriptorNorm,
    depth: usize,
    dim: usize,
    /// In breadth-first order; the children of bin b are bins `children[b]..children[b + 1]`.
    children: Vec<usize>,
    /// A row for each bin. The root's is not used.
    centres: Vec<f32>,
}

impl<S: PointSet> SetKernel<S> for Pyramid {
    type Fitted = FittedPyramid;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedPyramid> {
        let rng = &mut seeded(self.seed);
        let Sample { dim, normalized, .. } = Sample::draw(sets, SAMPLE, self.norm, rng)?;
        let mut children = vec![1];
        let mut centres = vec![0.0; dim];
        let mut level = vec![normalized];
        observer.start("vocabulary tree", self.depth as u64);
        for _ in 0..self.depth {
            for points in std::mem::take(&mut level) {
                let clusters = kmeans::cluster(&points, dim, self.branching, ROUNDS, rng, &())?;
                let mut parts = vec![Vec::new(); self.branching];
                for (point, &cluster) in points.chunks_exact(dim).zip(&clusters) {
                    parts[cluster as usize].extend(point);
                }
                parts.retain(|part| !part.is_empty());
                if parts.len() > 1 {
                    centres.extend(kmeans::means(&points, dim, &clusters));
                    level.extend(parts);
                }
                children.push(centres.len() / dim);
            }
            observer::advance(observer, 1)?;
        }
        children.resize(centres.len() / dim + 1, centres.len() / dim);
        Ok(FittedPyramid { norm: self.norm, depth: self.depth, dim, children, centres })
    }
}

impl FittedPyramid {
    /// Adds the bins that hold `point` to `visits`, each with its coefficient. A bin that was not
    /// split stands for itself at all finer levels.
    fn descend(&self, point: &[f32], visits: &mut Vec<(usize, f64)>) -> Option<()> {
        let (mut bin, mut weight_above) = (0, 0.0);
        for level in 0..=self.depth.min(64) {
            let children = *self.children.get(bin)?..*self.children.get(bin + 1)?;
            let weight =
                if children.is_empty() { 1.0 } else { 0.5f64.powi((self.depth - level) as i32) };
            visits.push((bin, weight - weight_above));
            let centres = self
                .centres
                .get(children.start.checked_mul(self.dim)?..children.end.checked_mul(self.dim)?)?;
            let gaps = centres
                .chunks_exact(self.dim.max(1))
                .map(|centre| simd::squared_distance(point, centre));
            let Some(nearest) = children.zip(gaps).min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return Some(());
            };
            (bin, weight_above) = (nearest.0, weight);
        }
        None
    }
}

impl<S: PointSet> FittedKernel<S> for FittedPyramid {
    /// The occupied bins in order, with their weighted counts.
    type Prepared = Vec<(usize, f64)>;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<Self::Prepared> {
        set.descriptors().expect_dim(self.dim)?;
        let points = self.norm.block::<f32>(set.descriptors())?;
        let mut visits = Vec::new();
        for point in 0..points.rows() {
            self.descend(points.row(point), &mut visits)
                .ok_or(Error::Unsupported("the vocabulary tree is damaged"))?;
        }
        visits.sort_unstable_by_key(|visit| visit.0);
        Ok(visits
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same[0].1 * same.len() as f64))
            .collect())
    }

    fn compare(&self, a: &Self::Prepared, b: &Self::Prepared, _: &mut Scratch) -> Result<f64> {
        let (mut i, mut j, mut total) = (0, 0, 0.0);
        while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
            total += f64::from(x.0 == y.0) * x.1.min(y.1);
            i += usize::from(x.0 <= y.0);
            j += usize::from(y.0 <= x.0);
        }
        Ok(total)
    }

    fn footprint(&self, set: &S) -> usize {
        16 * (self.depth + 1) * set.descriptors().len()
    }
}
