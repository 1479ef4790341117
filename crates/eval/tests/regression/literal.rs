//! Seeded problems, and ridge regression straight from its definition.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_eval::regression::Inputs;

/// Vectors, their dot products, and targets that are a linear function of them plus noise.
pub struct Problem {
    pub dim: usize,
    pub vectors: Vec<f32>,
    pub gram: Vec<f64>,
    pub targets: Vec<f64>,
}

impl Problem {
    pub fn new(items: usize, dim: usize, noise: f64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64((items * dim) as u64);
        let value = |at: usize| 2.0 + rng.random_range(-1.0..1.0) / (1 + at % dim) as f32;
        let vectors: Vec<f32> = (0..items * dim).map(value).collect();
        let x = Mat::from_fn(items, dim, |i, k| f64::from(vectors[i * dim + k]));
        let gram = (&x * x.transpose()).col_iter().flat_map(|c| c.iter().copied()).collect();
        let signal = &x * Col::from_fn(dim, |_| rng.random_range(-3.0..3.0));
        let targets = signal.iter().map(|y| y - 500.0 + rng.random_range(-noise..=noise)).collect();
        Self { dim, vectors, gram, targets }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn as_gram(&self) -> Inputs<'_> {
        Inputs::gram(&self.gram, self.len()).unwrap()
    }

    pub fn as_vectors(&self) -> Inputs<'_> {
        Inputs::vectors(&self.vectors, self.dim).unwrap()
    }

    /// Solves (K + λI) α + b 1 = y with Σ α = 0, and predicts the items `test`.
    pub fn predictions(&self, lambda: f64, train: &[usize], test: &[usize]) -> Vec<f64> {
        let n = train.len();
        let kernel = |item: usize, j: usize| self.gram[item * self.len() + train[j]];
        let bordered = Mat::from_fn(n + 1, n + 1, |i, j| match (i < n, j < n) {
            (true, true) => kernel(train[i], j) + lambda * f64::from(i == j),
            (false, false) => 0.0,
            _ => 1.0,
        });
        let y = Col::from_fn(n + 1, |i| train.get(i).map_or(0.0, |&item| self.targets[item]));
        let x = bordered.partial_piv_lu().solve(y);
        test.iter().map(|&t| x[n] + (0..n).map(|j| x[j] * kernel(t, j)).sum::<f64>()).collect()
    }

    /// The mean absolute error of training on all items but one, for each in turn.
    pub fn left_out_error(&self, lambda: f64) -> f64 {
        let error = |item: usize| {
            let others: Vec<usize> = (0..self.len()).filter(|&other| other != item).collect();
            (self.predictions(lambda, &others, &[item])[0] - self.targets[item]).abs()
        };
        (0..self.len()).map(error).sum::<f64>() / self.len() as f64
    }
}
