//! Fitting: the paper's normalisers, and the number of iterations that reaches a tolerance.

use rayon::prelude::*;

use super::{FittedCdk, Normaliser, Rule};
use crate::builder::Settings;
use crate::cdk::Buffers;
use crate::error::Result;
use crate::simd::{self, Float};
use crate::{Observer, PointSet};

fn unfitted<S: PointSet>(
    settings: &Settings,
    rule: Rule,
    sets: &[S],
    observer: &dyn Observer,
) -> Result<FittedCdk> {
    let minor = settings.fit_minor(sets, observer)?;
    Ok(FittedCdk { minor, alpha: settings.alpha, partition: settings.partition, rule })
}

pub(super) fn fit_unit<S: PointSet>(
    settings: &Settings,
    sets: &[S],
    observer: &dyn Observer,
) -> Result<FittedCdk> {
    let cap = settings.iterations();
    let mut kernel = unfitted(settings, Rule::Unit { iterations: cap }, sets, observer)?;
    let Some(tolerance) = settings.tolerance else { return Ok(kernel) };
    // One pass gives every residual up to its length, so doubling wastes at most half the work.
    let mut length = 2;
    loop {
        length = cap.min(2 * length);
        kernel.rule = Rule::Unit { iterations: length };
        let residuals = kernel.residuals::<f32, S>(sets, observer)?.0;
        if let Some(first) = residuals.iter().position(|&residual| residual <= tolerance) {
            kernel.rule = Rule::Unit { iterations: first + 1 };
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
    let mut kernel =
        unfitted(settings, Rule::Global { base_norm: 1.0, steps: Vec::new() }, sets, observer)?;
    let base_norm =
        kernel.totals::<T, S>("norm of K⁰", sets, 1, observer, &|a, b, buffers, out| {
            kernel.minor.base_block(&a.points, &b.points, &mut buffers.kernel)?;
            out[0] = simd::total(&buffers.kernel, true);
            Ok(())
        })?[0];

    let mut steps = Vec::new();
    for t in 0..settings.iterations() {
        kernel.rule = Rule::Global { base_norm, steps: steps.clone() };
        steps.push(Normaliser { centre: kernel.largest_context::<T, S>(sets, t)?, norm: 1.0 });
        kernel.rule = Rule::Global { base_norm, steps: steps.clone() };
        // The residual of iteration t needs that iteration's norm, so it comes one pass later.
        let watch = settings.tolerance.filter(|_| t > 0);
        let totals = kernel.totals::<T, S>(
            &format!("normaliser {}", t + 1),
            sets,
            2,
            observer,
            &|a, b, buffers, out| {
                let mut pair = match watch {
                    Some(_) => kernel.trace(a, b, t, buffers, |_, change, _| out[1] = change)?,
                    None => kernel.context_after(a, b, t, buffers)?,
                };
                if watch.is_some() {
                    pair.context()?;
                }
                out[0] = pair.total(&kernel.step(t, a, b));
                Ok(())
            },
        )?;
        if watch.is_some_and(|tolerance| totals[1] <= tolerance) {
            steps.pop();
            break;
        }
        steps[t].norm = totals[0];
    }
    kernel.rule = Rule::Global { base_norm, steps };
    Ok(kernel)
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
