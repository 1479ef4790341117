//! Functions of one number, without branches or calls so that loops over them are vectorised.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// eˣ for x ≤ 0, to within 3e-7. It goes no lower than e⁻⁶⁰, because products of smaller numbers
/// would be subnormal, and so slow.
#[inline(always)]
pub(super) fn exp_of_negative(x: f32) -> f32 {
    // Adding this rounds to an integer, and leaves that in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    const TAYLOR: [f32; 7] = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];

    // eˣ = 2ⁿ eʳ, where n is whole and |r| ≤ ½ ln 2. NaN stays NaN.
    let x = if x < -60.0 { -60.0 } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let power = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    power * polynomial(TAYLOR, x - (rounded - ROUNDER) * LN_2)
}

/// x Φ(x), where Φ is the normal distribution function, by Abramowitz and Stegun's formula 7.1.26
/// for erf.
#[inline(always)]
pub(super) fn gelu(x: f32) -> f32 {
    const P: f32 = 0.327_591_1;
    const A: [f32; 5] = [0.254_829_6, -0.284_496_72, 1.421_413_8, -1.453_152_1, 1.061_405_4];

    let z = x.abs() * FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + P * z);
    let tail = 0.5 * t * polynomial(A, t) * exp_of_negative(-z * z);
    x * if x < 0.0 { tail } else { 1.0 - tail }
}

/// x / (1 + e⁻ˣ).
#[inline(always)]
pub(super) fn silu(x: f32) -> f32 {
    let small = exp_of_negative(-x.abs());
    x * if x < 0.0 { small } else { 1.0 } / (1.0 + small)
}

/// The polynomial with these coefficients, from the constant one up.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}
