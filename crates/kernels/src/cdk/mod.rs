//! The context-dependent kernels: equation 6 of Sahbi, Audibert and Keriven.
//!
//! With the context C(K) = Σ_c P_c K P_c′ + P_c′ K P_c, both apply one update to K⁰ and sum the
//! result over the points of two sets. They differ in how they keep K bounded: see [`Cdk`] and
//! [`CdkPaper`].
//!
//! P is block diagonal, so the block of two sets evolves alone, given each point's own C(x, x)
//! or one scalar per iteration. The point-by-point matrix is never held.

mod compare;
mod diagnostics;
mod diffusion;
mod local_fit;
mod normalisers;
mod packed;
mod pair;
mod sweep;
mod variants;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setkern_geometry::Partition;
use setkern_sparse::{Block, Plan};

pub use diagnostics::Diagnostics;
pub use normalisers::{Normalising, Tally};
pub use pair::Buffers;
use pair::{Lengths, Pair, Side, Step};
pub use sweep::Sweep;
pub use variants::{ContextNorm, Levels};

use crate::builder::{Contextual, Settings, buildable};
use crate::error::{Error, Result, expect};
use crate::point::{Minor, Points};
use crate::simd::{self, Float, Update};
use crate::{Base, Builder, DescriptorNorm, Observer, PointSet, SetKernel};

/// The gain of an update stops here, so that it is finite in `f32`.
const LARGEST_GAIN: f64 = 1e38;

/// The context-dependent kernel with each point's context brought to unit length:
///
/// K ← exp(−D/β − (α/β)(1 − Ĉ)), Ĉ(x, y) = C(x, y) / √(C(x, x) C(y, y)).
///
/// Where C(x, x) = 0, Ĉ(x, y) is 1 if C(y, y) = 0 too, and else 0. The kernel is positive definite
/// by the paper's own argument, lies in (0, 1] between points, and a pair's value depends on no
/// third set. It is **not** the minimiser of the paper's equation 3, and Proposition 1 does not
/// cover it; [`CdkPaper`] is that kernel.
///
/// Defaults: linear K⁰, α = 0.6, β = 0.2, one iteration, `root` descriptors, squared distance and
/// [`Partition::default`]. Fitting does nothing unless a tolerance, a codebook or
/// [`ContextNorm::Mean`] is set. With most points in each other's reach, a pair of n-point sets
/// takes O(n³) time an iteration. [`ContextNorm`] and [`Levels`] describe two variants, and
/// [`Cdk::for_graphs`] starts from the options that suit graphs.
///
/// ```
/// use setkern_kernels::{AdjacencyStack, Cdk, ContextNorm, FittedKernel, Graph, SetKernel};
///
/// // Four equal nodes, as a path and as a star.
/// let graph = |edges: [(usize, usize); 3]| {
///     let both_ways = edges.into_iter().flat_map(|(a, b)| [(0, a, b), (0, b, a)]);
///     Graph::new(AdjacencyStack::from_edges(4, 1, both_ways)?, vec![1.0; 4], 1)
/// };
/// let sets = [graph([(0, 1), (1, 2), (2, 3)])?, graph([(0, 1), (0, 2), (0, 3)])?];
/// let point = Cdk::default().fit(&sets)?.gram(&sets)?.normalized();
/// let mean = Cdk::builder().context_norm(ContextNorm::Mean).build()?;
/// assert!(point[(0, 1)] > 0.999 && mean.fit(&sets)?.gram(&sets)?.normalized()[(0, 1)] < 0.97);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Builder::build`] refuses an option out of its range. Fitting and comparing refuse descriptors
/// of different lengths, those that the norm or the base kernel cannot take, sets whose numbers of
/// cells differ, and a set of more than 60,000 points.
#[derive(Debug, Clone)]
pub struct Cdk(pub(crate) Settings);
buildable!(Cdk, Settings::with_base(Base::Linear));
impl Contextual for Cdk {}

