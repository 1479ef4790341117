//! The fitted map from points to short vectors.
//!
//! The [lift](crate::lift) z is thousands of values long, nearly all of them sums of neighbours.
//! Those sums lie close to the few leading directions of the descriptors, so they are projected on
//! these first, and only their length is taken in full. The principal directions of what is left
//! are then several times cheaper to find and to apply.

use faer::Mat;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

use crate::error::{Error, Result, expect, within};
use crate::lift::{Ingredients, Lift};
use crate::pca::{Axes, Cloud, Effort, rows};
use crate::sampling::Drawn;
use crate::simd::bytes::{FAR, LEAST_UNIT, Packed};
use crate::{Observer, PointSet, observer, simd};

const EFFORT: Effort = Effort { slack: 32, passes: 2 };
/// The values kept of all a point's sums of neighbours, and the points sampled, for each direction.
const SUMS_PER_DIRECTION: usize = 8;
const POINTS_PER_DIRECTION: usize = 32;
/// A set costs about the same however few of its points are drawn, so no fewer than these are.
const POINTS_PER_SET: usize = 32;
/// The most values in a sample.
const SAMPLE_VALUES: usize = 25_000_000;

/// How large the stages of a reduction are.
struct Shape {
    /// The values kept of each sum of neighbours.
    kept: usize,
    /// The length of the narrowed z.
    width: usize,
    /// The points to fit to.
    points: usize,
}

