//! The divergences ψ between histograms.
//!
//! Each is a sum over bins of some φ(a, b), and is evaluated as
//! Σ φ(a, 0) + Σ φ(0, b) − Σ shared(a, b), whose last term vanishes unless both bins are occupied.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

/// A negative-definite divergence between two histograms a and b.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Psi {
    /// Σ |√a − √b|.
    H1,
    /// Σ (√a − √b)².
    #[default]
    H2,
    /// Σ |a − b|.
    Tv,
    /// Σ (a − b)²/(a + b).
    Chi2,
    /// H((a + b)/2) − (H(a) + H(b))/2, with H(a) = −Σ a ln a.
    Jensen,
}

impl Psi {
    /// The form in which `shared` takes a bin.
    pub(super) fn stored(self, a: f64) -> f64 {
        if matches!(self, Self::H1 | Self::H2) { a.sqrt() } else { a }
    }

    /// φ(a, 0).
    pub(super) fn alone(self, a: f64) -> f64 {
        match self {
            Self::H1 => a.sqrt(),
            Self::Jensen => 0.5 * LN_2 * a,
            _ => a,
        }
    }

    /// The second of each pair is positive.
    pub(super) fn shared(self, pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
        match self {
            Self::H1 | Self::Tv => 2.0 * pairs.map(|(a, b)| a.min(b)).sum::<f64>(),
            Self::H2 => 2.0 * pairs.map(|(a, b)| a * b).sum::<f64>(),
            Self::Chi2 => 4.0 * pairs.map(|(a, b)| a * b / (a + b)).sum::<f64>(),
            Self::Jensen => {
                let term = |(a, b): (f64, f64)| a * (a / (a + b)).ln() + b * (b / (a + b)).ln();
                -0.5 * pairs.filter(|pair| pair.0 > 0.0).map(term).sum::<f64>()
            }
        }
    }
}