impl Cdk {
    /// A builder that starts from the options for graphs that [`Nodes`](crate::Nodes) has encoded:
    /// [`ContextNorm::Mean`], [`Levels::All`], a Gaussian K⁰, no descriptor norm, three iterations,
    /// α = 1.5 and β = 0.5.
    ///
    /// Graphs of n and m nodes, with e and f entries in their cells, then take O(e m + f n) time an
    /// iteration and 16 n m bytes.
    pub fn for_graphs() -> Builder<Self> {
        Self::builder()
            .context_norm(ContextNorm::Mean)
            .levels(Levels::All)
            .base(Base::Gaussian)
            .descriptor_norm(DescriptorNorm::None)
            .iterations(3)
            .alpha(1.5)
            .beta(0.5)
    }
}

/// The context-dependent kernel of the paper's Proposition 1, to the letter:
///
/// K ← G/‖G‖₁, G = exp(−D/β + (α/β) C(K)), from K⁰/‖K⁰‖₁.
///
/// The norm runs over all points of all fitted sets, and fitting finds it in one pass per
/// iteration. Keeping those scalars lets the kernel score new sets. The norm makes the entries
/// fall with the square of the number of points, so on a large data set the context all but
/// vanishes, and the Gram matrix needs normalising before an SVM can use it.
///
/// Defaults, as in the paper: histogram intersection K⁰, α = β = 0.1, one iteration, `l2`
/// descriptors, squared distance and [`Partition::paper`]. With one sector and one band it is the
/// authors' 2008 kernel.
///
/// ```
/// use setkern_kernels::{AdjacencyStack, CdkPaper, FittedKernel, Graph, SetKernel};
///
/// // Two strings of the letters a and b, as one-hot nodes that each point to the next.
/// let string = |letters: [f32; 6]| {
///     Graph::new(AdjacencyStack::from_edges(3, 1, [(0, 0, 1), (0, 1, 2)])?, letters.into(), 2)
/// };
/// let sets = [string([1.0, 0.0, 1.0, 0.0, 0.0, 1.0])?, string([0.0, 1.0, 1.0, 0.0, 0.0, 1.0])?];
/// let gram = CdkPaper::default().fit(&sets)?.gram(&sets)?;
///
/// // The norm makes the whole matrix of the fitted sets add up to 1.
/// assert!((gram.values().iter().sum::<f64>() - 1.0).abs() < 1e-5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses what [`Cdk`] does, and reports a value that overflows, as under a very large α/β.
///
/// # Cost
/// A pair costs as much as under [`Cdk`]. Each pass of the fit visits every pair of the fitted sets.
#[derive(Debug, Clone)]
pub struct CdkPaper(Settings);
buildable!(
    CdkPaper,
    Settings {
        alpha: 0.1,
        beta: 0.1,
        norm: DescriptorNorm::L2,
        partition: Partition::paper(),
        ..Settings::with_base(Base::Hi)
    }
);
impl Contextual for CdkPaper {}

/// A fitted [`Cdk`] or [`CdkPaper`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedCdk {
    minor: Minor,
    alpha: f64,
    partition: Partition,
    rule: Rule,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rule {
    Unit {
        iterations: usize,
        #[serde(default, skip_serializing_if = "Levels::is_last")]
        levels: Levels,
    },
    /// With each iteration's s.
    Mean {
        means: Vec<f64>,
        levels: Levels,
    },
    Global {
        base_norm: f64,
        steps: Vec<Normaliser>,
    },
}

/// One iteration of the paper's kernel. Blocks hold G · exp(−gain · `centre`), which is at most 1
/// on the fitted sets however large α/β is.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Normaliser {
    /// The largest context among the fitted sets.
    centre: f64,
    /// The sum of all blocks so shifted.
    norm: f64,
}

impl<S: PointSet> SetKernel<S> for Cdk {
    type Fitted = FittedCdk;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedCdk> {
        local_fit::fit_local(&self.0, sets, observer)
    }
}

impl<S: PointSet> SetKernel<S> for CdkPaper {
    type Fitted = FittedCdk;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedCdk> {
        normalisers::fit_global::<f32, S>(&self.0, sets, observer)
    }
}