impl Shape {
    fn new(lift: &Lift, rank: usize, dim: usize, cells: usize) -> Self {
        let terms = lift.terms(cells);
        let kept =
            (SUMS_PER_DIRECTION * rank).checked_div(terms).map_or(1, |kept| kept.max(8)).min(dim);
        let width = lift.width(dim, cells, kept).max(1);
        let points = (POINTS_PER_DIRECTION * rank.max(64)).min(SAMPLE_VALUES / width).max(2 * rank);
        Self { kept, width, points }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reduction {
    cells: usize,
    /// The leading directions of the descriptors.
    basis: Axes,
    /// The mean of the narrowed z.
    mean: Vec<f32>,
    /// Its principal directions.
    axes: Axes,
    /// A random isometry, which gives all values of a short vector about the same size.
    rotation: Axes,
    /// What 1 stands for in a short vector.
    step: f32,
}

impl Reduction {
    /// The units of work that fitting reports.
    pub(crate) const STAGES: u64 = 3;

    pub(crate) fn check_rank(rank: usize) -> Result<()> {
        within("rank", rank as f64, 1.0, Packed::MAX_WIDTH as f64)
    }

    /// The sets that fitting has any use for.
    pub(crate) fn sample_size(rank: usize) -> usize {
        4 * rank.max(64)
    }

    /// Finds `rank` directions from the `drawn` sets, of which there must be one, with descriptors
    /// of `dim` values.
    pub(crate) fn fit<S: PointSet>(
        drawn: &Drawn<'_, S>,
        dim: usize,
        rank: usize,
        rng: &mut ChaCha8Rng,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let lift = drawn.lift;
        let shape = Shape::new(lift, rank, dim, drawn.cells);
        let each = shape.points.div_ceil(drawn.sets.len()).max(POINTS_PER_SET);
        let mut points = 0;
        let enough = drawn.sets.iter().position(|(_, set)| {
            points += set.descriptors().len().min(each);
            points >= shape.points
        });
        let count = enough.map_or(drawn.sets.len(), |last| last + 1);

        let normalise = |set: &S, out: &mut _| lift.norm.block(set.descriptors()).map(|f| *out = f);
        let cloud = Cloud { runs: drawn.rows(count, each, normalise, |rows| rows)?, width: dim };
        let basis = cloud.leading::<f32>(shape.kept.min(cloud.len()), EFFORT, rng)?;
        let basis = Axes::new(basis.as_ref());
        drop(cloud);
        observer::advance(observer, 1)?;

        let narrow = |set: &S, out: &mut _| {
            let set = drawn.ingredients(set)?;
            lift.apply_narrow(&set, set.squares()?, &basis, out).map(drop)
        };
        let runs = drawn.rows(count, each, narrow, |rows| rows)?;
        let mut cloud = Cloud { runs, width: lift.width(dim, drawn.cells, basis.count()) };
        observer::advance(observer, 1)?;

        let mean = cloud.centre();
        let directions = rank.min(cloud.width).min(cloud.len());
        let axes = Axes::new(cloud.leading::<f32>(directions, EFFORT, rng)?.as_ref());
        let random = |_, _| rng.random::<f32>() - 0.5;
        let rotation = Mat::from_fn(rank.next_multiple_of(4), directions, random);
        let rotation = Axes::new(rotation.qr().compute_thin_Q().transpose());
        let mut largest = 0.0;
        for run in &cloud.runs {
            let short = rotation.project(axes.project(rows(run, cloud.width))?.as_faer())?;
            largest = short.entries().map(f32::abs).fold(largest, f32::max);
        }
        let step = (largest / 127.0).max((LEAST_UNIT / 2.0).sqrt() as f32);
        observer::advance(observer, 1)?;
        Ok(Self { cells: drawn.cells, basis, mean, axes, rotation, step })
    }

    /// The length of a short vector: the rank, rounded up to a multiple of 4.
    pub(crate) fn width(&self) -> usize {
        self.rotation.count()
    }

    /// What 1 in a dot product of short vectors adds to an exponent.
    pub(crate) fn unit(&self) -> f64 {
        2.0 * f64::from(self.step).powi(2)
    }

    /// Refuses a stored reduction that the 8-bit loop cannot take.
    pub(crate) fn check(&self) -> Result<()> {
        Self::check_rank(self.width())?;
        expect("values in a short vector", self.width().next_multiple_of(4), self.width())?;
        within("the step of short vectors", self.step.into(), 1e-4, f32::MAX.into())
    }

    /// Each point's unrounded short vector, and its squared distance from the mean of z, given
    /// the set's [`squares`](Ingredients::squares).
    pub(crate) fn reduce(
        &self,
        lift: &Lift,
        set: &Ingredients,
        squares: Vec<f64>,
    ) -> Result<(Block<f32>, Vec<f64>)> {
        self.check()?;
        expect("cells", self.cells, set.cells())?;
        let mut narrow = Block::default();
        let mut squares = lift.apply_narrow(set, squares, &self.basis, &mut narrow)?;
        expect("values in the mean", narrow.columns(), self.mean.len())?;
        for x in 0..narrow.rows() {
            narrow.row_mut(x).iter_mut().zip(&self.mean).for_each(|(z, mean)| *z -= mean);
        }
        simd::add_row_squares(&narrow, &mut squares);
        if !squares.iter().sum::<f64>().is_finite() {
            return Err(Error::Unsupported(
                "the sums of neighbours overflow; scale the weights down",
            ));
        }
        let principal = self.axes.project(narrow.as_faer())?;
        Ok((self.rotation.project(principal.as_faer())?, squares))
    }

    /// Rounds short vectors to bytes. Whatever of a point's entry in `squares` its vector does not
    /// account for, clipping included, becomes its remainder.
    pub(crate) fn round(&self, vectors: &Block<f32>, squares: &[f64]) -> Packed {
        let origin = vec![0.0; vectors.columns()];
        let mut steps = origin.clone();
        let mut bytes = Vec::with_capacity(vectors.rows() * vectors.columns());
        let remainders = squares.iter().enumerate().map(|(x, square)| {
            for (steps, value) in steps.iter_mut().zip(vectors.row(x)) {
                *steps = (value / self.step).clamp(-127.0, 127.0);
            }
            bytes.extend(steps.iter().map(|&steps| (steps + 0.5_f32.copysign(steps)) as i8));
            let left = square / self.unit() - simd::squared_distance(&steps, &origin) / 2.0;
            (left.round() as u32).min(FAR)
        });
        let remainders = Vec::from_iter(remainders);
        Packed::new(&bytes, vectors.columns(), &remainders)
    }

    /// Moves short vectors to where rounding them changes nothing.
    pub(crate) fn snap(&self, vectors: &mut [f32]) {
        vectors
            .iter_mut()
            .for_each(|v| *v = (*v / self.step).clamp(-127.0, 127.0).round() * self.step);
    }

    /// Bytes that fitting to at most `points` points takes, and that reducing takes for each point
    /// of a set.
    pub(crate) fn memory(
        lift: &Lift,
        rank: usize,
        dim: usize,
        cells: usize,
        points: usize,
    ) -> [f64; 2] {
        let shape = Shape::new(lift, rank, dim, cells);
        let points = points.min(shape.points);
        let fit = Cloud::memory::<f32>(points, shape.width, rank.min(points), EFFORT);
        [fit, 4.0 * (shape.width as f64 + 2.0 * dim as f64 + 3.0 * rank as f64)]
    }
}
