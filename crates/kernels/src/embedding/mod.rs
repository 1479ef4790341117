//! One vector per set, in time linear in the number of sets.
//!
//! Each point is [lifted](crate::lift) to a vector z on which the kernel is exp(−‖z − z′‖²), z is reduced
//! by [PCA](projection), and the Gaussian is expanded on landmark points by [Nyström's method](nystrom).
//! The expansion is linear, so a set's vector is the sum of its points'.

mod inner_product;
mod nystrom;
mod projection;

use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Result, expect, within};
use crate::lift::{Lift, Method};
use crate::pca::Cloud;
use crate::point_set::shared_dim;
use crate::rank::Reduction;
use crate::sampling::{Drawn, seeded};
use crate::simd::bytes;
use crate::{
    Cdk, FittedKernel, Memory, Observer, PointSet, Scratch, SetKernel, Sum, kmeans, observer,
};
use nystrom::Nystrom;
use projection::{COMPONENTS, EFFORT, Projection};

/// A lift longer than this is reduced as [`Landmarks::with_rank`] does, since its 256 principal
/// components alone would take a gigabyte.
const WIDEST_LIFT: usize = 1 << 20;
/// Sampled points per landmark, and Lloyd's rounds on them.
const POINTS_PER_LANDMARK: usize = 20;
const ROUNDS: usize = 5;
/// Points and sets go through the products in batches of exactly these sizes, zeros filling the
/// last. A set's vector therefore has the same bits whatever else is in the batch.
const POINT_BATCH: usize = 192;
const SET_BATCH: usize = 96;

/// An approximation of [`Cdk`] or the Gaussian [`Sum`] by one vector per set, fitted without labels.
///
/// It needs the squared distance and no codebook; for [`Cdk`], also a linear K⁰, one iteration, and
/// the default [`ContextNorm`](crate::ContextNorm) and [`Levels`](crate::Levels).
/// A point costs O(256 · (landmarks + cells · dim)) time, and a set O(landmarks²) more.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Cdk, FittedKernel, Landmarks, SetKernel};
///
/// let row = |order: [usize; 3]| {
///     let points = (0..3).map(|i| Keypoint::new(f64::from(i), 0.0)).collect();
///     let colours = order.iter().flat_map(|&c| (0..3).map(move |k| f32::from(k == c))).collect();
///     Constellation::new(points, colours, 3)
/// };
/// let sets = [row([0, 1, 2])?, row([1, 0, 2])?];
/// let cdk = Cdk::default();
/// let embedding = Landmarks::for_cdk(&cdk, 16)?.fit(&sets)?;
/// let vectors = embedding.embed(&sets)?;
///
/// // With a landmark for every point, the inner product is nearly exact.
/// let (a, b) = vectors.split_at(embedding.dim());
/// let product: f32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
/// assert!((f64::from(product) - cdk.fit(&sets)?.value(&sets[0], &sets[1])?).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses a kernel with other options than those above, a count outside 1 to 16,384, fitted
/// sets without any point, and a set that has not their length of descriptor or number of cells.
#[derive(Debug, Clone)]
pub struct Landmarks {
    lift: Lift,
    count: usize,
    rank: Option<usize>,
    seed: u64,
}

impl Landmarks {
    /// Approximates `kernel` with `count` landmarks, at most 16,384.
    pub fn for_cdk(kernel: &Cdk, count: usize) -> Result<Self> {
        Self::new(Lift::of_cdk(&kernel.0, Method::Landmarks)?, count, kernel.0.seed)
    }

    /// Approximates `kernel` with `count` landmarks, at most 16,384.
    pub fn for_sum(kernel: &Sum, count: usize) -> Result<Self> {
        Self::new(Lift::of_sum(&kernel.0, Method::Landmarks)?, count, kernel.0.seed)
    }

    fn new(lift: Lift, count: usize, seed: u64) -> Result<Self> {
        within("landmarks", count as f64, 1.0, 16_384.0)?;
        Ok(Self { lift, count, rank: None, seed })
    }

    /// Reduces points to `rank` bytes as [`Rank`](crate::Rank) does, in place of 256 floats, and
    /// compares them with the landmarks in 8-bit arithmetic, which is several times as fast.
    ///
    /// # Errors
    /// Unless `rank` is from 1 to 1,024.
    pub fn with_rank(self, rank: usize) -> Result<Self> {
        Reduction::check_rank(rank)?;
        Ok(Self { rank: Some(rank), ..self })
    }

