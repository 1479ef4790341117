//! A normalisation that keeps the size of a set.

use super::{Gram, cosine};

/// The ε of [`Gram::brownian`].
const SOFTNESS: f64 = 1e-4;

impl Gram {
    /// The correlation of a Brownian motion over the kernel's feature space.
    ///
    /// With the lengths a = √K(S, S) and b = √K(T, T), and the distance
    /// d = √(a² + b² − 2(1 − ε) K(S, T)), it is the cosine of the kernel a + b − d. That is positive
    /// semidefinite if K is, and needs no fitting. Unlike the plain cosine it tells a set from two
    /// copies of itself, and it falls steeply between similar sets, both of which help with
    /// molecules. The ε = 10⁻⁴ keeps the root from magnifying rounding errors between equal sets.
    ///
    /// ```
    /// use setkern_kernels::Gram;
    ///
    /// // The second set is the first four times over.
    /// let gram = Gram::from_square(2, vec![1.0, 4.0, 4.0, 16.0])?;
    /// assert_eq!(gram.clone().normalized()[(0, 1)], 1.0);
    /// assert!((gram.brownian()[(0, 1)] - 0.5).abs() < 0.01);
    /// # Ok::<(), setkern_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn brownian(mut self) -> Self {
        let unit = 1.0 - (SOFTNESS / 2.0).sqrt();
        for (row, &own) in self.values.chunks_mut(self.own_columns.len().max(1)).zip(&self.own_rows)
        {
            for (value, &other) in row.iter_mut().zip(&self.own_columns) {
                let cosine = cosine(*value, own, other);
                *value = if own > 0.0 && other > 0.0 && (cosine < 1.0 || own != other) {
                    // In units of the greater length, and with a + b − d = ((a + b)² − d²)/(a + b + d),
                    // so that nothing overflows or cancels.
                    let ratio = own.min(other).sqrt() / own.max(other).sqrt();
                    let kept = (1.0 - SOFTNESS) * cosine.clamp(-1.0, 1.0);
                    let distance = (1.0 + ratio * (ratio - 2.0 * kept)).sqrt();
                    ratio.sqrt() * (1.0 + kept) / (1.0 + ratio + distance) / unit
                } else {
                    cosine.min(1.0)
                };
            }
        }
        self.own_rows.fill(1.0);
        self.own_columns.fill(1.0);
        self
    }
}
