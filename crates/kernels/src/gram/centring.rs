//! Measuring sets from the mean of some reference sets.
//!
//! With m(S) the mean of K(S, R) over the reference sets R, and g the mean of m over them,
//!
//! K̃(S, T) = K(S, T) − m(S) − m(T) + g
//!
//! is the inner product of S and T about the references' centroid. Its cosine no longer favours the
//! sets that resemble everything.

use super::{Gram, cosine};
use crate::error::{Result, expect};

/// A set whose centred own value is below this share of the uncentred one lies at the centroid.
const NOISE: f64 = 1e-6;

impl Gram {
    /// The matrix under [`GramNorm::Centred`](super::GramNorm::Centred), if it is that of some sets
    /// among themselves.
    ///
    /// A rectangle does not hold the means that it needs, so those of its own rows and columns stand
    /// in. That suits only two large samples of one population; else see [`centred_on`](Self::centred_on).
    ///
    /// ```
    /// use setkern_kernels::Gram;
    ///
    /// // The products of 10, 11 and 15, which lie at −2, −1 and 3 from their mean.
    /// let x = [10.0, 11.0, 15.0];
    /// let gram = Gram::from_square(3, x.iter().flat_map(|a| x.map(|b| a * b)).collect())?;
    /// assert!((gram.clone().normalized()[(0, 2)] - 1.0).abs() < 1e-12);
    /// assert!((gram.centred()[(0, 2)] + 1.0).abs() < 1e-12);
    /// # Ok::<(), setkern_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn centred(self) -> Self {
        let rows = self.row_means();
        let mut columns = vec![0.0; self.columns()];
        for i in 0..self.rows() {
            columns.iter_mut().zip(self.row(i)).for_each(|(sum, value)| *sum += value);
        }
        columns.iter_mut().for_each(|sum| *sum /= self.rows() as f64);
        let all = rows.iter().sum::<f64>() / rows.len() as f64;
        self.about(&rows, &columns, all)
    }

    /// The cosine about the centroid of some reference sets. `rows` and `columns` have each set's
    /// mean value with those, and `all` is their mean value with each other.
    ///
    /// A set whose own value is 0, or that lies at the centroid, has 1 with another such set and 0
    /// with the rest.
    ///
    /// # Errors
    /// Unless there is a mean for each row and for each column.
    pub fn centred_on(self, rows: &[f64], columns: &[f64], all: f64) -> Result<Self> {
        expect("means of rows", self.rows(), rows.len())?;
        expect("means of columns", self.columns(), columns.len())?;
        Ok(self.about(rows, columns, all))
    }

    /// The mean of each row.
    pub fn row_means(&self) -> Vec<f64> {
        let mean = |i| self.row(i).iter().sum::<f64>() / self.columns() as f64;
        (0..self.rows()).map(mean).collect()
    }

    /// The K̃(S, S) of [`centred_on`](Self::centred_on), or 0 where it has no direction.
    #[doc(hidden)]
    pub fn centred_own_value(own: f64, mean: f64, all: f64) -> f64 {
        let centred = own - (mean + mean) + all;
        if own > 0.0 && centred > NOISE * own { centred } else { 0.0 }
    }

    fn about(mut self, rows: &[f64], columns: &[f64], all: f64) -> Self {
        let lengths = |own: &[f64], means: &[f64]| {
            let centred = |(&own, &mean)| Self::centred_own_value(own, mean, all);
            Vec::from_iter(own.iter().zip(means).map(centred))
        };
        let own_rows = lengths(&self.own_rows, rows);
        let own_columns = lengths(&self.own_columns, columns);
        for (i, row) in self.values.chunks_mut(columns.len().max(1)).enumerate() {
            for (j, value) in row.iter_mut().enumerate() {
                *value = cosine(*value - (rows[i] + columns[j]) + all, own_rows[i], own_columns[j]);
            }
        }
        self.own_rows.fill(1.0);
        self.own_columns.fill(1.0);
        self
    }
}
