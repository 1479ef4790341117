//! What the paper's theory is stated in: the energy, ζ, conditions 4 and 5, and the residuals.

use serde::Serialize;
use setkern_sparse::Direction;

use super::pair::{Pair, Side};
use super::{Buffers, FittedCdk};
use crate::error::Result;
use crate::simd::{self, Float};
use crate::{Observer, PointSet};

/// How a [`FittedCdk`] stands to the paper's Proposition 1 on some sets.
///
/// The conditions are sufficient, not necessary, and the paper's own α = β breaks condition 4.
/// They say nothing about [`Cdk`](crate::Cdk), for which only the residuals matter.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnostics {
    /// ζ = (α/β) Σ_c max_x (out_c(x)² + in_c(x)²), from the degrees of all points.
    pub zeta: f64,
    /// ‖exp(−D/β)‖₁ over all pairs of points.
    pub gaussian_norm: f64,
    /// ‖K⁽ᵗ⁾ − K⁽ᵗ⁻¹⁾‖₁ / ‖K⁽ᵗ⁾‖₁ for t = 1, 2, … The paper's kernel has ‖K⁽ᵗ⁾‖₁ = 1 on the sets
    /// it was fitted to.
    pub residuals: Vec<f64>,
}

impl Diagnostics {
    /// L = ζ exp ζ, the rate in the bound of equation 7.
    pub fn lipschitz(&self) -> f64 {
        self.zeta * self.zeta.exp()
    }

    /// Whether ζ exp ζ < 1.
    pub fn condition_4(&self) -> bool {
        self.lipschitz() < 1.0
    }

    /// Whether ‖exp(−D/β)‖₁ ≥ 2.
    pub fn condition_5(&self) -> bool {
        self.gaussian_norm >= 2.0
    }
}

type Measure<'a, T> =
    dyn Fn(&Side<T>, &Side<T>, &mut Buffers<T>, &mut [f64]) -> Result<()> + Sync + 'a;

impl FittedCdk {
    /// The diagnostics on `sets`, with blocks in `f32` or `f64`. It costs about one Gram matrix.
    pub fn diagnostics<T: Float>(
        &self,
        sets: &[impl PointSet],
        observer: &dyn Observer,
    ) -> Result<Diagnostics> {
        let (residuals, gaussian_norm) = self.residuals::<T, _>(sets, observer)?;
        let mut peaks = Vec::<f64>::new();
        for set in sets {
            let stack = set.adjacency(&self.partition)?;
            peaks.resize(peaks.len().max(stack.cells()), 0.0);
            let degrees =
                stack.degrees(Direction::Out).into_iter().zip(stack.degrees(Direction::In));
            for (peak, (outgoing, incoming)) in peaks.iter_mut().zip(degrees) {
                *peak =
                    outgoing.iter().zip(incoming).map(|(o, i)| o * o + i * i).fold(*peak, f64::max);
            }
        }
        let zeta = self.alpha / self.minor.beta * peaks.iter().sum::<f64>();
        Ok(Diagnostics { zeta, gaussian_norm, residuals })
    }

    /// The energy of the paper's equation 3 over all points of `sets`, in `f64`:
    /// Tr(K D′) + β Tr(K log K′) − α Σ_c Tr(K P_c K′ P_c′). It needs K ≥ 0.
    pub fn energy(&self, sets: &[impl PointSet]) -> Result<f64> {
        let scale = self.scale(self.iterations());
        let totals = self.totals::<f64, _>("energy", sets, 1, &(), &|a, b, buffers, out| {
            self.evolve(a, b, self.iterations(), buffers)?;
            Pair { minor: &self.minor, a, b, buffers }.context()?;
            let entries = buffers
                .kernel
                .entries()
                .zip(buffers.distance.entries().zip(buffers.context.entries()));
            for (k, (d, c)) in entries.filter(|(k, _)| k * scale != 0.0) {
                if k < 0.0 {
                    return Err(crate::Error::Unsupported(
                        "the energy is defined only for a kernel without negative entries",
                    ));
                }
                // ⟨K, C(K)⟩ counts each trace twice.
                out[0] += k
                    * scale
                    * (d + self.minor.beta * (k * scale).ln() - 0.5 * self.alpha * c * scale);
            }
            Ok(())
        })?;
        Ok(totals[0])
    }

    /// The residuals and ‖exp(−D/β)‖₁.
    pub(super) fn residuals<T: Float, S: PointSet>(
        &self,
        sets: &[S],
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, f64)> {
        let last = self.iterations();
        let totals = self.totals::<T, S>(
            "residuals",
            sets,
            2 * last + 1,
            observer,
            &|a, b, buffers, out| {
                self.trace(a, b, last, buffers, |t, change, mass| {
                    out[2 * t..][..2].copy_from_slice(&[change, mass])
                })?;
                simd::decay(&mut buffers.distance, self.minor.beta);
                out[2 * last] = simd::total(&buffers.distance, false);
                Ok(())
            },
        )?;
        let ratio = |pair: &[f64]| if pair[1] > 0.0 { pair[0] / pair[1] } else { 0.0 };
        Ok((totals.chunks_exact(2).map(ratio).collect(), totals[2 * last]))
    }

    /// Applies `count` updates, telling `watch` each one's index, ‖change‖₁ and ‖result‖₁.
    pub(super) fn trace<'a, T: Float>(
        &'a self,
        a: &'a Side<T>,
        b: &'a Side<T>,
        count: usize,
        buffers: &'a mut Buffers<T>,
        mut watch: impl FnMut(usize, f64, f64),
    ) -> Result<Pair<'a, T>> {
        let mut pair = Pair { minor: &self.minor, a, b, buffers };
        pair.start()?;
        for t in 0..count {
            pair.context()?;
            let (before, after) = (self.scale(t), self.scale(t + 1));
            let mass = pair.update(&self.step(t, a, b)) * after;
            let Buffers { kernel, context: previous, .. } = pair.buffers;
            let ratio = T::from_f64(if after > 0.0 { before / after } else { 0.0 });
            for (old, &new) in previous.padded_mut().iter_mut().zip(kernel.padded()) {
                *old = new - *old * ratio;
            }
            watch(t, simd::total(previous, true) * after, mass);
        }
        Ok(pair)
    }

    /// The sums of `width` measurements over all ordered pairs of sets.
    pub(super) fn totals<T: Float, S: PointSet>(
        &self,
        stage: &str,
        sets: &[S],
        width: usize,
        observer: &dyn Observer,
        measure: &Measure<'_, T>,
    ) -> Result<Vec<f64>> {
        self.job::<T, S>(width, measure).totals(stage, sets, observer)
    }
}
