//! Arithmetic on lines of 64 values, in as many registers as the instruction set needs for one.
//!
//! Everything here must be inlined into a routine that pulp has compiled for that instruction set,
//! so there are no closures around vector operations.

use std::f32::consts::LN_2;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;
use setkern_sparse::transpose_strip;

/// The values in a line.
pub(super) const STRIP: usize = 64;
/// The lines that are transposed together.
pub(super) const TILE: usize = 16;

/// Room for one line on any instruction set. The first [`registers`] are used, and stay in registers.
pub(super) type Line<S> = [<S as Simd>::f32s; STRIP];

#[inline(always)]
pub(super) const fn registers<S: Simd>() -> usize {
    STRIP / S::F32_LANES
}

#[inline(always)]
pub(super) fn zeros<S: Simd>(simd: S) -> Line<S> {
    [simd.splat_f32s(0.0); STRIP]
}

#[inline(always)]
pub(super) fn line<S: Simd>(lines: &[S::f32s], index: usize) -> &[S::f32s] {
    &lines[index * registers::<S>()..][..registers::<S>()]
}

#[inline(always)]
pub(super) fn line_mut<S: Simd>(lines: &mut [S::f32s], index: usize) -> &mut [S::f32s] {
    &mut lines[index * registers::<S>()..][..registers::<S>()]
}

/// Adds the chosen `lines` to `target` in their order, or with `replace` puts their sum there.
#[inline(always)]
pub(super) fn add_lines<S: Simd>(
    simd: S,
    lines: &[S::f32s],
    chosen: &[u32],
    target: &mut [S::f32s],
    replace: bool,
) {
    let mut sum = zeros(simd);
    if !replace {
        for r in 0..registers::<S>() {
            sum[r] = target[r];
        }
    }
    for &index in chosen {
        let line = line::<S>(lines, index as usize);
        for r in 0..registers::<S>() {
            sum[r] = simd.add_f32s(sum[r], line[r]);
        }
    }
    for r in 0..registers::<S>() {
        target[r] = sum[r];
    }
}

/// Writes the [`TILE`] lines of `tile` to the columns from `column` on of the [`STRIP`] lines of `out`.
#[inline(always)]
pub(super) fn transpose<S: Simd>(tile: &[S::f32s], out: &mut [S::f32s], column: usize) {
    transpose_strip(cast_slice(tile).as_chunks().0, cast_slice_mut(out).as_chunks_mut().0, column);
}

/// 2ˣ for x ≤ 0, as 2ⁿ 2ʳ with |r| ≤ ½ and Taylor's series for 2ʳ. It is exactly 1 at 0, and 0
/// below −126.5.
#[inline(always)]
pub(super) fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 · 2²³ rounds to an integer and leaves n + 127 in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    const SERIES: [f32; 7] = {
        let mut terms = [1.0; 7];
        let mut k = 1;
        while k < terms.len() {
            terms[k] = terms[k - 1] * LN_2 / k as f32;
            k += 1;
        }
        terms
    };
    let x = simd.max_f32s(x, simd.splat_f32s(-127.0));
    let rounded = simd.add_f32s(x, simd.splat_f32s(ROUNDER));
    let r = simd.sub_f32s(x, simd.sub_f32s(rounded, simd.splat_f32s(ROUNDER)));
    let mut series = simd.splat_f32s(SERIES[6]);
    for k in (0..6).rev() {
        series = simd.mul_add_e_f32s(series, r, simd.splat_f32s(SERIES[k]));
    }
    let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp2_is_accurate_down_to_zero() {
        for x in (0..12_500).map(|step| step as f32 * -0.01) {
            let error = f64::from(exp2(pulp::Scalar, x)) / f64::from(x).exp2() - 1.0;
            assert!(error.abs() < 4e-7, "2^{x} is off by {error}");
        }
        assert_eq!(
            [0.0, -126.6, f32::NEG_INFINITY].map(|x| exp2(pulp::Scalar, x)),
            [1.0, 0.0, 0.0]
        );
    }
}
