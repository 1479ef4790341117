//! The search for λ.
//!
//! A λ is judged through one Cholesky factor, which costs a small part of an eigendecomposition.
//! The factor fails where λ does not outweigh the negative eigenvalues, which rules that λ out. The
//! wide scan runs on a pilot sample, so the whole system is factored only three to five times.

use std::ops::RangeInclusive;

use faer::Col;
use rayon::prelude::*;

use super::cholesky::{Cholesky, PANEL, Symmetric};
use super::error::{Error, Result};
use crate::Observer;

/// The most items in the pilot sample.
pub(super) const PILOT: usize = 4 * PANEL;
/// The most items, the last of a system, whose leave-one-out residuals are averaged.
pub(super) const SCORED: usize = 8 * PANEL;
/// The coefficients grow as 1/λ, and with them the rounding errors of a prediction, which
/// leave-one-out does not see. Keeping λ this far above rounding makes those negligible.
const ABOVE_ROUNDING: f64 = 1e4;
/// The last step of the grid.
const HIGHEST: i32 = 6;
/// How far past the grid λ may rise to outweigh negative eigenvalues.
const LAST_RESORT: i32 = 40;
/// An error must fall by more than this factor to count as better.
const GAIN: f64 = 0.998;

/// The equations (M + λI) x = b of a ridge regression.
pub(super) trait System: Sync {
    /// M and b.
    fn equations(&self) -> (&Symmetric, &Col<f64>);

    fn grid(&self) -> Grid;

    /// The leave-one-out residuals of the last items, at most [`SCORED`] of them.
    fn left_out(&self, factor: &Cholesky, lambda: f64, solution: &Col<f64>) -> Vec<f64>;
}

/// The values that λ may take: `scale` times 10^(step / 2).
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The mean diagonal entry of the centred Gram matrix, unless that is lost in rounding.
    pub scale: f64,
    lowest: i32,
}

impl Grid {
    /// The grid for `items` items, from the mean diagonal entry before and after centring.
    pub fn new(items: usize, diagonal: f64, centred_diagonal: f64) -> Self {
        let least = ABOVE_ROUNDING * f64::EPSILON * (items as f64).sqrt() * diagonal;
        let scale = centred_diagonal.max(least);
        if scale < f64::MIN_POSITIVE {
            // The items are all alike, so any λ will do.
            return Self { scale: 1.0, lowest: 0 };
        }
        let share = (least / scale).max(ABOVE_ROUNDING * f64::EPSILON);
        Self { scale, lowest: (2.0 * share.log10()).ceil() as i32 }
    }

    fn steps(self) -> RangeInclusive<i32> {
        self.lowest..=HIGHEST
    }
}

/// A λ and the solution for it.
pub(super) struct Solved {
    pub lambda: f64,
    pub solution: Col<f64>,
    /// The mean absolute leave-one-out residual, where λ was chosen by it.
    pub left_out: Option<f64>,
}

pub(super) fn given(system: &dyn System, lambda: f64, observer: &dyn Observer) -> Result<Solved> {
    let (matrix, right_side) = system.equations();
    let factor = matrix.factor(lambda, observer)?.ok_or(Error::Indefinite { lambda })?;
    Ok(Solved { lambda, solution: factor.solve(right_side), left_out: None })
}

/// Chooses λ for `system`, starting from the best for `pilot` if there is one.
pub(super) fn chosen(
    system: &dyn System,
    pilot: Option<&dyn System>,
    observer: &dyn Observer,
) -> Result<Solved> {
    let search = Search { system: pilot.unwrap_or(system), grid: system.grid(), observer };
    let mut best = search.descend(search.scan()?)?;
    if pilot.is_some() {
        best = Search { system, ..search }.descend(best.step)?;
    }
    Ok(Solved { left_out: Some(best.error), ..best.solved })
}

struct Trial {
    step: i32,
    error: f64,
    solved: Solved,
}

struct Search<'a> {
    system: &'a dyn System,
    grid: Grid,
    observer: &'a dyn Observer,
}

impl Search<'_> {
    fn trial(&self, step: i32) -> Result<Option<Trial>> {
        let lambda = self.grid.scale * 10f64.sqrt().powi(step);
        let (matrix, right_side) = self.system.equations();
        Ok(matrix.factor(lambda, self.observer)?.map(|factor| {
            let solution = factor.solve(right_side);
            let residuals = self.system.left_out(&factor, lambda, &solution);
            let error = residuals.iter().map(|r| r.abs()).sum::<f64>() / residuals.len() as f64;
            // A lone item leaves nothing to train on, and its residual is NaN.
            Trial {
                step,
                error: error.min(f64::INFINITY),
                solved: Solved { lambda, solution, left_out: None },
            }
        }))
    }

    /// The best of every other step, and the largest of those that are about as good.
    fn scan(&self) -> Result<i32> {
        let steps: Vec<i32> = self.grid.steps().step_by(2).collect();
        let trials = steps.into_par_iter().filter_map(|step| self.trial(step).transpose());
        let trials = trials.collect::<Result<Vec<_>>>()?;
        let least = trials.iter().map(|trial| trial.error).fold(f64::INFINITY, f64::min);
        let best = trials.iter().rfind(|trial| GAIN * trial.error <= least);
        Ok(best.map_or(HIGHEST, |trial| trial.step))
    }

    /// Walks from the first usable step at or above `start` for as long as the error falls.
    fn descend(&self, start: i32) -> Result<Trial> {
        let usable = (start..=LAST_RESORT).find_map(|step| self.trial(step).transpose());
        let mut best = usable.unwrap_or(Err(Error::Overflow))?;
        for direction in [-1, 1] {
            // The way back to the start has been tried already.
            if (start - best.step).signum() == direction {
                continue;
            }
            while self.grid.steps().contains(&(best.step + direction)) {
                match self.trial(best.step + direction)? {
                    Some(trial) if trial.error < GAIN * best.error => best = trial,
                    _ => break,
                }
            }
        }
        Ok(best)
    }
}
