//! Sequential minimal optimisation of the problem stated in [`crate::solvers::margin`].
//!
//! An iteration raises the coefficient with the top residual and lowers its best partner by the
//! same amount. Items that form no violating pair are set aside (*shrinking*). From time to time
//! their residuals are brought up to date and they compete again (*a review*); the solver stops
//! only on a review, so its verdict covers all items.

use pulp::{Arch, Simd, WithSimd};

use super::Svm;
use super::active::{Active, Rows};
use super::scan::{self, Extremes};
use crate::solvers::kernel::Kernel;
use crate::solvers::margin::{Problem, Solution, Stop};
use crate::solvers::observer::{Cancelled, Meter};

/// The least curvature assumed along a pair's direction, so that on a flat or concave one the
/// step runs to a bound.
const FLAT: f64 = 1e-12;
/// Iterations between attempts to shrink, and between chances to cancel.
const SHRINK_EVERY: u64 = 50;
/// A review comes when the active items' gap has fallen to this share of the last review's gap,
const REVIEW_AT: f64 = 0.02;
/// or after this many iterations per training item.
const REVIEW_EVERY: u64 = 10;

struct Solver<'a, 'o, K> {
    svm: &'a Svm,
    kernel: &'a K,
    train: &'a [usize],
    diagonal: &'a [f64],
    problem: &'a Problem,
    meter: &'a mut Meter<'o>,
    beta: Vec<f64>,
    /// The coefficients at the last review.
    reviewed: Vec<f64>,
    /// All items' residuals at the last review.
    residuals: Vec<f64>,
    active: Active,
    rows: Rows,
    iterations: u64,
}

pub(super) fn solve(
    svm: &Svm,
    kernel: &impl Kernel,
    train: &[usize],
    diagonal: &[f64],
    problem: &Problem,
    meter: &mut Meter<'_>,
) -> Result<Solution<f64>, Cancelled> {
    Arch::new().dispatch(Solver {
        svm,
        kernel,
        train,
        diagonal,
        problem,
        meter,
        beta: vec![0.0; train.len()],
        reviewed: vec![0.0; train.len()],
        residuals: problem.targets.clone(),
        active: Active::default(),
        rows: Rows::default(),
        iterations: 0,
    })
}

impl<K: Kernel> WithSimd for Solver<'_, '_, K> {
    type Output = Result<Solution<f64>, Cancelled>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        let stop = loop {
            let (top, bottom) = self.problem.extremes(&self.beta, &self.residuals);
            // Residuals that are not finite make the objective so too, which the caller reports.
            if top - bottom <= self.svm.tolerance || self.residuals.iter().any(|r| !r.is_finite()) {
                break Stop::Converged;
            }
            if self.iterations >= self.svm.max_iterations {
                break Stop::IterationCap;
            }
            let spent = self.iterations as f64 / self.svm.max_iterations as f64;
            self.meter.report(top - bottom, self.svm.tolerance, spent);
            self.activate_all();
            self.shrink(top, bottom);
            self.descend(simd, self.svm.tolerance.max(REVIEW_AT * (top - bottom)))?;
            self.review();
        };
        let bias = self.bias();
        let status = self.problem.status(stop, self.iterations, &self.beta, &self.residuals, bias);
        Ok(Solution { weights: self.beta, bias, status })
    }
}

impl<K: Kernel> Solver<'_, '_, K> {
    fn activate_all(&mut self) {
        self.rows.reset(self.train.len());
        self.active = Active::new(self.train, &self.residuals, self.diagonal);
        for k in 0..self.train.len() {
            self.note_freedom(k);
        }
    }

    #[inline]
    fn note_freedom(&mut self, k: usize) {
        let t = self.active.members[k];
        let beta = self.beta[t];
        self.active.set_freedom(k, beta < self.problem.upper[t], beta > self.problem.lower[t]);
    }

    /// Sets the settled items aside if they are enough to pay for repacking.
    fn shrink(&mut self, top: f64, bottom: f64) {
        if !self.svm.shrinking {
            return;
        }
        let kept = self.active.unsettled(top, bottom);
        if !kept.is_empty() && 4 * kept.len() <= 3 * self.active.members.len() {
            self.active.retain(&kept);
            self.rows.retain(&kept);
        }
    }

