//! Fitting [`CdkPaper`]: each iteration's normaliser, pass by pass.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pair::Side;
use super::{Buffers, CdkPaper, FittedCdk, Normaliser, Rule};
use crate::builder::Settings;
use crate::error::Result;
use crate::simd::{self, Float};
use crate::{Observer, Pairs, PointSet, Tile, TileStore};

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
            kernel: FittedCdk::unfitted(settings, rule, sets, observer)?,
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
        let job = kernel.job::<T, S>(2, |a, b, buffers, out| self.pair(a, b, buffers, out));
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