impl CdkPaper {
    /// Fits with blocks in `f64`, for [`FittedCdk::block`]s that are accurate to that precision.
    pub fn fit_f64<S: PointSet>(&self, sets: &[S]) -> Result<FittedCdk> {
        normalisers::fit_global::<f64, S>(&self.0, sets, &())
    }
}

impl FittedCdk {
    fn unfitted<S: PointSet>(
        settings: &Settings,
        rule: Rule,
        sets: &[S],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let minor = settings.fit_minor(sets, observer)?;
        Ok(Self { minor, alpha: settings.alpha, partition: settings.partition, rule })
    }

    /// How often the update is applied.
    pub fn iterations(&self) -> usize {
        match &self.rule {
            Rule::Unit { iterations, .. } => *iterations,
            Rule::Mean { means, .. } => means.len(),
            Rule::Global { steps, .. } => steps.len(),
        }
    }

    fn levels(&self) -> Levels {
        match self.rule {
            Rule::Unit { levels, .. } | Rule::Mean { levels, .. } => levels,
            Rule::Global { .. } => Levels::Last,
        }
    }

    /// The kernel between the points of `a` (rows) and of `b` (columns). With [`Levels::All`] it is
    /// the sum of the levels.
    pub fn block<T: Float>(&self, a: &impl PointSet, b: &impl PointSet) -> Result<Block<T>> {
        let mut buffers = Buffers::<T>::default();
        let (a, b) = (self.side(a, &mut buffers)?, self.side(b, &mut buffers)?);
        let kernel = if self.levels() == Levels::All {
            let mut sum = Block::zeros(a.points.len(), b.points.len());
            self.each_level(&a, &b, &mut buffers, |level, _| {
                sum.padded_mut().iter_mut().zip(level.padded()).for_each(|(s, &k)| *s += k);
            })?;
            sum
        } else {
            self.evolve(&a, &b, self.iterations(), &mut buffers)?;
            buffers.kernel
        };
        let scale = self.scale(self.iterations());
        let block = Block::from_fn(kernel.rows(), kernel.columns(), |i, j| {
            T::from_f64(kernel[(i, j)].into() * scale)
        });
        let finite = block.entries().all(|value| value.into().is_finite());
        if finite { Ok(block) } else { Err(Error::Overflow { row: 0, column: 1 }) }
    }

    /// What turns a block after `t` iterations into K⁽ᵗ⁾.
    fn scale(&self, t: usize) -> f64 {
        let norm = match &self.rule {
            Rule::Unit { .. } | Rule::Mean { .. } => 1.0,
            Rule::Global { base_norm, steps } => {
                t.checked_sub(1).map_or(*base_norm, |t| steps[t].norm)
            }
        };
        if norm > 0.0 { 1.0 / norm } else { 0.0 }
    }

    /// The factor of the context in the update that leads from iteration `t` to the next.
    fn gain(&self, t: usize) -> f64 {
        let gain = self.alpha / self.minor.beta;
        match &self.rule {
            Rule::Mean { means, .. } => (gain / means[t]).min(LARGEST_GAIN),
            _ => gain * self.scale(t),
        }
    }

    /// What the update needs of each point, given its C(x, x).
    fn lengths<T: Float>(&self, squares: Vec<f64>) -> Lengths<T> {
        match self.rule {
            Rule::Mean { .. } => Lengths::kept(squares),
            _ => Lengths::divided_out(squares),
        }
    }

    /// The update that leads from iteration `t` to the next.
    fn step<'a, T: Float>(&self, t: usize, a: &'a Side<T>, b: &'a Side<T>) -> Step<'a, T> {
        let (centre, ceiling, own) = match &self.rule {
            Rule::Unit { .. } => (1.0, 1.0, t),
            Rule::Mean { .. } => (0.0, 0.0, t),
            Rule::Global { steps, .. } => (steps[t].centre, f64::INFINITY, 0),
        };
        let (a, b) = (&a.lengths[own], &b.lengths[own]);
        let update = Update {
            beta: self.minor.beta,
            gain: self.gain(t),
            centre,
            ceiling,
            scales: [&a.scales, &b.scales],
            flags: [&a.flags, &b.flags],
        };
        let halves = matches!(self.rule, Rule::Mean { .. }).then_some([&a.halves[..], &b.halves]);
        Step { update, halves }
    }

