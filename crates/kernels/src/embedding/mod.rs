//! One vector per set, in time linear in the number of sets.
//!
//! Each point is [lifted](lift) to a vector z on which the kernel is exp(−‖z − z′‖²), z is reduced
//! by [PCA](pca), and the Gaussian is expanded on landmark points by [Nyström's method](nystrom).
//! The expansion is linear, so a set's vector is the sum of its points'.

mod lift;
mod nystrom;
mod pca;

use rand::seq::SliceRandom;
use rand::seq::index::sample;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Result, expect, within};
use crate::point_set::shared_dim;
use crate::{Cdk, FittedKernel, Observer, PointSet, Scratch, SetKernel, Sum, kmeans, observer};
use lift::Lift;
use nystrom::Nystrom;
use pca::Projection;

/// Sampled points per landmark, and Lloyd's rounds on them.
const POINTS_PER_LANDMARK: usize = 20;
const ROUNDS: usize = 5;
/// Points and sets go through the products in batches of exactly these sizes, zeros filling the
/// last. A set's vector therefore has the same bits whatever else is in the batch.
const POINT_BATCH: usize = 192;
const SET_BATCH: usize = 96;

/// An approximation of [`Cdk`] or the Gaussian [`Sum`] by one vector per set, fitted without labels.
///
/// It needs the squared distance and no codebook; for [`Cdk`], also a linear K⁰ and one iteration.
/// A point costs O(256 · (landmarks + cells · dim)) time, and a set O(landmarks²) more.
#[derive(Debug, Clone)]
pub struct Landmarks {
    lift: Lift,
    count: usize,
    seed: u64,
}

impl Landmarks {
    /// Approximates `kernel` with `count` landmarks, at most 16,384.
    pub fn for_cdk(kernel: &Cdk, count: usize) -> Result<Self> {
        Self::new(Lift::of_cdk(&kernel.0)?, count, kernel.0.seed)
    }

    /// Approximates `kernel` with `count` landmarks, at most 16,384.
    pub fn for_sum(kernel: &Sum, count: usize) -> Result<Self> {
        Self::new(Lift::of_sum(&kernel.0)?, count, kernel.0.seed)
    }

    fn new(lift: Lift, count: usize, seed: u64) -> Result<Self> {
        within("landmarks", count as f64, 1.0, 16_384.0)?;
        Ok(Self { lift, count, seed })
    }

    /// How many sets fitting looks at. A caller that streams its sets need only supply a random
    /// sample of this size.
    pub fn sample_size(&self) -> usize {
        (self.count * 3 / 5).max(512)
    }

    /// The lifted vectors of about `points` points, drawn evenly from `sets`, each run of them
    /// passed through `then`.
    fn draw<S: PointSet>(
        &self,
        sets: &[(usize, &S)],
        points: usize,
        then: impl Fn(Vec<f32>) -> Vec<f32> + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        let each = points.div_ceil(sets.len());
        let run = |run: &[(usize, &S)]| {
            let (mut lifted, mut rows) = (Block::default(), Vec::new());
            for &(index, set) in run {
                self.lift.apply(set, &mut lifted).map_err(|cause| cause.in_set(index))?;
                let rng = &mut kmeans::seeded(self.seed ^ (index as u64) << 20);
                rows.extend(
                    sample(rng, lifted.rows(), each.min(lifted.rows()))
                        .iter()
                        .flat_map(|x| lifted.row(x)),
                );
            }
            Ok(then(rows))
        };
        sets.par_chunks((512 / each).max(1)).map(run).collect()
    }
}

impl<S: PointSet> SetKernel<S> for Landmarks {
    type Fitted = Embedding;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<Embedding> {
        let dim = shared_dim(sets)?;
        let rng = &mut kmeans::seeded(self.seed);
        let mut chosen: Vec<_> =
            sets.iter().enumerate().filter(|(_, set)| !set.descriptors().is_empty()).collect();
        chosen.shuffle(rng);
        chosen.truncate(self.sample_size());
        observer.start("landmarks", ROUNDS as u64 + 3);

        let mut first = Block::default();
        self.lift.apply(chosen[0].1, &mut first).map_err(|cause| cause.in_set(chosen[0].0))?;
        let width = first.columns();
        let points = Projection::sample_size(width);
        let sample =
            self.draw(&chosen[..chosen.len().min(points.div_ceil(16))], points, |rows| rows)?;
        let projection = Projection::fit(sample, width, rng)?;
        observer::advance(observer, 1)?;

        let reduced = self
            .draw(&chosen, (POINTS_PER_LANDMARK * self.count).max(20_000), |rows| {
                projection.of_rows(&rows)
            })?
            .concat();
        observer::advance(observer, 1)?;
        let clusters =
            kmeans::cluster(&reduced, projection.reduced(), self.count, ROUNDS, rng, observer)?;
        let nystrom = Nystrom::new(
            kmeans::means(&reduced, projection.reduced(), &clusters),
            projection.reduced(),
        );
        drop(reduced);
        nystrom.expansion()?;
        observer::advance(observer, 1)?;
        Ok(Embedding { lift: self.lift.clone(), dim, projection, nystrom })
    }
}

