//! How long an exact job will take, and whether it fits in memory.

use std::fmt;

use sysinfo::System;

use crate::error::{Error, Result, bytes};
use crate::fitted::Fitted;
use crate::sets::Sets;
use crate::{Corpus, KernelKind, Options, Run};

const MATRIX_ADVICE: &str =
    "use --landmarks 4096, which needs no Gram matrix in eval and train, or --limit";
/// Prepared sets and blocks of an exact job.
const WORKING_MEMORY: u64 = 150 << 20;
/// Below this, asking the system is not worth its time.
const SURELY_FITS: u64 = 64 << 20;
/// Jobs with fewer pairs of points than this are not timed.
const SURELY_QUICK: f64 = 5e8;

pub(crate) fn available() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let contained = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // Zero means that the platform does not tell.
    Some(system.available_memory().min(contained)).filter(|&free| free > 0).unwrap_or(u64::MAX)
}

pub(crate) fn require(needed: u64, what: String, advice: &'static str) -> Result<()> {
    let available = if needed < SURELY_FITS { u64::MAX } else { available() };
    if needed <= available {
        Ok(())
    } else {
        Err(Error::Memory { what, needed, available, advice })
    }
}

/// Room for `len` values, or a refusal where an allocation would end the process.
pub(crate) fn reserve<T>(
    len: usize,
    what: impl Fn() -> String,
    advice: &'static str,
) -> Result<Vec<T>> {
    let (needed, mut values) = ((len as u64).saturating_mul(size_of::<T>() as u64), Vec::new());
    require(needed, what(), advice)?;
    let refused = |_| {
        Error::Mismatch(format!(
            "{} needs about {} of memory, which the system refused; {advice}",
            what(),
            bytes(needed)
        ))
    };
    values.try_reserve_exact(len).map_err(refused)?;
    Ok(values)
}

pub(crate) fn matrix(rows: usize, columns: usize, fill: f64) -> Result<Vec<f64>> {
    let mut values = reserve(
        rows.saturating_mul(columns),
        || format!("a Gram matrix of {rows} × {columns}"),
        MATRIX_ADVICE,
    )?;
    values.resize(rows * columns, fill);
    Ok(values)
}

/// Refuses at once if a Gram matrix of this shape cannot be held.
pub fn check_memory(rows: usize, columns: usize) -> Result<()> {
    reserve::<f64>(
        rows.saturating_mul(columns),
        || format!("a Gram matrix of {rows} × {columns}"),
        MATRIX_ADVICE,
    )
    .map(drop)
}

/// Bytes of the blocks, or of the adjacency, that the largest set needs on all threads.
fn block_bytes(part: &Options, sizes: &[usize]) -> u64 {
    let per_pair = match part.kernel.unwrap_or_default() {
        KernelKind::Cdk | KernelKind::CdkPaper => 24,
        KernelKind::Sum | KernelKind::Match if !part.is_embedded() => 4,
        _ => 0,
    };
    let largest = sizes.iter().max().map_or(0, |&n| n as u64);
    per_pair * largest * largest * rayon::current_num_threads().min(sizes.len()) as u64
}

pub(crate) fn check_blocks(part: &Options, sets: &Sets, names: &[String]) -> Result<()> {
    let sizes = sets.sizes();
    let Some((name, size)) = names.iter().zip(&sizes).max_by_key(|entry| entry.1) else {
        return Ok(());
    };
    require(
        block_bytes(part, &sizes),
        format!("comparing item {name}, which has {size} points,"),
        "use --max-points, or fewer --threads",
    )
}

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
            let sets = corpus.sets(part, run)?;
            check_blocks(part, &sets, corpus.items().names())?;
            let sizes = sets.sizes();
            let mean = sizes.iter().sum::<usize>() as f64 / sizes.len().max(1) as f64;
            estimate.bytes += sets.bytes() + block_bytes(part, &sizes);
            let iterations =
                part.iterations.filter(|_| part.reads("iterations")).unwrap_or(1).max(1) as f64;
            // One step with 64 cells costs several with 16, and fitting takes a pass for each step.
            let (passes, weight) = if part.kernel == Some(KernelKind::CdkPaper) {
                (2.0 + 0.5 * (iterations + 1.0), 10.0)
            } else {
                (1.0, 1.0)
            };
            if pairs as f64 * mean * mean * iterations * weight < SURELY_QUICK {
                continue;
            }
            let mut by_size: Vec<usize> = (0..sizes.len()).collect();
            by_size.sort_by_key(|&i| sizes[i]);
            let count = ((2000.0 / mean) as usize).clamp(1, 12).min(sizes.len());
            let sample = sets.select(&Vec::from_iter(
                (0..count).map(|k| by_size[(2 * k + 1) * sizes.len() / (2 * count)]),
            ));
            // Whatever fails here fails again in the job, with the item's name.
            let timed = Fitted::new(&part.unfitted()?, &sample, &())
                .and_then(|kernel| kernel.time_pairs(&sample));
            let seconds =
                timed.unwrap_or(0.0) * pairs as f64 * passes / rayon::current_num_threads() as f64;
            estimate.seconds += seconds;
            // A lifted point costs about as much as 3,000 exact pairs of points.
            let cheaper = pairs as f64 * mean > 3.0 * 3000.0 * corpus.len() as f64;
            estimate.landmarks_help |= cheaper
                && seconds > 20.0
                && Options { landmarks: Some(4096), ..part.clone() }.unfitted().is_ok();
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
