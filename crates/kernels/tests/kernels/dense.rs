//! A plain square matrix over the points of all sets.

use std::ops::{Index, Range};

#[derive(Debug, Clone)]
pub struct Dense {
    pub size: usize,
    pub values: Vec<f64>,
}

impl Dense {
    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self { size, values: (0..size * size).map(|at| entry(at / size, at % size)).collect() }
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.size, |i, j| self[(j, i)])
    }

    pub fn times(&self, other: &Self) -> Self {
        let n = self.size;
        let mut values = vec![0.0; n * n];
        for (at, &factor) in self.values.iter().enumerate().filter(|entry| *entry.1 != 0.0) {
            let (target, source) = (&mut values[at / n * n..][..n], &other.values[at % n * n..]);
            target.iter_mut().zip(source).for_each(|(sum, value)| *sum += factor * value);
        }
        Self { size: n, values }
    }

    /// P K P′, with P on the left of both products because its zeros are skipped there.
    pub fn around(&self, k: &Self) -> Self {
        self.times(&self.times(k).transposed()).transposed()
    }

    pub fn zip(&self, other: &Self, join: impl Fn(f64, f64) -> f64) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| join(a, b)).collect();
        Self { size: self.size, values }
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |a, _| change(a))
    }

    /// The entrywise L1 norm.
    pub fn norm(&self) -> f64 {
        self.values.iter().map(|value| value.abs()).sum()
    }

    pub fn gap(&self, other: &Self) -> f64 {
        self.zip(other, |a, b| a - b).norm()
    }

    pub fn normalized(&self) -> Self {
        let norm = self.norm();
        self.map(|value| value / norm)
    }

    pub fn part(&self, rows: &Range<usize>, columns: &Range<usize>) -> Vec<f64> {
        rows.clone().flat_map(|i| columns.clone().map(move |j| self[(i, j)])).collect()
    }
}

impl Index<(usize, usize)> for Dense {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.values[i * self.size + j]
    }
}
