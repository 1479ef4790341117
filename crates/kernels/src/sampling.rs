//! The seeded samples of points and of sets that fits are made on.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use setkern_sparse::Block;

use crate::error::{Result, expect};
use crate::lift::{Ingredients, Lift};
use crate::point_set::shared_dim;
use crate::{DescriptorNorm, PointSet};

pub(crate) fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A seeded sample of the points of all sets, as rows of `dim` values.
pub(crate) struct Sample {
    pub(crate) dim: usize,
    pub(crate) raw: Vec<f32>,
    pub(crate) normalized: Vec<f32>,
}

impl Sample {
    pub(crate) fn draw<S: PointSet>(
        sets: &[S],
        most: usize,
        norm: DescriptorNorm,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self> {
        let dim = shared_dim(sets)?;
        let total = sets.iter().map(|set| set.descriptors().len()).sum();
        let mut chosen = sample(rng, total, most.min(total)).into_vec();
        chosen.sort_unstable();
        let mut raw = Vec::new();
        let mut normalized = vec![0.0; chosen.len() * dim];
        let (mut index, mut first) = (0, 0);
        for (at, out) in chosen.into_iter().zip(normalized.chunks_exact_mut(dim)) {
            while at - first >= sets[index].descriptors().len() {
                first += sets[index].descriptors().len();
                index += 1;
            }
            let row = sets[index].descriptors().row(at - first);
            norm.apply(at - first, row, out).map_err(|cause| cause.in_set(index))?;
            raw.extend(row);
        }
        Ok(Self { dim, raw, normalized })
    }
}

/// Sets that have points, in a seeded order, each with its place in the batch.
pub(crate) struct Drawn<'a, S> {
    pub(crate) sets: Vec<(usize, &'a S)>,
    pub(crate) lift: &'a Lift,
    /// The cells of the first, which the others must have too.
    pub(crate) cells: usize,
    seed: u64,
}

impl<'a, S: PointSet> Drawn<'a, S> {
    /// At most `most` of `sets`.
    pub(crate) fn new(
        lift: &'a Lift,
        sets: &'a [S],
        most: usize,
        seed: u64,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self> {
        let mut sets: Vec<_> =
            sets.iter().enumerate().filter(|(_, set)| !set.descriptors().is_empty()).collect();
        sets.shuffle(rng);
        sets.truncate(most);
        let cells = match sets.first() {
            Some(&(index, set)) => lift.ingredients(set).map_err(|e| e.in_set(index))?.cells(),
            None => 0,
        };
        Ok(Self { sets, lift, cells, seed })
    }

    /// The ingredients of one of the sets.
    pub(crate) fn ingredients(&self, set: &S) -> Result<Ingredients> {
        let ingredients = self.lift.ingredients(set)?;
        expect("cells", self.cells, ingredients.cells())?;
        Ok(ingredients)
    }

    /// Runs of rows: for up to `each` points of each of the first `count` sets, what `describe`
    /// makes of them. Each run is passed through `then`.
    pub(crate) fn rows(
        &self,
        count: usize,
        each: usize,
        describe: impl Fn(&S, &mut Block<f32>) -> Result<()> + Sync,
        then: impl Fn(Vec<f32>) -> Vec<f32> + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        let run = |run: &[(usize, &S)]| {
            let mut block = Block::default();
            let mut rows = Vec::new();
            for &(index, set) in run {
                describe(set, &mut block).map_err(|cause| cause.in_set(index))?;
                let rng = &mut seeded(self.seed ^ (index as u64) << 20);
                for x in sample(rng, block.rows(), each.min(block.rows())) {
                    rows.extend_from_slice(block.row(x));
                }
            }
            rows.shrink_to_fit();
            Ok(then(rows))
        };
        let runs: Vec<_> = self.sets[..count].par_chunks((512 / each).max(1)).map(run).collect();
        runs.into_iter().collect()
    }
}
