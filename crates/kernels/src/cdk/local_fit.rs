//! Fitting [`Cdk`](crate::Cdk): the mean contexts, and the number of iterations that reaches a
//! tolerance.

use rayon::prelude::*;

use super::pair::NEGLIGIBLE;
use super::{ContextNorm, FittedCdk, Rule};
use crate::builder::Settings;
use crate::error::{Error, Result};
use crate::{FittedKernel, NodeSet, Observer, PointSet, Scratch, observer};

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
    let mut kernel = FittedCdk::unfitted(settings, rule, sets, observer)?;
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
}
