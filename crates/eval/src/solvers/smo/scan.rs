//! The two passes over the active items that make up an SMO iteration, in SIMD.
//!
//! All slices have one length, a multiple of [`PADDING`]. Ties go to the lowest index and no
//! multiply-add is fused, so the result does not depend on the vector width.

use pulp::Simd;

/// The most `f64` lanes in a vector.
pub(super) const PADDING: usize = 8;

/// The ends of the KKT gap.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    /// The largest residual of a coefficient that can rise.
    pub top: f64,
    /// Where it is.
    pub at: usize,
    /// The smallest residual of a coefficient that can fall.
    pub bottom: f64,
}

/// A running arg-max in each lane.
struct Leader<S: Simd> {
    values: S::f64s,
    indices: S::f64s,
    next: S::f64s,
}

impl<S: Simd> Leader<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let next = lanes::<S>(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])[0];
        Self { values: simd.splat_f64s(f64::NEG_INFINITY), indices: simd.splat_f64s(0.0), next }
    }

    #[inline(always)]
    fn push(&mut self, simd: S, values: S::f64s) {
        let ahead = simd.greater_than_f64s(values, self.values);
        self.indices = simd.select_f64s(ahead, self.next, self.indices);
        self.values = simd.select_f64s(ahead, values, self.values);
        self.next = simd.add_f64s(self.next, simd.splat_f64s(S::F64_LANES as f64));
    }

    #[inline(always)]
    fn best(&self, simd: S) -> (usize, f64) {
        let value = simd.reduce_max_f64s(self.values);
        let tied = simd.equal_f64s(self.values, simd.splat_f64s(value));
        let indices = simd.select_f64s(tied, self.indices, simd.splat_f64s(f64::INFINITY));
        (simd.reduce_min_f64s(indices) as usize, value)
    }
}

#[inline(always)]
fn lanes<S: Simd>(values: &[f64]) -> &[S::f64s] {
    S::as_simd_f64s(values).0
}

/// Subtracts `step` × (`row_i` − `row_j`) from the residuals and finds their new extremes.
///
/// `rise` is 0 where a coefficient can rise and −∞ elsewhere; `fall` is 0 or +∞ likewise.
#[inline(always)]
pub(super) fn update<S: Simd>(
    simd: S,
    residuals: &mut [f64],
    (rise, fall): (&[f64], &[f64]),
    (row_i, row_j): (&[f64], &[f64]),
    step: f64,
) -> Extremes {
    let step = simd.splat_f64s(step);
    let mut top = Leader::new(simd);
    let mut bottom = simd.splat_f64s(f64::INFINITY);
    let rows = lanes::<S>(row_i).iter().zip(lanes::<S>(row_j));
    let freedom = lanes::<S>(rise).iter().zip(lanes::<S>(fall));
    for ((r, (&i, &j)), (&rise, &fall)) in
        S::as_mut_simd_f64s(residuals).0.iter_mut().zip(rows).zip(freedom)
    {
        *r = simd.sub_f64s(*r, simd.mul_f64s(step, simd.sub_f64s(i, j)));
        top.push(simd, simd.add_f64s(*r, rise));
        bottom = simd.min_f64s(simd.add_f64s(*r, fall), bottom);
    }
    let (at, top) = top.best(simd);
    Extremes { top, at, bottom: simd.reduce_min_f64s(bottom) }
}

/// The partner j of item i whose unclipped step gains most: the one that can fall, has rⱼ < rᵢ
/// and maximises (rᵢ − rⱼ)² / max(Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ, `flat`).
#[inline(always)]
pub(super) fn partner<S: Simd>(
    simd: S,
    i: usize,
    residuals: &[f64],
    fall: &[f64],
    diagonal: &[f64],
    row_i: &[f64],
    flat: f64,
) -> usize {
    let (top, own) = (simd.splat_f64s(residuals[i]), simd.splat_f64s(diagonal[i]));
    let flat = simd.splat_f64s(flat);
    let mut gain = Leader::new(simd);
    let kernel = lanes::<S>(diagonal).iter().zip(lanes::<S>(row_i));
    for ((&r, &fall), (&other, &cross)) in
        lanes::<S>(residuals).iter().zip(lanes::<S>(fall)).zip(kernel)
    {
        let slope = simd.sub_f64s(top, simd.add_f64s(r, fall));
        let curvature = simd.sub_f64s(simd.add_f64s(own, other), simd.add_f64s(cross, cross));
        // The square keeps the slope's sign, so that unfit partners rank last.
        let square = simd.mul_f64s(slope, simd.abs_f64s(slope));
        gain.push(simd, simd.div_f64s(square, simd.max_f64s(curvature, flat)));
    }
    gain.best(simd).0
}
