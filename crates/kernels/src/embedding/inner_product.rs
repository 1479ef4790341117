//! Comparing the vectors that an [`Embedding`] has made.

use std::sync::Arc;

use crate::error::Result;
use crate::{Embedding, FittedKernel, Scratch};

type Vector = Arc<[f32]>;

/// The inner product of two rows of [`Embedding::embed`].
impl FittedKernel<Vector> for Embedding {
    type Prepared = Vector;

    fn prepare(&self, vector: &Vector, _: &mut Scratch) -> Result<Vector> {
        Ok(Arc::clone(vector))
    }

    fn compare(&self, a: &Vector, b: &Vector, _: &mut Scratch) -> Result<f64> {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let sums = a
            .iter()
            .zip(b)
            .fold([0.0; 16], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        Ok(sums.into_iter().chain(rest).map(f64::from).sum())
    }

    fn footprint(&self, vector: &Vector) -> usize {
        4 * vector.len()
    }
}