    /// Iterates until the active items' gap is at most `goal` or a review is due.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, goal: f64) -> Result<(), Cancelled> {
        let due = self.iterations.saturating_add(REVIEW_EVERY * self.train.len() as u64);
        let due = due.min(self.svm.max_iterations);
        loop {
            self.meter.go_on()?;
            let Active { residuals, rise, fall, diagonal, .. } = &mut self.active;
            // A step of zero only finds the extremes.
            let mut ends = scan::update(simd, residuals, (rise, fall), (diagonal, diagonal), 0.0);
            for _ in 0..SHRINK_EVERY {
                self.iterations += 1;
                match self.step(simd, ends) {
                    Some(next) if next.top - next.bottom > goal && self.iterations < due => {
                        ends = next
                    }
                    _ => return Ok(()),
                }
            }
            self.shrink(ends.top, ends.bottom);
        }
    }

    /// Updates one pair. There is none only if the kernel gave NaN or an infinity.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, ends: Extremes) -> Option<Extremes> {
        let (active, flat, i) = (&self.active, FLAT / self.kernel.scale(), ends.at);
        let &s = active.members.get(i)?;
        let slot_i = self.rows.fetch(self.kernel, &active.items, i, 0);
        let row_i = self.rows.get(slot_i);
        let j =
            scan::partner(simd, i, &active.residuals, &active.fall, &active.diagonal, row_i, flat);
        let &t = active.members.get(j)?;
        let curvature = (active.diagonal[i] + active.diagonal[j] - 2.0 * row_i[j]).max(flat);
        let slot_j = self.rows.fetch(self.kernel, &active.items, j, 1);

        let (ceiling, floor) = (self.problem.upper[s], self.problem.lower[t]);
        let (room_i, room_j) = (ceiling - self.beta[s], self.beta[t] - floor);
        let step = ((ends.top - active.residuals[j]) / curvature).min(room_i).min(room_j);
        // A bound is taken as it is, since rounding would leave the coefficient a hair away.
        self.beta[s] = if step == room_i { ceiling } else { self.beta[s] + step };
        self.beta[t] = if step == room_j { floor } else { self.beta[t] - step };
        self.note_freedom(i);
        self.note_freedom(j);

        let Active { residuals, rise, fall, .. } = &mut self.active;
        let rows = (self.rows.get(slot_i), self.rows.get(slot_j));
        Some(scan::update(simd, residuals, (rise, fall), rows, step))
    }

    /// Brings all residuals up to date, at one kernel row for each coefficient that has changed.
    fn review(&mut self) {
        let mut is_active = vec![false; self.train.len()];
        for (&t, &residual) in self.active.members.iter().zip(&self.active.residuals) {
            is_active[t] = true;
            self.residuals[t] = residual;
        }
        let idle: Vec<usize> = (0..self.train.len()).filter(|&t| !is_active[t]).collect();
        let items: Vec<usize> = idle.iter().map(|&t| self.train[t]).collect();
        let changes = self.beta.iter().zip(&self.reviewed).map(|(now, then)| now - then);
        let changed: Vec<(usize, f64)> =
            self.train.iter().copied().zip(changes).filter(|row| row.1 != 0.0).collect();
        self.reviewed.copy_from_slice(&self.beta);
        let mut drop = vec![0.0; idle.len()];
        self.kernel.weighted_rows(&changed, &items, &mut drop);
        for (&t, drop) in idle.iter().zip(drop) {
            self.residuals[t] -= drop;
        }
    }

    /// The mean residual of the items on the margin or, if there are none, the middle of the
    /// range that the others allow.
    fn bias(&self) -> f64 {
        let Problem { lower, upper, .. } = self.problem;
        let free =
            (0..self.beta.len()).filter(|&t| lower[t] < self.beta[t] && self.beta[t] < upper[t]);
        let (sum, count) =
            free.fold((0.0, 0.0), |(sum, count), t| (sum + self.residuals[t], count + 1.0));
        let (top, bottom) = self.problem.extremes(&self.beta, &self.residuals);
        if count > 0.0 { sum / count } else { top.midpoint(bottom) }
    }
}
