//! Fitting: the paper's normalisers, the mean contexts, and the number of iterations that reaches
//! a tolerance.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pair::{NEGLIGIBLE, Side};
use super::{CdkPaper, ContextNorm, FittedCdk, Normaliser, Rule};
use crate::builder::Settings;
use crate::cdk::Buffers;
use crate::error::{Error, Result};
use crate::gram::Job;
use crate::simd::{self, Float};
use crate::{FittedKernel, NodeSet, Observer, Pairs, PointSet, Scratch, Tile, TileStore, observer};

fn unfitted<S: PointSet>(
    settings: &Settings,
    rule: Rule,
    sets: &[S],
    observer: &dyn Observer,
) -> Result<FittedCdk> {
    let minor = settings.fit_minor(sets, observer)?;
    Ok(FittedCdk { minor, alpha: settings.alpha, partition: settings.partition, rule })
}

pub(super) fn fit_local<S: PointSet>(
    settings: &Settings,
    sets: &[S],
    observer: &dyn Observer,
) -> Result<FittedCdk> {
    let levels = settings.levels;
    let rule = match settings.context_norm {
        ContextNorm::Point => Rule::Unit { iterations: 0, levels },
        ContextNorm::Mean => Rule::Mean { means: Vec::new(), levels },
    };
    let mut kernel = unfitted(settings, rule, sets, observer)?;
    let cap = settings.iterations();
    let Some(tolerance) = settings.tolerance else {
        kernel.set_iterations(cap, sets, observer)?;
        return Ok(kernel);
    };
    // One pass gives every residual up to its length, so doubling wastes at most half the work.
    let mut length = 2;
    loop {
        length = cap.min(2 * length);
        kernel.set_iterations(length, sets, observer)?;
        let residuals = kernel.residuals::<f32, S>(sets, observer)?.0;
        if let Some(first) = residuals.iter().position(|&residual| residual <= tolerance) {
            kernel.set_iterations(first + 1, sets, observer)?;
            return Ok(kernel);
        }
        if length == cap {
            return Ok(kernel);
        }
    }
}

pub(super) fn fit_global<T: Float, S: PointSet>(
    settings: &Settings,
    sets: &[S],
    observer: &dyn Observer,
) -> Result<FittedCdk> {
    let mut state = Normalising::start(settings, sets, observer)?;
    while state.pass != Pass::Done {
        let tally = state.tally::<T, S>(sets, None, observer)?;
        state.advance([tally]);
    }
    Ok(state.kernel)
}

/// A [`CdkPaper`] partway through fitting, for sets that are spread over several workers.
///
/// Fitting is a series of passes. In each, [`measure`](Self::measure) every group of sets alone
/// and, if the pass [`is_pairwise`](Self::is_pairwise), against every earlier group; then hand all
/// tallies to [`advance`](Self::advance). Sums carry twice the digits of an `f64`, so the kernel
/// that results does not depend on the grouping.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Normalising {
    kernel: FittedCdk,
    iterations: usize,
    tolerance: Option<f64>,
    pass: Pass,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Pass {
    /// ‖K⁰‖₁.
    BaseNorm,
    /// The largest context that the next iteration will see.
    Centre,
    /// The norm of the newest iteration, and the residual of the one before.
    Norm,
    Done,
}

/// What some pairs of sets contribute to a pass of [`Normalising`].
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    norm: Compensated,
    residual: Compensated,
    largest: f64,
}

impl Tally {
    /// That of a tile from [`Normalising::tiles`], which is `within` some sets or between two groups.
    #[doc(hidden)]
    pub fn of_tile(tile: &Tile<'_>, within: bool) -> Self {
        let mut tally = Self::default();
        tally.add(tile, within);
        tally
    }

    fn add(&mut self, tile: &Tile<'_>, within: bool) {
        for (i, row) in tile.rows.clone().zip(tile.values.chunks_exact(2 * tile.columns.len())) {
            let pairs = tile.columns.clone().zip(row.chunks_exact(2));
            for (j, values) in pairs.filter(|&(j, _)| !within || j <= i) {
                // A pair off the diagonal stands for its mirror image too.
                let times = if within && j == i { 1.0 } else { 2.0 };
                self.norm.add(times * values[0]);
                self.residual.add(times * values[1]);
            }
        }
    }
}

/// A sum, and what rounding has dropped from it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Compensated(f64, f64);

