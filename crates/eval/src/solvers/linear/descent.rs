//! Dual coordinate descent on the problem stated in [`crate::solvers::margin`], keeping w = Σ βᵢxᵢ.
//!
//! One coefficient cannot move alone under Σ βᵢ = 0, so that constraint is met by the method of
//! multipliers, whose multiplier is the bias. A pass descends on
//!
//! ```text
//! ½ ‖w‖² − yᵀβ + b Σβ + ½ ρ (Σβ)²
//! ```
//!
//! in a random order, and then b ← b + ρ Σβ. Items held at a bound leave the passes (*shrinking*)
//! until a review of all items, and the solver stops only on a review.

use pulp::{Arch, Simd, WithSimd};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::LinearSvm;
use super::vectors::Centred;
use crate::solvers::margin::{Problem, Solution, Stop, dot};
use crate::solvers::observer::{Cancelled, Meter};

/// ρ as a share of the vectors' mean squared length.
const PENALTY: f64 = 0.1;
/// A review comes when the active items' violation has fallen to this share of the last review's,
const REVIEW_AT: f64 = 0.1;
/// or after this many visits per training item.
const REVIEW_EVERY: u64 = 10;

struct Descent<'a, 'o> {
    svm: &'a LinearSvm,
    data: &'a Centred<'a>,
    problem: &'a Problem,
    meter: &'a mut Meter<'o>,
    beta: Vec<f64>,
    w: Vec<f32>,
    /// Σβ.
    imbalance: f64,
    multiplier: f64,
    /// ρ.
    penalty: f64,
    iterations: u64,
}

pub(super) fn solve(
    svm: &LinearSvm,
    data: &Centred<'_>,
    problem: &Problem,
    meter: &mut Meter<'_>,
) -> Result<Solution<f32>, Cancelled> {
    let items = problem.targets.len();
    let spread = data.squared_lengths.iter().sum::<f64>() / items as f64;
    // However short the vectors, the coefficients must be able to move the bias by about 1.
    let reach = problem.upper.iter().sum::<f64>().min(-problem.lower.iter().sum::<f64>());
    Arch::new().dispatch(Descent {
        svm,
        data,
        problem,
        meter,
        beta: vec![0.0; items],
        w: vec![0.0; data.mean.len()],
        imbalance: 0.0,
        multiplier: 0.0,
        penalty: (PENALTY * spread).max(reach.recip()),
        iterations: 0,
    })
}

impl WithSimd for Descent<'_, '_> {
    type Output = Result<Solution<f32>, Cancelled>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        let items = self.beta.len();
        let cap = self.svm.max_iterations.unwrap_or((1000 * items as u64).max(10_000_000));
        let mut rng = ChaCha8Rng::seed_from_u64(self.svm.seed);
        let mut residuals = self.problem.targets.clone();
        // If every residual is within half the tolerance of what the bias allows, the gap is met.
        let tolerance = 0.5 * self.svm.tolerance;
        let stop = loop {
            let excess = |t: usize| residuals[t] - self.bias();
            let worst =
                (0..items).map(|t| self.violation(t, excess(t))).fold(self.drift(), f64::max);
            // Residuals that are not finite make the objective so too, which the caller reports.
            if worst <= tolerance || !(residuals.iter().sum::<f64>() + self.bias()).is_finite() {
                break Stop::Converged;
            }
            if self.iterations >= cap {
                break Stop::IterationCap;
            }
            let mut active: Vec<usize> =
                (0..items).filter(|&t| !self.is_settled(t, excess(t), worst)).collect();
            self.meter.report(worst, tolerance, self.iterations as f64 / cap as f64);
            let goal = (REVIEW_AT * worst).max(0.7 * tolerance);
            let due = cap.min(self.iterations.saturating_add(REVIEW_EVERY * items as u64));
            let mut last = worst;
            while last > goal && self.iterations < due {
                self.meter.go_on()?;
                active.shuffle(&mut rng);
                last = self.pass(simd, &mut active, last);
            }
            for (t, residual) in residuals.iter_mut().enumerate() {
                *residual = self.problem.targets[t] - self.data.dot(simd, &self.w, t);
            }
        };
        let status =
            self.problem.status(stop, self.iterations, &self.beta, &residuals, self.bias());
        Ok(Solution { bias: self.bias() - dot(&self.w, &self.data.mean), weights: self.w, status })
    }
}

impl Descent<'_, '_> {
    #[inline]
    fn bias(&self) -> f64 {
        self.multiplier + self.penalty * self.imbalance
    }

    /// How far the unmet constraint Σβ = 0 is about to move the bias.
    #[inline]
    fn drift(&self) -> f64 {
        (self.penalty * self.imbalance).abs()
    }

    /// The size of `excess` = yₜ − f(xₜ) if the coefficient can follow it, else minus that size.
    #[inline]
    fn violation(&self, t: usize, excess: f64) -> f64 {
        let bound = if excess > 0.0 { self.problem.upper[t] } else { self.problem.lower[t] };
        if self.beta[t] == bound { -excess.abs() } else { excess.abs() }
    }

    /// Whether the item is pressed against its bound by more than the others are likely to undo.
    #[inline]
    fn is_settled(&self, t: usize, excess: f64, worst: f64) -> bool {
        self.svm.shrinking && self.violation(t, excess) < -0.5 * worst
    }

    /// Visits the active items, drops the settled ones and returns the worst violation met.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, active: &mut Vec<usize>, last: f64) -> f64 {
        self.iterations += active.len().max(1) as u64;
        self.multiplier = self.bias();
        let (mut worst, mut kept) = (0.0_f64, 0);
        for k in 0..active.len() {
            let t = active[k];
            let excess = self.problem.targets[t] - self.data.dot(simd, &self.w, t) - self.bias();
            if self.is_settled(t, excess, last) {
                continue;
            }
            active[kept] = t;
            kept += 1;
            worst = worst.max(self.violation(t, excess));
            let unclipped = self.beta[t] + excess / (self.data.squared_lengths[t] + self.penalty);
            let beta = unclipped.max(self.problem.lower[t]).min(self.problem.upper[t]);
            let step = beta - std::mem::replace(&mut self.beta[t], beta);
            if step != 0.0 {
                self.imbalance += step;
                self.data.add_to(simd, &mut self.w, t, step as f32);
            }
        }
        active.truncate(kept);
        worst.max(self.drift())
    }
}
