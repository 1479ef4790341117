//! Synthetic data: three overlapping clusters of correlated unit vectors.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_eval::{Labels, Vectors};

pub struct Clusters {
    pub values: Vec<f32>,
    pub dim: usize,
    pub labels: Labels,
    pub all: Vec<usize>,
}

impl Clusters {
    pub fn new(items: usize, dim: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut values = Vec::new();
        for item in 0..items {
            let offset = |k: usize| if k == item % 3 { 2.5 } else { 1.0 };
            let vector: Vec<f32> =
                (0..dim).map(|k| offset(k) + rng.random_range(-1.0..1.0)).collect();
            let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
            values.extend(vector.iter().map(|x| x / length));
        }
        let labels = Labels::from_ids(&Vec::from_iter((0..items as i64).map(|item| item % 3)));
        Self { values, dim, labels, all: (0..items).collect() }
    }

    pub fn vectors(&self) -> Vectors<'_> {
        Vectors::new(&self.values, self.dim).unwrap()
    }

    /// The matrix of dot products.
    pub fn gram(&self) -> Vec<f64> {
        let dot = |a: &[f32], b: &[f32]| {
            a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
        };
        let rows = || self.values.chunks(self.dim);
        rows().flat_map(|a| rows().map(move |b| dot(a, b))).collect()
    }
}