impl Compensated {
    /// Knuth's two-sum.
    fn add(&mut self, term: f64) {
        let sum = self.0 + term;
        let taken = sum - self.0;
        self.1 += (self.0 - (sum - taken)) + (term - taken);
        self.0 = sum;
    }

    fn total(sums: impl Iterator<Item = Self>) -> f64 {
        let mut total = Self::default();
        sums.flat_map(|sum| [sum.0, sum.1]).for_each(|term| total.add(term));
        total.0 + total.1
    }
}

impl Normalising {
    /// The state before the first pass. `sets` are read only to fit a codebook.
    pub fn new(kernel: &CdkPaper, sets: &[impl PointSet], observer: &dyn Observer) -> Result<Self> {
        Self::start(&kernel.0, sets, observer)
    }

    fn start(settings: &Settings, sets: &[impl PointSet], observer: &dyn Observer) -> Result<Self> {
        let rule = Rule::Global { base_norm: 1.0, steps: Vec::new() };
        Ok(Self {
            kernel: unfitted(settings, rule, sets, observer)?,
            iterations: settings.iterations(),
            tolerance: settings.tolerance,
            pass: Pass::BaseNorm,
        })
    }

    /// The fitted kernel, once no pass is left.
    pub fn fitted(&self) -> Option<&FittedCdk> {
        (self.pass == Pass::Done).then_some(&self.kernel)
    }

    /// Whether the current pass needs pairs of different sets.
    pub fn is_pairwise(&self) -> bool {
        matches!(self.pass, Pass::BaseNorm | Pass::Norm)
    }

    /// The current pass on all pairs within `sets`, or on those between `sets` and `earlier`.
    pub fn measure<S: PointSet>(
        &self,
        sets: &[S],
        earlier: Option<&[S]>,
        observer: &dyn Observer,
    ) -> Result<Tally> {
        self.tally::<f32, S>(sets, earlier, observer)
    }

    fn tally<T: Float, S: PointSet>(
        &self,
        sets: &[S],
        earlier: Option<&[S]>,
        observer: &dyn Observer,
    ) -> Result<Tally> {
        let kernel = &self.kernel;
        let mut tally = Tally::default();
        if !self.is_pairwise() {
            if self.pass == Pass::Centre && earlier.is_none() {
                tally.largest = kernel.largest_context::<T, S>(sets, kernel.iterations())?;
            }
            return Ok(tally);
        }
        let mut store = |tile: Tile<'_>| {
            tally.add(&tile, earlier.is_none());
            Ok(())
        };
        let pairs = earlier.map_or(Pairs::within(sets), |earlier| Pairs::between(sets, earlier));
        self.tiles::<T, S>(pairs, &mut store, observer)?;
        Ok(tally)
    }

    /// Hands `store` a [pairwise](Self::is_pairwise) pass tile by tile, for [`Tally::of_tile`].
    #[doc(hidden)]
    pub fn tiles<T: Float, S: PointSet>(
        &self,
        pairs: Pairs<'_, S>,
        store: &mut dyn TileStore,
        observer: &dyn Observer,
    ) -> Result<()> {
        let kernel = &self.kernel;
        let job = Job {
            width: 2,
            footprint: Box::new(|set| kernel.footprint(set) * size_of::<T>() / 4),
            prepare: Box::new(|set, scratch| kernel.side(set, T::buffers(scratch))),
            compare: Box::new(|a, b, scratch, out| self.pair(a, b, T::buffers(scratch), out)),
            batched: None,
        };
        let stage = match kernel.iterations() {
            0 => "norm of K⁰".to_owned(),
            count => format!("normaliser {count}"),
        };
        job.run(&stage, &pairs, store, observer)
    }

    /// One block's share of the norm and of the residual.
    fn pair<T: Float>(
        &self,
        a: &Side<T>,
        b: &Side<T>,
        buffers: &mut Buffers<T>,
        out: &mut [f64],
    ) -> Result<()> {
        let kernel = &self.kernel;
        let Some(t) = kernel.iterations().checked_sub(1) else {
            kernel.minor.base_block(&a.points, &b.points, &mut buffers.kernel)?;
            out[0] = simd::total(&buffers.kernel, true);
            return Ok(());
        };
        let mut pair = if self.watched().is_some() {
            let mut pair = kernel.trace(a, b, t, buffers, |_, change, _| out[1] = change)?;
            pair.context()?;
            pair
        } else {
            kernel.context_after(a, b, t, buffers)?
        };
        out[0] = pair.total(&kernel.step(t, a, b));
        Ok(())
    }

    /// The tolerance, if this pass finds a residual. An iteration's residual needs its norm, so it
    /// comes one pass later.
    fn watched(&self) -> Option<f64> {
        self.tolerance.filter(|_| self.kernel.iterations() > 1)
    }

    /// Ends the current pass with the tallies of all pairs, in any order.
    pub fn advance(&mut self, tallies: impl IntoIterator<Item = Tally>) {
        let tallies = Vec::from_iter(tallies);
        let norm = Compensated::total(tallies.iter().map(|tally| tally.norm));
        let residual = Compensated::total(tallies.iter().map(|tally| tally.residual));
        let centre = tallies.iter().map(|tally| tally.largest).fold(0.0, f64::max);
        let settled = self.watched().is_some_and(|tolerance| residual <= tolerance);
        let Rule::Global { base_norm, steps } = &mut self.kernel.rule else {
            self.pass = Pass::Done;
            return;
        };
        let next = if steps.len() < self.iterations { Pass::Centre } else { Pass::Done };
        self.pass = match (self.pass, steps.last_mut()) {
            (Pass::Done, _) => Pass::Done,
            (Pass::Centre, _) => {
                steps.push(Normaliser { centre, norm: 1.0 });
                Pass::Norm
            }
            _ if settled => {
                steps.pop();
                Pass::Done
            }
            (_, Some(step)) => {
                step.norm = norm;
                next
            }
            (_, None) => {
                *base_norm = norm;
                next
            }
        };
    }
}