/// Fitted [`Landmarks`]: a map from sets to vectors whose inner products approximate the kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Embedding {
    lift: Lift,
    dim: usize,
    projection: Projection,
    nystrom: Nystrom,
}

impl Embedding {
    /// The length of a set's vector: the number of landmarks, or fewer if the sets had fewer
    /// distinct points.
    pub fn dim(&self) -> usize {
        self.nystrom.landmarks()
    }

    /// The vectors of `sets`, row after row. An empty set's is zero.
    pub fn embed<S: PointSet>(&self, sets: &[S]) -> Result<Vec<f32>> {
        let expansion = self.nystrom.expansion()?;
        self.projection.check()?;
        expect("reduced dimensions", self.projection.reduced(), expansion.reduced())?;
        let mut vectors = vec![0.0; sets.len() * self.dim()];
        // Summing over points and whitening want batches of different sizes.
        let mean_size =
            sets.iter().map(|set| set.descriptors().len()).sum::<usize>() / sets.len().max(1);
        let run = (8 * POINT_BATCH / mean_size.max(1)).clamp(1, SET_BATCH);
        let runs = sets.par_chunks(run).zip(vectors.par_chunks_mut(run * self.dim())).enumerate();
        runs.try_for_each_init(Buffers::default, |buffers, (at, (sets, sums))| {
            self.sum_points(sets, at * run, sums, buffers)
        })?;
        vectors.par_chunks_mut(SET_BATCH * self.dim()).for_each(|batch| expansion.whiten(batch));
        Ok(vectors)
    }

    /// Adds every point's kernel values against the landmarks to its set's row of `sums`.
    fn sum_points<S: PointSet>(
        &self,
        sets: &[S],
        first: usize,
        sums: &mut [f32],
        buffers: &mut Buffers,
    ) -> Result<()> {
        let Buffers { lifted, batch, reduced, values } = buffers;
        let expansion = self.nystrom.expansion()?;
        batch.reshape(POINT_BATCH, self.projection.width());
        let mut owners = Vec::with_capacity(POINT_BATCH);
        let mut flush = |batch: &mut Block<f32>, owners: &mut Vec<usize>| {
            (owners.len()..POINT_BATCH).for_each(|row| batch.row_mut(row).fill(0.0));
            self.projection.of_block(batch, reduced);
            expansion.against_landmarks(reduced, values);
            for (row, owner) in owners.drain(..).enumerate() {
                sums[owner * self.dim()..]
                    .iter_mut()
                    .zip(values.row(row))
                    .for_each(|(sum, value)| *sum += value);
            }
        };
        for (index, set) in sets.iter().enumerate().filter(|(_, set)| !set.descriptors().is_empty())
        {
            let mut lift = || {
                set.descriptors().expect_dim(self.dim)?;
                self.lift.apply(set, lifted)?;
                expect("values in a lifted point", self.projection.width(), lifted.columns())
            };
            lift().map_err(|cause| cause.in_set(first + index))?;
            for point in 0..lifted.rows() {
                batch.row_mut(owners.len()).copy_from_slice(lifted.row(point));
                owners.push(index);
                if owners.len() == POINT_BATCH {
                    flush(batch, &mut owners);
                }
            }
        }
        if !owners.is_empty() {
            flush(batch, &mut owners);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Buffers {
    lifted: Block<f32>,
    batch: Block<f32>,
    reduced: Block<f32>,
    values: Block<f32>,
}

/// For many sets, [`Embedding::embed`] is several times faster than preparing them one by one.
impl<S: PointSet> FittedKernel<S> for Embedding {
    type Prepared = Vec<f32>;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<Vec<f32>> {
        self.embed(std::slice::from_ref(set))
    }

    fn compare(&self, a: &Vec<f32>, b: &Vec<f32>, _: &mut Scratch) -> Result<f64> {
        Ok(a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum())
    }

    fn footprint(&self, _: &S) -> usize {
        4 * self.dim()
    }
}
