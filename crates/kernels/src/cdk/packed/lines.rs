//! Arithmetic on lines of 64 values, in as many registers as the instruction set needs for one.
//!
//! Everything here must be inlined into a routine that pulp has compiled for that instruction set,
//! so there are no closures around vector operations.

use std::f32::consts::LN_2;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

/// The values in a line.
pub(super) const STRIP: usize = 64;
/// The lines that are transposed together: the most values in a register.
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

/// The values of `a` and `b` in turn. The compiler makes two shuffles of it.
#[inline(always)]
fn riffle<S: Simd>(a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
    let mut out = [a; 2];
    let values: &mut [f32] = cast_slice_mut(&mut out);
    let a: &[f32] = cast_slice(slice::from_ref(&a));
    let b: &[f32] = cast_slice(slice::from_ref(&b));
    for lane in 0..S::F32_LANES {
        values[2 * lane] = a[lane];
        values[2 * lane + 1] = b[lane];
    }
    out
}

/// Riffles each register of the first half of a square with its fellow in the second.
#[inline(always)]
fn riffled<S: Simd>(square: [S::f32s; TILE]) -> [S::f32s; TILE] {
    let mut out = square;
    for i in 0..S::F32_LANES / 2 {
        [out[2 * i], out[2 * i + 1]] = riffle::<S>(square[i], square[i + S::F32_LANES / 2]);
    }
    out
}

/// Writes the [`TILE`] lines of `tile` to the columns from `column` on of the [`STRIP`] lines of `out`.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, tile: &[S::f32s], out: &mut [S::f32s], column: usize) {
    let lanes = S::F32_LANES;
    let registers = registers::<S>();
    let tile = &tile[..TILE * registers];
    let out = &mut out[..STRIP * registers];
    for down in 0..TILE / lanes {
        let place = (column / lanes + down) % registers;
        for across in 0..registers {
            let mut square = [simd.splat_f32s(0.0); TILE];
            for i in 0..lanes {
                square[i] = tile[(down * lanes + i) * registers + across];
            }
            // log₂(lanes) riffles transpose a square. A loop would not be unrolled.
            square = riffled::<S>(riffled::<S>(square));
            if lanes >= 8 {
                square = riffled::<S>(square);
            }
            if lanes >= 16 {
                square = riffled::<S>(square);
            }
            for j in 0..lanes {
                out[(across * lanes + j) * registers + place] = square[j];
            }
        }
    }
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
    use setkern_sparse::Block;

    use super::*;

    #[test]
    fn registers_of_every_width_transpose() {
        fn check<S: Simd>(simd: S) {
            let tile = Block::from_fn(TILE, STRIP, |i, j| (100 * i + j + 1) as f32);
            let mut out = Block::<f32>::zeros(STRIP, STRIP);
            transpose(simd, cast_slice(tile.padded()), cast_slice_mut(out.padded_mut()), 32);
            let entry = |j, i| if (32..48).contains(&i) { tile[(i - 32, j)] } else { 0.0 };
            assert!(out == Block::from_fn(STRIP, STRIP, entry), "{} lanes", S::F32_LANES);
        }
        check(pulp::Scalar);
        check(pulp::Scalar128b);
        check(pulp::Scalar256b);
        check(pulp::Scalar512b);
    }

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
