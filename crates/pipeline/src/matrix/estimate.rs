//! How long a job will take, and how much memory.

use std::fmt;

use crate::error::{Result, bytes};
use crate::items::Set;
use crate::memory::{Work, working_bytes};
use crate::methods::rank::GAIN;
use crate::part::FittedPart;
use crate::{Corpus, Options, Run};

/// Jobs with fewer steps on pairs of points than this are not timed.
const SURELY_QUICK: f64 = 5e8;
/// What lifting a point to landmarks, and shortening it, cost in exact pairs of points.
const LIFTING: f64 = 3000.0;
const SHORTENING: f64 = 1000.0;

/// The cost of a job's matrices, extrapolated from a few pairs of its sets.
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
    /// Whether `rank` applies, would be several times faster, and is the better choice: it keeps
    /// nearly the exact values, so landmarks win only where it would still be slow.
    pub rank_helps: bool,
    is_exact: bool,
}

/// On a few sets that span the sizes.
fn seconds_per_pair(part: &Options, mut sets: Vec<Set>, mean: f64) -> Result<f64> {
    sets.sort_by_key(Set::len);
    let count = ((2000.0 / mean) as usize).clamp(1, 48).min(sets.len());
    let sample =
        Vec::from_iter((0..count).map(|k| sets[(2 * k + 1) * sets.len() / (2 * count)].clone()));
    let fitted = FittedPart::of_sets(part, sample.clone(), &[], Run::default())?;
    Ok(fitted.kernel.seconds_per_pair(&fitted.convert(part, sample, &[], Run::default())?)?)
}

impl Estimate {
    /// For `pairs` pairs of sets like those of `corpus`. It extracts the features, which the job
    /// then reuses.
    pub fn new(options: &Options, corpus: &Corpus, pairs: u64, run: Run<'_>) -> Result<Self> {
        let options = corpus.pin(options, run)?;
        corpus.extract_resolved(&options, run)?;
        let mut estimate = Self {
            pairs,
            seconds: 0.0,
            bytes: 16 * pairs,
            landmarks_help: false,
            rank_helps: false,
            is_exact: true,
        };
        for part in options.components().iter().filter(|part| !part.is_embedded()) {
            let sets = corpus.sets(part, run)?;
            run.check_sets(part, Work::Fit, &sets, corpus.items().names())?;
            estimate.bytes +=
                sets.iter().map(Set::bytes).sum::<u64>() + working_bytes(part, Work::Fit, &sets)?;
            estimate.is_exact &= !part.is_approximate();

            let cost = (part.method().cost)(part);
            let points = sets.iter().map(Set::len).sum::<usize>() as f64;
            let mean = points / sets.len().max(1) as f64;
            let gain = if part.is_approximate() { GAIN } else { 1.0 };
            let references = part.centre_size(corpus.len());
            let pairs = pairs + (references * (corpus.len() - references)) as u64;
            let steps = pairs as f64 * mean * mean / gain;
            if steps * cost.steps < SURELY_QUICK {
                continue;
            }
            // Whatever fails here fails again in the job, with the item's name.
            let each = seconds_per_pair(part, sets, mean).unwrap_or(0.0);
            let seconds =
                each * pairs as f64 * (1.0 + cost.passes) / rayon::current_num_threads() as f64;
            estimate.seconds += seconds;

            // It has chosen its approximations already.
            if options.is_auto() {
                continue;
            }
            let foreseen = |applies: Options, own_steps: f64| {
                let helps = 3.0 * own_steps < steps && applies.learner().is_ok();
                helps.then_some(seconds * own_steps / steps)
            };
            let landmarks =
                foreseen(Options { landmarks: Some(4096), ..part.clone() }, LIFTING * points);
            let landmarks = landmarks.filter(|_| seconds > 20.0);
            let rank = foreseen(
                Options { rank: Some(128), ..part.clone() },
                steps / GAIN + SHORTENING * points,
            );
            let is_better =
                |&rank: &f64| rank < 300.0 || landmarks.is_none_or(|other| rank < 3.0 * other);
            estimate.landmarks_help |= landmarks.is_some();
            estimate.rank_helps |= !part.is_approximate() && rank.filter(is_better).is_some();
        }
        Ok(estimate)
    }

    /// This job and then another.
    #[doc(hidden)]
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            bytes: self.bytes.max(next.bytes),
            landmarks_help: self.landmarks_help || next.landmarks_help,
            rank_helps: self.rank_helps || next.rank_helps,
            is_exact: self.is_exact && next.is_exact,
            ..next
        }
    }

    /// Whether the job is worth announcing and checkpointing.
    pub fn is_long(&self) -> bool {
        self.seconds >= 5.0
    }

    /// The time in a fitting unit.
    #[doc(hidden)]
    pub fn time(&self) -> String {
        match self.seconds {
            s if s < 90.0 => format!("{s:.0} s"),
            s if s < 5400.0 => format!("{:.0} min", s / 60.0),
            s if s < 172_800.0 => format!("{:.1} h", s / 3600.0),
            s => format!("{:.0} days", s / 86_400.0),
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.time();
        write!(
            formatter,
            "comparing {} pairs of sets{}: estimated time {time}, memory {}",
            self.pairs,
            if self.is_exact { " exactly" } else { "" },
            bytes(self.bytes)
        )?;
        if self.rank_helps {
            write!(formatter, "; --rank 128 gives nearly the same values many times faster")?;
        } else if self.landmarks_help {
            write!(formatter, "; --landmarks 4096 approximates this kernel in linear time")?;
        }
        Ok(())
    }
}