    fn plan(&self, set: &impl PointSet) -> Result<Arc<Plan>> {
        let nodes = set.descriptors().len();
        if nodes > Plan::MAX_NODES {
            return Err(setkern_sparse::Error::TooLarge { nodes, limit: Plan::MAX_NODES }.into());
        }
        let stack = set.adjacency(&self.partition)?;
        expect("nodes in the adjacency stack", nodes, stack.nodes())?;
        Ok(Arc::new(Plan::new(stack)?))
    }

    fn side<T: Float>(&self, set: &impl PointSet, buffers: &mut Buffers<T>) -> Result<Side<T>> {
        self.side_from(self.minor.prepare(set.descriptors())?, self.plan(set)?, buffers)
    }

    /// Finds the length of each point's context at each iteration, from the set's own block.
    fn side_from<T: Float>(
        &self,
        points: Points<T>,
        plan: Arc<Plan>,
        buffers: &mut Buffers<T>,
    ) -> Result<Side<T>> {
        let mut side = Side { points, plan, lengths: Vec::new() };
        if let Rule::Global { .. } = self.rule {
            side.lengths.push(self.lengths(vec![1.0; side.points.len()]));
            return Ok(side);
        }
        let iterations = self.iterations();
        if iterations == 1
            && let Some(squares) = pair::explicit_squares(&self.minor, &side, buffers)?
        {
            side.lengths.push(self.lengths(squares));
            return Ok(side);
        }
        for t in 0..iterations {
            let mut own = Pair { minor: &self.minor, a: &side, b: &side, buffers };
            if t == 0 {
                own.start_with_context()?;
            } else {
                own.update(&self.step(t - 1, &side, &side));
                own.context()?;
            }
            let squares = (0..side.points.len()).map(|x| buffers.context[(x, x)].into()).collect();
            side.lengths.push(self.lengths(squares));
        }
        Ok(side)
    }

    /// Leaves D and the context for the update after `t` iterations in the buffers.
    fn context_after<'a, T: Float>(
        &'a self,
        a: &'a Side<T>,
        b: &'a Side<T>,
        t: usize,
        buffers: &'a mut Buffers<T>,
    ) -> Result<Pair<'a, T>> {
        let mut pair = Pair { minor: &self.minor, a, b, buffers };
        pair.start_with_context()?;
        for earlier in 0..t {
            pair.update(&self.step(earlier, a, b));
            pair.context()?;
        }
        Ok(pair)
    }

    /// Shows `visit` K⁰ and the block of every iteration, each with its sum.
    fn each_level<T: Float>(
        &self,
        a: &Side<T>,
        b: &Side<T>,
        buffers: &mut Buffers<T>,
        mut visit: impl FnMut(&Block<T>, f64),
    ) -> Result<()> {
        let mut pair = Pair { minor: &self.minor, a, b, buffers };
        pair.start()?;
        visit(&pair.buffers.kernel, simd::total(&pair.buffers.kernel, false));
        for t in 0..self.iterations() {
            pair.context()?;
            let sum = pair.update(&self.step(t, a, b));
            visit(&pair.buffers.kernel, sum);
        }
        Ok(())
    }

    /// Leaves D and the unscaled block after `t` iterations in the buffers.
    fn evolve<T: Float>(
        &self,
        a: &Side<T>,
        b: &Side<T>,
        t: usize,
        buffers: &mut Buffers<T>,
    ) -> Result<()> {
        match t.checked_sub(1) {
            Some(last) => {
                _ = self.context_after(a, b, last, buffers)?.update(&self.step(last, a, b))
            }
            None => Pair { minor: &self.minor, a, b, buffers }.start()?,
        }
        Ok(())
    }
}
