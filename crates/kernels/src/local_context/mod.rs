//! Links between the points of a part and of a whole, by descriptor and by local context.
//!
//! `cdk`'s context spans a whole set, so it differs once the set is pasted into clutter. Here it
//! is a point's few nearest neighbours, and the kernel is kept only for *candidates*: the pairs
//! (x, y) in which y is among the nearest to x by descriptor. With D their squared distance,
//!
//! K ← balance(exp(−D/β + (α/β) · C)), C(x, y) = Σ K(x′, y′),
//!
//! starting from C = 0. The sum is over the candidates in which x′ is a neighbour of x, y′ is one
//! of y in the same sector or the next, and which turn by the same angle as (x, y), within 45°.
//! Balancing divides each entry by the root of the product of its row's and its column's sum, so
//! that a point that resembles many others speaks for none of them.

mod candidates;

use rayon::prelude::*;
use setkern_geometry::{Constellation, Frame, Keypoint, Neighbours, Partition};

use self::candidates::{Candidate, nearest};
use crate::error::{Error, Result, expect, within};
use crate::observer::{Observer, advance};
use crate::{Correspondence, DescriptorNorm, PointSet};

/// The candidates of a point, at least.
const CANDIDATES: usize = 8;
/// Against a set of up to this many points, and up to as many pairs as two such sets have, every
/// pair is a candidate. Context can then tell apart points whose descriptors are the same.
const SMALL_SET: usize = 256;
/// The links of a point that are handed on.
const LINKS: usize = 3;
/// Neighbours that tie for the last place all stay, up to this many times the number asked for.
const MOST_TIES: usize = 2;

/// Proposes links between two sets of which one may show only a part of the other.
///
/// It takes O(n m d) time for sets of n and m points with d values each, and O((n + m) d) memory.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::LocalContext;
///
/// // Sixty points of only four kinds, and the thirty that lie furthest left.
/// let points = (0..60).map(|i| Keypoint::new(f64::from(i), f64::from(i * i * i % 61)));
/// let kinds = (0..60).flat_map(|i| (0..4).map(move |k| f32::from(i * i % 67 % 4 == k)));
/// let whole = Constellation::new(points.collect(), kinds.collect(), 4)?;
/// let part = whole.select(&Vec::from_iter(0..30))?;
///
/// let links = LocalContext::default().links(&part, &whole, &())?;
/// assert!(links[..10].iter().all(|link| link.from == link.to));
/// # Ok::<(), setkern_kernels::Error>(())
/// ```
///
/// [`links`](Self::links) lists its errors.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LocalContext {
    /// The weight of the context.
    pub alpha: f64,
    /// The width of the kernel between descriptors.
    pub beta: f64,
    /// The number of updates, up to 100. With 0, descriptors alone decide.
    pub iterations: usize,
    /// How many of its nearest neighbours are a point's context, from 1 to 256.
    pub neighbours: usize,
    /// The sectors around a point, from 1 to 64.
    pub sectors: usize,
    /// What directions are measured from. Sets without orientations are taken as upright.
    pub frame: Frame,
    /// How descriptors are normalised.
    pub descriptor_norm: DescriptorNorm,
}

impl Default for LocalContext {
    fn default() -> Self {
        Self {
            alpha: 0.05,
            beta: 0.1,
            iterations: 3,
            neighbours: 24,
            sectors: 16,
            frame: Frame::Point,
            descriptor_norm: DescriptorNorm::Root,
        }
    }
}

/// For each point, its neighbours and their sectors.
type Surroundings = Vec<Vec<(u32, u8)>>;

/// The candidates, `width` for each point of the first set, and what their context is made of.
struct Table {
    candidates: Vec<Candidate>,
    width: usize,
    /// The cosine and sine of the angle by which each turns.
    turns: Vec<[f32; 2]>,
    around: [Surroundings; 2],
}

impl LocalContext {
    /// Checks the parameters.
    ///
    /// # Errors
    /// If one is out of its range.
    pub fn check(&self) -> Result<()> {
        within("alpha", self.alpha, 0.0, 1e6)?;
        within("beta", self.beta, 1e-6, 1e18)?;
        within("iterations", self.iterations as f64, 0.0, 100.0)?;
        within("neighbours", self.neighbours as f64, 1.0, 256.0)?;
        within("sectors", self.sectors as f64, 1.0, 64.0)
    }

    /// The three best links of each point of `a`, all in the order of their values, from the
    /// highest. A value is K · (1 + C): it grows with the neighbours that bear the link out.
    ///
    /// # Errors
    /// If a parameter is out of its range, the descriptors differ in length or cannot be
    /// normalised, or `observer` cancels.
    pub fn links(
        &self,
        a: &Constellation,
        b: &Constellation,
        observer: &dyn Observer,
    ) -> Result<Vec<Correspondence>> {
        self.check()?;
        if a.is_empty() || b.is_empty() {
            return Ok(Vec::new());
        }
        expect("values in a descriptor", a.dim(), b.dim())?;
        observer.start("links", (a.len() + self.iterations) as u64);
        let table = self.table(a, b, observer)?;
        let mut context = vec![0.0; table.candidates.len()];
        let mut kernel = self.balanced(&table, &context);
        for _ in 0..self.iterations {
            context = self.context(&table, &kernel);
            kernel = self.balanced(&table, &context);
            advance(observer, 1)?;
        }
        let link = |at: usize| Correspondence {
            from: at / table.width,
            to: table.candidates[at].to,
            value: kernel[at] * (1.0 + context[at]),
        };
        let by_value = |x: &Correspondence, y: &Correspondence| y.value.total_cmp(&x.value);
        let mut links = Vec::new();
        for from in 0..a.len() {
            let mut own = Vec::from_iter((from * table.width..).take(table.width).map(link));
            own.sort_by(by_value);
            links.extend(own.into_iter().take(LINKS));
        }
        links.sort_by(by_value);
        Ok(links)
    }

