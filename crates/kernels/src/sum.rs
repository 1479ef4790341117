//! The context-free kernel 𝒦(S, T) = Σ_{x ∈ S} Σ_{y ∈ T} K⁰(x, y): Definition 1 of Sahbi,
//! Audibert and Keriven.

use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::builder::{Settings, buildable};
use crate::error::{Result, expect};
use crate::point::{Minor, Points};
use crate::{Base, FittedKernel, Float, Observer, PointSet, Scratch, SetKernel, simd};

/// The sum of a base kernel over all pairs of points: the paper's context-free kernel (CFK).
///
/// It defaults to the Gaussian base with β = 0.2 on `root` descriptors. A pair of sets takes
/// O(n · m · dim) time; with the linear base O(dim), and with a codebook O(words).
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Base, FittedKernel, SetKernel, Sum};
///
/// let set = |colours: Vec<f32>| Constellation::new(vec![Keypoint::new(0.0, 0.0); 2], colours, 2);
/// let sets = [set(vec![1.0, 0.0, 1.0, 0.0])?, set(vec![1.0, 0.0, 0.0, 1.0])?];
///
/// // On one-hot descriptors, the linear base counts the pairs of equal points.
/// let gram = Sum::builder().base(Base::Linear).build()?.fit(&sets)?.gram(&sets)?;
/// assert_eq!(gram.values(), [4.0, 2.0, 2.0, 2.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Builder::build`](crate::Builder::build) refuses an option out of its range. Fitting and
/// comparing refuse descriptors of different lengths, and those that the norm or the base kernel
/// cannot take, such as negative values under [`Base::Hi`].
#[derive(Debug, Clone)]
pub struct Sum(pub(crate) Settings);
buildable!(Sum, Settings::with_base(Base::Gaussian));

impl<S: PointSet> SetKernel<S> for Sum {
    type Fitted = FittedSum;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedSum> {
        Ok(FittedSum { minor: self.0.fit_minor(sets, observer)? })
    }
}

/// A fitted [`Sum`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedSum {
    minor: Minor,
}

impl FittedSum {
    /// K⁰ between the points of `a` (rows) and of `b` (columns).
    pub fn block<T: Float>(&self, a: &impl PointSet, b: &impl PointSet) -> Result<Block<T>> {
        self.minor.between(a.descriptors(), b.descriptors())
    }
}

#[derive(Debug)]
pub struct Summed {
    points: Points<f32>,
    /// Where the kernel is bilinear: vectors u and v with 𝒦(S, T) = ⟨u(S), v(T)⟩.
    factors: Option<[Vec<f64>; 2]>,
}

impl<S: PointSet> FittedKernel<S> for FittedSum {
    type Prepared = Summed;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<Summed> {
        let points = self.minor.prepare_fast(set.descriptors())?;
        let add_rows = |block: &Block<f32>, rows: &mut dyn Iterator<Item = usize>| {
            let mut total = vec![0.0; block.columns()];
            for i in rows {
                total.iter_mut().zip(block.row(i)).for_each(|(sum, &v)| *sum += f64::from(v));
            }
            total
        };
        let factors = match &points {
            Points::Words(words, tables) => {
                let mut counts = vec![0.0; tables.base.rows()];
                words.iter().for_each(|&word| counts[word as usize] += 1.0);
                Some([counts, add_rows(&tables.base, &mut words.iter().map(|&word| word as usize))])
            }
            Points::Vectors(vectors) if self.minor.base == Base::Linear => {
                let total = add_rows(&vectors.normalized.rows, &mut (0..points.len()));
                Some([total.clone(), total])
            }
            Points::Vectors(_) => None,
        };
        Ok(Summed { points, factors })
    }

    fn compare(&self, a: &Summed, b: &Summed, scratch: &mut Scratch) -> Result<f64> {
        if a.points.len() == 0 || b.points.len() == 0 {
            return Ok(0.0);
        }
        if let (Some([u, _]), Some([_, v])) = (&a.factors, &b.factors) {
            expect("values in a descriptor", v.len(), u.len())?;
            return Ok(u.iter().zip(v).map(|(u, v)| u * v).sum());
        }
        let block = &mut scratch.single.kernel;
        self.minor.base_block(&a.points, &b.points, block)?;
        Ok(simd::total(block, false))
    }

    fn footprint(&self, set: &S) -> usize {
        let factors =
            self.minor.codebook.as_ref().map_or(0, |codebook| 16 * codebook.words().len());
        self.minor.footprint(set.descriptors()) + factors
    }
}
