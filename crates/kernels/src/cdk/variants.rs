//! The variants of [`Cdk`](crate::Cdk).

use serde::{Deserialize, Serialize};

/// How [`Cdk`](crate::Cdk) keeps the context C bounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ContextNorm {
    /// Each point's context is brought to unit length. That divides out the number of neighbours,
    /// so it cannot tell a path from a star.
    #[default]
    Point,
    /// The paper's own G(x, y) / √(G(x, x) G(y, y)), with the context in units of its mean:
    ///
    /// K ← exp(−D/β − (α/β) · (C(x, x) + C(y, y) − 2 C(x, y)) / 2s).
    ///
    /// Here s is that iteration's mean of C(x, x) over all points of the fitted sets, or 1 if that
    /// is 0. The kernel is positive definite and lies in (0, 1] between points. With one cell, a
    /// Gaussian K⁰ on one-hot labels and β → 0 at a fixed α, it is the Weisfeiler-Lehman kernel of
    /// that iteration. Fitting T iterations computes each set's block with itself T(T + 1)/2 times.
    Mean,
}

/// Which iterations of [`Cdk`](crate::Cdk) make up its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Levels {
    /// The last alone.
    #[default]
    Last,
    /// The sum of K⁰ and of every iteration, none of them normalised.
    All,
}

impl Levels {
    pub(super) fn is_last(&self) -> bool {
        *self == Self::Last
    }
}
