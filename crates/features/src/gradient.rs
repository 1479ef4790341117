//! Branch-free arithmetic on gradients, written so that loops over it vectorise.

use std::f32::consts::TAU;

/// The length of (x, y), and its direction from +x toward +y as a fraction of a turn in [0, 1].
#[inline(always)]
pub(crate) fn polar(x: f32, y: f32) -> (f32, f32) {
    let (a, b) = (x.abs(), y.abs());
    let t = smaller(a, b) / (larger(a, b) + 1e-20);
    let s = t * t;
    // The arctangent on [0, 1] as an odd polynomial, good to about 1e-5 radians.
    let octant = t
        * (1.0 / TAU)
        * (0.999_866 + s * (-0.330_299_5 + s * (0.180_141 + s * (-0.085_133 + s * 0.020_835_1))));
    let quadrant = if b > a { 0.25 - octant } else { octant };
    let half = if x < 0.0 { 0.5 - quadrant } else { quadrant };
    ((x * x + y * y).sqrt(), if y < 0.0 { 1.0 - half } else { half })
}

/// exp(−x) for x from 0 to 12, as the sixteenth power of a Taylor polynomial.
#[inline(always)]
pub(crate) fn decay(x: f32) -> f32 {
    let t = x * (-1.0 / 16.0);
    let mut power = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0))));
    for _ in 0..4 {
        power *= power;
    }
    power
}

/// Splits x ≥ 0 into a whole number and a remainder in [0, 1].
///
/// Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits; `as` would saturate, which
/// does not vectorise.
#[inline(always)]
pub(crate) fn split(x: f32) -> (u32, f32) {
    const ROUNDER: f32 = 12_582_912.0;
    let shifted = (x - 0.5) + ROUNDER;
    (shifted.to_bits() & 0xffff, x - (shifted - ROUNDER))
}

/// The maximum in one instruction, without `f32::max`'s care for NaN.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The minimum in one instruction, without `f32::min`'s care for NaN.
#[inline(always)]
pub(crate) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_are_close() {
        for i in 0..1000 {
            let turn = (i as f32 + 0.5) / 1000.0;
            let (length, found) = polar(3.0 * (turn * TAU).cos(), 3.0 * (turn * TAU).sin());
            assert!((length - 3.0).abs() < 1e-5 && (found - turn).abs() < 3e-6);
            assert!((decay(12.0 * turn) - (-12.0 * turn).exp()).abs() < 2e-5);
        }
        assert_eq!(polar(0.0, 0.0), (0.0, 0.0));
        assert_eq!([split(0.0), split(2.25), split(5.0)], [(0, 0.0), (2, 0.25), (4, 1.0)]);
    }
}
