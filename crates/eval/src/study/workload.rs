//! How much an experiment has to compute, and how long that will take.

use setkern_pipeline::{Estimate, Options, Run};

use super::design::{Design, Protocol};
use super::error::Result;

/// What one kernel takes over all splits.
pub(super) struct Workload {
    /// The pairs of sets to compare.
    pairs: u64,
    /// The rows of the largest matrix that is held at once.
    pub(super) rows: usize,
    /// Its columns.
    pub(super) columns: usize,
}

/// The kernels of `candidates`, each once. Those that differ only in how they learn share one.
pub(super) fn distinct_kernels(candidates: &[Options]) -> Vec<Options> {
    let mut kernels = Vec::new();
    for kernel in candidates.iter().map(Options::essential) {
        kernels.extend((!kernels.contains(&kernel)).then_some(kernel));
    }
    kernels
}

impl Design<'_> {
    /// What computing the kernels of `rows` will cost, or an error if that cannot fit in memory.
    /// `None` for a precomputed matrix.
    pub fn estimate(&self, rows: &[Vec<Options>], run: Run<'_>) -> Result<Option<Estimate>> {
        let Some(corpus) = self.source.corpus() else { return Ok(None) };
        let mut total: Option<Estimate> = None;
        let mut timed: Vec<(Options, Estimate)> = Vec::new();
        for kernel in distinct_kernels(&self.resolve(rows)?.concat()) {
            // α and β change nothing in the cost, and a sweep over them shares most of it.
            let mut shape = kernel.clone();
            (shape.alpha, shape.beta) = (None, None);
            let (mut estimate, share) = match timed.iter().find(|known| known.0 == shape) {
                Some(known) => (known.1.clone(), if kernel.shares_contexts() { 0.1 } else { 1.0 }),
                None => {
                    let workload = self.workload(self.fits_once(&kernel));
                    if !kernel.is_embedded() {
                        run.check_matrix(workload.rows, workload.columns)?;
                    }
                    let estimate = Estimate::new(&kernel, corpus, workload.pairs, run)?;
                    timed.push((shape, estimate.clone()));
                    (estimate, 1.0)
                }
            };
            estimate.seconds *= share;
            total = Some(total.map_or(estimate.clone(), |earlier| earlier.then(estimate)));
        }
        Ok(total)
    }

    /// Whether one fit and one matrix over all items serve every split.
    pub(super) fn fits_once(&self, kernel: &Options) -> bool {
        match self.protocol {
            Protocol::Folds => true,
            Protocol::TrainPerClass(_) => {
                !kernel.learns_from_sets()
                    && self.workload(true).pairs <= self.workload(false).pairs
            }
            Protocol::Test(_) | Protocol::Pairs(_) => false,
        }
    }

    /// The work if the kernel is fitted `once` to all items, or else anew in each split.
    pub(super) fn workload(&self, once: bool) -> Workload {
        let pairs = |train: usize, test: usize| (train * (train + 1) / 2 + train * test) as u64;
        let all = self.items();
        if once {
            return Workload { pairs: pairs(all, 0), rows: all, columns: all };
        }
        if self.is_pairwise() {
            let tested = self.splits.iter().map(|split| split.test.len());
            let most = tested.clone().max().unwrap_or_default();
            let pairs = tested.map(|count| pairs(count, 0)).sum();
            return Workload { pairs, rows: most, columns: most };
        }
        Workload {
            pairs: self.splits.iter().map(|split| pairs(split.train.len(), split.test.len())).sum(),
            rows: all,
            columns: self.splits[0].train.len(),
        }
    }
}