impl FittedCdk {
    /// Shortens or lengthens a [`Cdk`](crate::Cdk), finding the means that it lacks.
    fn set_iterations<S: PointSet>(
        &mut self,
        count: usize,
        sets: &[S],
        observer: &dyn Observer,
    ) -> Result<()> {
        match &mut self.rule {
            Rule::Unit { iterations, .. } => *iterations = count,
            Rule::Mean { means, levels } => {
                let levels = *levels;
                let mut means = means[..count.min(means.len())].to_vec();
                while means.len() < count {
                    observer.start(&format!("mean context {}", means.len() + 1), sets.len() as u64);
                    // An iteration's lengths do not depend on its own mean.
                    self.rule = Rule::Mean { means: [&means[..], &[1.0]].concat(), levels };
                    means.push(self.last_mean(sets, observer)?);
                }
                self.rule = Rule::Mean { means, levels };
            }
            Rule::Global { .. } => {}
        }
        Ok(())
    }

    /// The mean of C(x, x) that the last update sees, or 1 if that is 0.
    fn last_mean<S: PointSet>(&self, sets: &[S], observer: &dyn Observer) -> Result<f64> {
        let total = |scratch: &mut Scratch, (index, set): (usize, &S)| {
            observer::advance(observer, 1)?;
            let prepared = self.prepare(set, scratch).map_err(|cause| cause.in_set(index))?;
            let halves = &prepared.lengths()[self.iterations() - 1].halves;
            let total = halves.iter().map(|&half| 2.0 * f64::from(half)).sum::<f64>();
            if total.is_finite() {
                Ok(total)
            } else {
                Err(Error::Overflow { row: index, column: index })
            }
        };
        let totals: Vec<_> =
            sets.par_iter().enumerate().map_init(Scratch::default, total).collect();
        let size =
            |set: &S| set.as_node_set().map_or_else(|| set.descriptors().len(), NodeSet::len);
        let points = sets.iter().map(size).sum::<usize>().max(1);
        let mean = totals.into_iter().sum::<Result<f64>>()? / points as f64;
        Ok(if mean > NEGLIGIBLE { mean } else { 1.0 })
    }

    /// The largest entry of the context after `t` iterations. The context is positive
    /// semidefinite, so it lies in one of the sets' own blocks.
    fn largest_context<T: Float, S: PointSet>(&self, sets: &[S], t: usize) -> Result<f64> {
        let largest = sets.par_iter().map_init(Buffers::<T>::default, |buffers, set| {
            let side = self.side(set, buffers)?;
            self.context_after(&side, &side, t, buffers)?;
            Ok(buffers.context.entries().map(Into::into).fold(0.0, f64::max))
        });
        largest.try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
    }
}