    fn table(
        &self,
        a: &Constellation,
        b: &Constellation,
        observer: &dyn Observer,
    ) -> Result<Table> {
        let is_small = b.len() <= SMALL_SET && a.len() * b.len() <= SMALL_SET * SMALL_SET;
        let width = if is_small { b.len() } else { CANDIDATES.min(b.len()) };
        let normalised = |set: &Constellation, index: usize| {
            let block = self.descriptor_norm.block(PointSet::descriptors(set));
            block.map_err(|cause: Error| cause.in_set(index))
        };
        let candidates = nearest(&normalised(a, 0)?, &normalised(b, 1)?, width, observer)?;

        let is_turning = self.frame == Frame::Point && a.is_oriented() && b.is_oriented();
        let turn = |(at, candidate): (usize, &Candidate)| {
            let angle = b.keypoints()[candidate.to].angle - a.keypoints()[at / width].angle;
            if is_turning { [angle.cos() as f32, angle.sin() as f32] } else { [1.0, 0.0] }
        };
        let turns = candidates.iter().enumerate().map(turn).collect();
        let partition = Partition::new(self.sectors, 1)?
            .with_radius_px(1e101)?
            .with_neighbours(self.neighbours)?
            .with_frame(if is_turning { Frame::Point } else { Frame::Upright });
        let around = [a, b].map(|set| match self.iterations {
            0 => vec![Vec::new(); set.len()],
            _ => surroundings(&partition, set, MOST_TIES * self.neighbours),
        });
        Ok(Table { candidates, width, turns, around })
    }

    /// C for each candidate.
    fn context(&self, table: &Table, kernel: &[f64]) -> Vec<f64> {
        let Table { candidates, width, turns, around } = table;
        let is_next =
            |s: u8, t: u8| s.abs_diff(t) <= 1 || s.abs_diff(t) as usize == self.sectors - 1;
        let mut context = vec![0.0; candidates.len()];
        context.par_chunks_mut(*width).enumerate().for_each(|(x, sums)| {
            // The candidates of x's neighbours, by the point at which they end.
            let mut voters = Vec::new();
            for &(neighbour, sector) in &around[0][x] {
                let own = (neighbour as usize * width..).take(*width);
                voters.extend(own.map(|at| (candidates[at].to as u32, sector, at)));
            }
            voters.sort_unstable();
            for (at, sum) in (x * width..).zip(sums) {
                let [cos, sin] = turns[at];
                for &(end, sector) in &around[1][candidates[at].to] {
                    let first = voters.partition_point(|voter| voter.0 < end);
                    for &(_, own, voter) in voters[first..].iter().take_while(|v| v.0 == end) {
                        let cosine = cos * turns[voter][0] + sin * turns[voter][1];
                        if is_next(own, sector) && cosine > std::f32::consts::FRAC_1_SQRT_2 {
                            *sum += kernel[voter];
                        }
                    }
                }
            }
        });
        context
    }

    /// K for each candidate. The sums are taken in logarithms, so nothing overflows.
    fn balanced(&self, table: &Table, context: &[f64]) -> Vec<f64> {
        let exponent = |(candidate, context): (&Candidate, &f64)| {
            (self.alpha * context - f64::from(candidate.distance)) / self.beta
        };
        let exponents = Vec::from_iter(table.candidates.iter().zip(context).map(exponent));
        let row = |at: usize| at / table.width;
        let column = |at: usize| table.candidates[at].to;
        let rows = log_sums(&exponents, table.around[0].len(), row);
        let columns = log_sums(&exponents, table.around[1].len(), column);
        let entry = |(at, own): (usize, &f64)| own - (rows[row(at)] + columns[column(at)]) / 2.0;
        exponents.iter().enumerate().map(entry).map(f64::exp).collect()
    }
}

/// Goes through the points in batches, since in a crowd at one place all may tie.
fn surroundings(partition: &Partition, set: &Constellation, most: usize) -> Surroundings {
    let batch = |centres: &[Keypoint]| {
        let cells = partition.neighbours_around(set, centres);
        let of = |centre: usize| {
            let in_sector = |(cell, sector): (&Neighbours, u8)| {
                Vec::from_iter(cell.of(centre).iter().take(most).map(|&point| (point, sector)))
            };
            cells.iter().zip(0..).flat_map(in_sector).take(most).collect()
        };
        Surroundings::from_iter((0..centres.len()).map(of))
    };
    set.keypoints().par_chunks(1024).flat_map_iter(batch).collect()
}

/// ln Σ exp over each of `count` groups.
fn log_sums(exponents: &[f64], count: usize, group: impl Fn(usize) -> usize) -> Vec<f64> {
    let mut peaks = vec![f64::NEG_INFINITY; count];
    for (at, &exponent) in exponents.iter().enumerate() {
        peaks[group(at)] = exponent.max(peaks[group(at)]);
    }
    let mut sums = vec![0.0; count];
    for (at, exponent) in exponents.iter().enumerate() {
        sums[group(at)] += (exponent - peaks[group(at)]).exp();
    }
    peaks.iter().zip(sums).map(|(peak, sum)| peak + sum.ln()).collect()
}
