//! How long an exact job will take, and how much memory.

use std::fmt;

use crate::error::{Result, bytes};
use crate::items::Set;
use crate::{Corpus, Options, Run, memory};

/// Prepared sets and blocks of an exact job.
const WORKING_MEMORY: u64 = 150 << 20;
/// Jobs with fewer steps on pairs of points than this are not timed.
const SURELY_QUICK: f64 = 5e8;

/// The cost of an exact job, extrapolated from a few pairs of its sets.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Pairs of sets to compare.
    pub pairs: u64,
    /// Seconds on the current number of threads, fitting included; 0 for a job too small to time.
    pub seconds: f64,
    /// Bytes of features, matrix and working memory.
    pub bytes: u64,
    /// Whether landmarks apply and would be several times faster.
    pub landmarks_help: bool,
}

impl Estimate {
    /// For `pairs` pairs of sets like those of `corpus`. It extracts the features, which the job
    /// then reuses.
    pub fn new(options: &Options, corpus: &Corpus, pairs: u64, run: Run<'_>) -> Result<Self> {
        let options = corpus.resolve(options)?;
        let mut estimate =
            Self { pairs, seconds: 0.0, bytes: 16 * pairs + WORKING_MEMORY, landmarks_help: false };
        for part in options.components().iter().filter(|part| !part.is_embedded()) {
            let mut sets = corpus.sets(part, run)?;
            let cost = (part.method().cost)(part);
            let mean = sets.iter().map(Set::len).sum::<usize>() as f64 / sets.len().max(1) as f64;
            estimate.bytes +=
                sets.iter().map(Set::bytes).sum::<u64>() + memory::working_bytes(part, &sets);
            if pairs as f64 * mean * mean * cost.steps < SURELY_QUICK {
                continue;
            }
            sets.sort_by_key(Set::len);
            let count = ((2000.0 / mean) as usize).clamp(1, 12).min(sets.len());
            let sample = (0..count).map(|k| sets[(2 * k + 1) * sets.len() / (2 * count)].clone());
            let sample = Vec::from_iter(sample);
            // Whatever fails here fails again in the job, with the item's name.
            let timed = (part.learner()?.fit)(&sample, &())
                .and_then(|kernel| kernel.seconds_per_pair(&sample));
            let threads = rayon::current_num_threads() as f64;
            let seconds = timed.unwrap_or(0.0) * pairs as f64 * (1.0 + cost.passes) / threads;
            estimate.seconds += seconds;
            // A lifted point costs about as much as 3,000 exact pairs of points.
            let cheaper = pairs as f64 * mean > 3.0 * 3000.0 * corpus.len() as f64;
            estimate.landmarks_help |= cheaper
                && seconds > 20.0
                && Options { landmarks: Some(4096), ..part.clone() }.learner().is_ok();
        }
        Ok(estimate)
    }

    /// Whether the job is worth announcing and checkpointing.
    pub fn is_long(&self) -> bool {
        self.seconds >= 5.0
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = match self.seconds {
            s if s < 90.0 => format!("{s:.0} s"),
            s if s < 5400.0 => format!("{:.0} min", s / 60.0),
            s if s < 172_800.0 => format!("{:.1} h", s / 3600.0),
            s => format!("{:.0} days", s / 86_400.0),
        };
        write!(
            formatter,
            "comparing {} pairs of sets exactly: estimated time {time}, memory {}",
            self.pairs,
            bytes(self.bytes)
        )?;
        if self.landmarks_help {
            write!(formatter, "; --landmarks 4096 approximates this kernel in linear time")?;
        }
        Ok(())
    }
}