    /// How many sets fitting looks at. A caller that streams its sets need only supply a random
    /// sample of this size.
    pub fn sample_size(&self) -> usize {
        (self.count * 3 / 5).max(512).max(self.rank.map_or(0, Reduction::sample_size))
    }

    /// What fitting and embedding allocate, for descriptors of `dim` values, `cells` cells and up
    /// to `largest` points in a set. The sets' adjacency and their vectors come on top.
    #[doc(hidden)]
    pub fn memory(&self, dim: usize, cells: usize, largest: usize) -> Memory {
        let count = self.count as f64;
        let sampled = (self.sample_size() as f64 * largest as f64) as usize;
        let batch = POINT_BATCH as f64;
        let (reduced, reducing, per_point, buffers) = match self.rank_for(dim, cells) {
            Some(rank) => {
                let [fit, per_point] = Reduction::memory(&self.lift, rank, dim, cells, sampled);
                (rank as f64, fit, per_point, 0.0)
            }
            None => {
                let width = self.lift.width(dim, cells, dim).max(1);
                let points = Projection::sample_size(width).min(sampled);
                let fit = Cloud::memory::<f64>(points, width, COMPONENTS, EFFORT);
                let per_point = 4.0 * (width as f64 + 2.0 * dim as f64);
                (width.min(COMPONENTS) as f64, fit, per_point, 4.0 * batch * width as f64)
            }
        };
        let clustering = 8.0 * self.points().min(sampled) as f64 * reduced;
        // The landmarks' matrix in `f64`, and its factor in `f32`.
        let factoring = (12.0 * count + 16.0 * reduced) * count;
        Memory {
            fit: reducing.max(clustering).max(factoring) as u64,
            per_thread: (per_point * largest as f64 + buffers + 8.0 * batch * count) as u64,
            per_point: 0,
        }
    }

    fn rank_for(&self, dim: usize, cells: usize) -> Option<usize> {
        self.rank.or((self.lift.width(dim, cells, dim) > WIDEST_LIFT).then_some(COMPONENTS))
    }

    /// How many points are clustered.
    fn points(&self) -> usize {
        (POINTS_PER_LANDMARK * self.count).max(20_000)
    }

    /// Fits the reducer, and returns it with the reduced points to cluster, row after row.
    fn reduce<S: PointSet>(
        &self,
        drawn: &Drawn<'_, S>,
        dim: usize,
        rng: &mut ChaCha8Rng,
        observer: &dyn Observer,
    ) -> Result<(Reducer, Vec<f32>)> {
        let all = drawn.sets.len();
        let each = self.points().div_ceil(all);
        if let Some(rank) = self.rank_for(dim, drawn.cells) {
            observer.start("landmarks", ROUNDS as u64 + 2 + Reduction::STAGES);
            let reduction = Reduction::fit(drawn, dim, rank, rng, observer)?;
            let reduce = |set: &S, out: &mut _| {
                let set = drawn.ingredients(set)?;
                (*out, _) = reduction.reduce(&self.lift, &set, set.squares()?)?;
                Ok(())
            };
            let reduced = drawn.rows(all, each, reduce, |rows| rows)?.concat();
            return Ok((Reducer::Bytes(reduction), reduced));
        }
        observer.start("landmarks", ROUNDS as u64 + 3);
        let lift = |set: &S, out: &mut _| self.lift.apply(&drawn.ingredients(set)?, out);
        let width = self.lift.width(dim, drawn.cells, dim);
        let points = Projection::sample_size(width);
        let count = all.min(points.div_ceil(16));
        let runs = drawn.rows(count, points.div_ceil(count), lift, |rows| rows)?;
        let projection = Projection::fit(Cloud { runs, width }, rng)?;
        observer::advance(observer, 1)?;
        let reduced = drawn.rows(all, each, lift, |rows| projection.of_rows(&rows))?.concat();
        Ok((Reducer::Floats(projection), reduced))
    }
}

