//! Timing a kernel on a few sets, to foresee a job on many.

use std::time::Instant;

use crate::error::{Error, Result};
use crate::{FittedKernel, Scratch};

/// The mean seconds that one thread takes over a pair of `sets`.
pub fn seconds_per_pair<S>(kernel: &impl FittedKernel<S>, sets: &[S]) -> Result<f64> {
    let scratch = &mut Scratch::default();
    let prepared = sets.iter().map(|set| kernel.prepare(set, scratch));
    let prepared = prepared.collect::<Result<Vec<_>>>()?;
    let mut round = || {
        let start = Instant::now();
        kernel.rehearse(&prepared, scratch)?;
        Ok::<_, Error>(start.elapsed().as_secs_f64())
    };
    // The first round also builds each set's layouts, so a second is the one to trust.
    let first = round()?;
    Ok(if first > 0.3 { first } else { round()? } / prepared.len().pow(2).max(1) as f64)
}
