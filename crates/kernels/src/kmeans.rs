//! Seeded k-means: k-means++ seeding, then Lloyd's iterations through matrix products.

use faer::{Accum, Mat};
use rand::RngExt;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::error::Result;
use crate::{Observer, observer, simd};

/// Points in one product against the centres.
const RUN: usize = 192;

/// Centres laid out for finding the nearest.
#[derive(Debug, Clone)]
pub(crate) struct Centres {
    matrix: Mat<f32>,
    half_squares: Vec<f32>,
    /// Subtracted from points and centres alike, so that products lose no digits to an offset.
    origin: Vec<f32>,
}

impl Centres {
    pub(crate) fn new(centres: &[f32], dim: usize) -> Self {
        let count = centres.len() / dim;
        let origin = centres[..dim].to_vec();
        let matrix = Mat::from_fn(count, dim, |c, k| centres[c * dim + k] - origin[k]);
        let half_squares = centres
            .chunks_exact(dim)
            .map(|c| 0.5 * simd::squared_distance(c, &origin) as f32)
            .collect();
        Self { matrix, half_squares, origin }
    }

    pub(crate) fn nearest(&self, points: &[f32]) -> Vec<u32> {
        let dim = self.origin.len();
        let mut nearest = Vec::new();
        let mut products = Mat::zeros(self.matrix.nrows(), RUN.min(points.len() / dim));
        for run in points.chunks(RUN * dim) {
            let run = Mat::from_fn(dim, run.len() / dim, |k, point| {
                run[point * dim + k] - self.origin[k]
            });
            simd::multiply(
                products.subcols_mut(0, run.ncols()),
                Accum::Replace,
                self.matrix.as_ref(),
                run.as_ref(),
            );
            nearest.extend((0..run.ncols()).map(|point| self.least(products.col_as_slice(point))));
        }
        nearest
    }

    /// The first of the nearest centres, given a point's product with each.
    fn least(&self, products: &[f32]) -> u32 {
        const GROUP: usize = 64;
        let mut best = f32::INFINITY;
        let mut word = 0;
        let groups = self.half_squares.chunks(GROUP).zip(products.chunks(GROUP));
        for (group, (halves, products)) in groups.enumerate() {
            let gaps = halves.iter().zip(products).map(|(half, product)| half - product);
            // Most groups hold nothing nearer, and without an early exit the test is vectorised.
            if gaps.clone().fold(false, |nearer, gap| nearer | (gap < best)) {
                for (centre, gap) in gaps.enumerate() {
                    if gap < best {
                        (best, word) = (gap, (group * GROUP + centre) as u32);
                    }
                }
            }
        }
        word
    }
}

/// The mean of the rows in each cluster that has any, in the clusters' order.
pub(crate) fn means(points: &[f32], dim: usize, clusters: &[u32]) -> Vec<f32> {
    let count = clusters.iter().max().map_or(0, |&last| last as usize + 1);
    let mut sums = vec![0.0; count * dim];
    let mut sizes = vec![0.0; count];
    for (point, &cluster) in points.chunks_exact(dim).zip(clusters) {
        sizes[cluster as usize] += 1.0;
        sums[cluster as usize * dim..]
            .iter_mut()
            .zip(point)
            .for_each(|(sum, &v)| *sum += f64::from(v));
    }
    let occupied = sums.chunks_exact(dim).zip(sizes).filter(|&(_, size)| size > 0.0);
    occupied.flat_map(|(sum, size)| sum.iter().map(move |sum| (sum / size) as f32)).collect()
}

/// Each point's cluster, of at most `k`. There must be a point. Advances once per round.
pub(crate) fn cluster(
    points: &[f32],
    dim: usize,
    k: usize,
    rounds: usize,
    rng: &mut ChaCha8Rng,
    observer: &dyn Observer,
) -> Result<Vec<u32>> {
    let mut centres = spread_seeds(points, dim, k, rng);
    let mut clusters = Vec::new();
    for round in 0..rounds {
        let search = Centres::new(&centres, dim);
        let next: Vec<u32> =
            points.par_chunks(4 * RUN * dim).flat_map_iter(|run| search.nearest(run)).collect();
        if next == clusters {
            observer::advance(observer, rounds - round)?;
            break;
        }
        (centres, clusters) = (means(points, dim, &next), next);
        observer::advance(observer, 1)?;
    }
    Ok(clusters)
}

/// k-means++, on a subsample a few times larger than `k`. It stops when no distinct point is left.
fn spread_seeds(points: &[f32], dim: usize, k: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
    let count = points.len() / dim;
    let drawn = sample(rng, count, count.min((2 * k).max(4096)));
    let pool: Vec<f32> = drawn.iter().flat_map(|i| &points[i * dim..][..dim]).copied().collect();
    let mut gaps = vec![f64::INFINITY; drawn.len()];
    let mut seeds = Vec::new();
    let mut next = Some(0);
    while let Some(chosen) = next.filter(|_| seeds.len() < k * dim) {
        let seed = &pool[chosen * dim..][..dim];
        seeds.extend(seed);
        gaps.par_iter_mut().zip(pool.par_chunks(dim)).with_min_len(1024).for_each(
            |(gap, point)| {
                *gap = gap.min(simd::squared_distance(point, seed));
            },
        );
        let mut left = rng.random::<f64>() * gaps.iter().sum::<f64>();
        next = gaps.iter().position(|gap| {
            left -= gap;
            left < 0.0
        });
    }
    seeds
}