impl<S: PointSet> SetKernel<S> for Landmarks {
    type Fitted = Embedding;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<Embedding> {
        let dim = shared_dim(sets)?;
        let rng = &mut seeded(self.seed);
        let drawn = Drawn::new(&self.lift, sets, self.sample_size(), self.seed, rng)?;
        let (reducer, reduced) = self.reduce(&drawn, dim, rng, observer)?;
        observer::advance(observer, 1)?;

        let width = reducer.reduced();
        let clusters = kmeans::cluster(&reduced, width, self.count, ROUNDS, rng, observer)?;
        let mut landmarks = kmeans::means(&reduced, width, &clusters);
        drop(reduced);
        if let Reducer::Bytes(reduction) = &reducer {
            reduction.snap(&mut landmarks);
        }
        let nystrom = Nystrom::new(landmarks, width);
        nystrom.expansion()?;
        observer::advance(observer, 1)?;
        Ok(Embedding { lift: self.lift.clone(), dim, projection: reducer, nystrom })
    }
}

/// How lifted points are made short.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Reducer {
    Floats(Projection),
    Bytes(Reduction),
}

impl Reducer {
    fn reduced(&self) -> usize {
        match self {
            Self::Floats(projection) => projection.reduced(),
            Self::Bytes(reduction) => reduction.width(),
        }
    }
}

/// Fitted [`Landmarks`]: a map from sets to vectors whose inner products approximate the kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Embedding {
    lift: Lift,
    dim: usize,
    projection: Reducer,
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
        expect("reduced dimensions", self.projection.reduced(), expansion.reduced())?;
        let mut vectors = vec![0.0; sets.len() * self.dim()];
        // Summing over points and whitening want batches of different sizes.
        let mean_size =
            sets.iter().map(|set| set.descriptors().len()).sum::<usize>() / sets.len().max(1);
        let run = (8 * POINT_BATCH / mean_size.max(1)).clamp(1, SET_BATCH);
        let runs = sets.par_chunks(run).zip(vectors.par_chunks_mut(run * self.dim())).enumerate();
        match &self.projection {
            Reducer::Floats(projection) => {
                projection.check()?;
                runs.try_for_each_init(Buffers::default, |buffers, (at, (sets, sums))| {
                    self.sum_floats(projection, sets, at * run, sums, buffers)
                })?;
            }
            Reducer::Bytes(reduction) => {
                reduction.check()?;
                let landmarks = reduction.round(expansion.landmarks(), &vec![0.0; self.dim()]);
                runs.try_for_each(|(at, (sets, sums))| {
                    self.sum_bytes(reduction, &landmarks, sets, at * run, sums)
                })?;
            }
        }
        vectors.par_chunks_mut(SET_BATCH * self.dim()).for_each(|batch| expansion.whiten(batch));
        Ok(vectors)
    }

    /// Adds every point's kernel values against the landmarks to its set's row of `sums`.
    fn sum_bytes<S: PointSet>(
        &self,
        reduction: &Reduction,
        landmarks: &bytes::Packed,
        sets: &[S],
        first: usize,
        sums: &mut [f32],
    ) -> Result<()> {
        let add = |set: &S, sums: &mut [f32]| -> Result<()> {
            set.descriptors().expect_dim(self.dim)?;
            let set = self.lift.ingredients(set)?;
            let (vectors, squares) = reduction.reduce(&self.lift, &set, set.squares()?)?;
            let points = reduction.round(&vectors, &squares);
            bytes::add_by_column(&points, landmarks, reduction.unit(), sums);
            Ok(())
        };
        for (index, (set, sums)) in sets.iter().zip(sums.chunks_mut(self.dim())).enumerate() {
            if !set.descriptors().is_empty() {
                add(set, sums).map_err(|cause| cause.in_set(first + index))?;
            }
        }
        Ok(())
    }

    /// The same in `f32`.
    fn sum_floats<S: PointSet>(
        &self,
        projection: &Projection,
        sets: &[S],
        first: usize,
        sums: &mut [f32],
        buffers: &mut Buffers,
    ) -> Result<()> {
        let Buffers { lifted, batch, reduced, values } = buffers;
        let expansion = self.nystrom.expansion()?;
        batch.reshape(POINT_BATCH, projection.width());
        let mut owners = Vec::with_capacity(POINT_BATCH);
        let mut flush = |batch: &mut Block<f32>, owners: &mut Vec<usize>| {
            (owners.len()..POINT_BATCH).for_each(|row| batch.row_mut(row).fill(0.0));
            projection.of_block(batch, reduced);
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
                self.lift.apply(&self.lift.ingredients(set)?, lifted)?;
                expect("values in a lifted point", projection.width(), lifted.columns())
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
