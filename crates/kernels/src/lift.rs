//! Points as explicit vectors.
//!
//! With a linear K⁰, the squared distance and one iteration, the context-dependent kernel is
//! exactly exp(−‖z − z′‖²) for z = [f/√β, √(α/2β) ψ]. Here ψ is the unit vector of the sums of the
//! neighbours' f in each cell, under P and under P′, with one more coordinate that is 1 when those
//! sums are all zero. The Gaussian kernel has z = f/√β.

use serde::{Deserialize, Serialize};
use setkern_geometry::Partition;
use setkern_sparse::{AdjacencyStack, Block, Direction};

use crate::builder::Settings;
use crate::error::{Error, Result};
use crate::pca::Axes;
use crate::{Base, ContextNorm, DescriptorNorm, Distance, Levels, PointSet, simd};

/// Sums of neighbours up to this length count as zero.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;

/// Who wants the lift, for the wording of a refusal.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    Landmarks,
    Rank,
}

impl Method {
    fn require(self, met: bool, landmarks: &'static str, rank: &'static str) -> Result<()> {
        match self {
            _ if met => Ok(()),
            Self::Landmarks => Err(Error::Unsupported(landmarks)),
            Self::Rank => Err(Error::Unsupported(rank)),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lift {
    pub(crate) norm: DescriptorNorm,
    pub(crate) beta: f64,
    /// α and the partition.
    context: Option<(f64, Partition)>,
}

/// What a set's lift is made from.
pub(crate) struct Ingredients {
    /// The normalised descriptors.
    pub(crate) f: Block<f32>,
    /// The adjacency, if the kernel has a context.
    pub(crate) stack: Option<AdjacencyStack>,
}

impl Ingredients {
    pub(crate) fn cells(&self) -> usize {
        self.stack.as_ref().map_or(0, AdjacencyStack::cells)
    }

    /// The squared length of each point's sums of neighbours.
    pub(crate) fn squares(&self) -> Result<Vec<f64>> {
        let mut squares = vec![0.0; self.f.rows()];
        self.terms(&self.f, |_, sums| simd::add_row_squares(sums, &mut squares))?;
        Ok(squares)
    }

    /// Hands `take` each term's number and its sums of the neighbours' rows of `values`.
    pub(crate) fn terms(
        &self,
        values: &Block<f32>,
        mut take: impl FnMut(usize, &Block<f32>),
    ) -> Result<()> {
        let Some(stack) = &self.stack else { return Ok(()) };
        let mut sums = Block::default();
        for term in 0..2 * stack.cells() {
            stack.multiply(
                term / 2,
                [Direction::Out, Direction::In][term % 2],
                values,
                &mut sums,
            )?;
            take(term, &sums);
        }
        Ok(())
    }
}

impl Lift {
    pub(crate) fn of_cdk(settings: &Settings, method: Method) -> Result<Self> {
        method.require(
            settings.base == Base::Linear && settings.iterations() == 1,
            "landmarks approximate cdk only with the linear base and one iteration",
            "rank approximates cdk only with the linear base and one iteration",
        )?;
        method.require(
            settings.context_norm == ContextNorm::Point && settings.levels == Levels::Last,
            "landmarks approximate cdk only with context-norm point and levels last",
            "rank approximates cdk only with context-norm point and levels last",
        )?;
        Self::new(settings, Some((settings.alpha, settings.partition)), method)
    }

    pub(crate) fn of_sum(settings: &Settings, method: Method) -> Result<Self> {
        method.require(
            settings.base == Base::Gaussian,
            "landmarks approximate sum only with the gaussian base",
            "rank approximates sum only with the gaussian base",
        )?;
        Self::new(settings, None, method)
    }

    fn new(settings: &Settings, context: Option<(f64, Partition)>, method: Method) -> Result<Self> {
        method.require(
            settings.distance == Distance::Squared,
            "landmarks need the squared distance",
            "rank needs the squared distance",
        )?;
        method.require(
            settings.codebook.is_none(),
            "landmarks and a codebook are two approximations; choose one",
            "rank and a codebook are two approximations; choose one",
        )?;
        Ok(Self { norm: settings.norm, beta: settings.beta, context })
    }

    /// How many sums of neighbours a point has in a set of `cells` cells.
    pub(crate) fn terms(&self, cells: usize) -> usize {
        if self.context.is_some() { cells.saturating_mul(2) } else { 0 }
    }

    /// The length of z, with `kept` values for each sum of neighbours.
    pub(crate) fn width(&self, dim: usize, cells: usize, kept: usize) -> usize {
        let flag = usize::from(self.context.is_some());
        self.terms(cells).saturating_mul(kept).saturating_add(dim).saturating_add(flag)
    }

    /// The weight of the context, or 0.
    pub(crate) fn alpha(&self) -> f64 {
        self.context.map_or(0.0, |(alpha, _)| alpha)
    }

    pub(crate) fn ingredients(&self, set: &impl PointSet) -> Result<Ingredients> {
        let f = self.norm.block(set.descriptors())?;
        let stack = self.context.map(|(_, partition)| set.adjacency(&partition)).transpose()?;
        Ok(Ingredients { f, stack })
    }

    /// Sets the rows of `out` to the points' z.
    pub(crate) fn apply(&self, set: &Ingredients, out: &mut Block<f32>) -> Result<()> {
        self.lay_out(set, &set.f, out)?;
        let dim = set.f.columns();
        let origin = vec![0.0; self.terms(set.cells()) * dim];
        for x in 0..out.rows() {
            let sums = &out.row(x)[dim..][..origin.len()];
            let square = simd::squared_distance(sums, &origin);
            self.scale_context(&mut out.row_mut(x)[dim..], square);
        }
        Ok(())
    }

    /// Sets the rows of `out` to the points' z, but with each sum of neighbours projected on the
    /// orthonormal `basis`, given the set's [`squares`](Ingredients::squares). Returns the squared
    /// length that each z loses thereby.
    pub(crate) fn apply_narrow(
        &self,
        set: &Ingredients,
        squares: Vec<f64>,
        basis: &Axes,
        out: &mut Block<f32>,
    ) -> Result<Vec<f64>> {
        self.lay_out(set, &basis.project(set.f.as_faer())?, out)?;
        let origin = vec![0.0; out.columns() - set.f.columns()];
        let whole = self.alpha() / (2.0 * self.beta);
        let lost = squares.into_iter().enumerate().map(|(x, square)| {
            let context = &mut out.row_mut(x)[set.f.columns()..];
            self.scale_context(context, square);
            whole - simd::squared_distance(context, &origin)
        });
        Ok(lost.collect())
    }

    /// Sets each row of `out` to f/√β and the unscaled sums of the neighbours' rows of `values`.
    fn lay_out(&self, set: &Ingredients, values: &Block<f32>, out: &mut Block<f32>) -> Result<()> {
        let dim = set.f.columns();
        let kept = values.columns();
        out.reshape(set.f.rows(), self.width(dim, set.cells(), kept));
        let scale = self.beta.sqrt().recip() as f32;
        for x in 0..out.rows() {
            out.row_mut(x).iter_mut().zip(set.f.row(x)).for_each(|(z, f)| *z = f * scale);
        }
        set.terms(values, |term, sums| {
            for x in 0..sums.rows() {
                out.row_mut(x)[dim + term * kept..][..kept].copy_from_slice(sums.row(x));
            }
        })
    }

    /// Turns a point's sums, whose full squared length is `square`, into √(α/2β) ψ.
    fn scale_context(&self, context: &mut [f32], square: f64) {
        let Some((flag, sums)) = context.split_last_mut() else { return };
        let weight = (self.alpha() / (2.0 * self.beta)).sqrt();
        let length = square.sqrt();
        let alone = length <= NEGLIGIBLE;
        let scale = if alone { 0.0 } else { (weight / length) as f32 };
        sums.iter_mut().for_each(|v| *v *= scale);
        *flag = if alone { weight as f32 } else { 0.0 };
    }
}
