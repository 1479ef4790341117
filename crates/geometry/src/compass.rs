//! The sector in which a neighbour lies.
//!
//! An arctangent costs more than all else in finding a neighbour. A polynomial decides in its place
//! wherever the direction is clear of a border, so the sectors are always those of the formula.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector2;

use crate::Angles;
use crate::partition::DELTA;

/// atan(t) / t as a polynomial in t², within 1.2 · 10⁻⁵ of atan on [−1, 1].
const ARCTANGENT: [f64; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
/// How much of a sector on each side of a border is left to the formula. The polynomial is off by
/// at most a quarter of that, with 64 unsigned sectors.
const MARGIN: f64 = 1e-3;

/// The sectors around one point.
pub(crate) struct Compass {
    sectors: usize,
    angles: Angles,
    ahead: f64,
    /// The turns that take `ahead` to a whole number of them, from 1 to 2.
    back: f64,
}

impl Compass {
    /// Sectors whose angles start at `ahead`.
    pub fn new(sectors: usize, angles: Angles, ahead: f64) -> Self {
        let turns = ahead / TAU;
        // So large an angle rounds the direction away, and only the formula says how.
        let back = if turns.abs() < 1e6 { 2.0 - (turns - turns.floor()) } else { f64::NAN };
        Self { sectors, angles, ahead, back }
    }

    /// The sector of a neighbour at `offset`, which is not zero.
    #[inline]
    pub fn sector(&self, offset: Vector2<f64>) -> usize {
        self.clear_sector(offset).unwrap_or_else(|| self.by_formula(offset))
    }

    #[inline]
    fn clear_sector(&self, offset: Vector2<f64>) -> Option<usize> {
        let (x, y) = (offset.x.abs(), offset.y.abs());
        let t = (y - x) / (y + x);
        let from_diagonal = t * ARCTANGENT.into_iter().reduce(|sum, c| sum * (t * t) + c)? / TAU;
        let turns = (0.25 - (0.125 - from_diagonal).copysign(offset.x)).copysign(offset.y);
        let a = fraction(turns + self.back);
        let sectors = f64::from(self.sectors as u32);
        let place = match self.angles {
            Angles::Signed => fraction(a + 0.5 / sectors) * sectors,
            Angles::Unsigned => (1.0 - (2.0 * a - 1.0).abs()) * sectors,
        };
        let is_clear = (fraction(place) - 0.5).abs() < 0.5 - MARGIN && (x + y).is_finite();
        is_clear.then_some(place as i32 as usize)
    }

    #[cold]
    fn by_formula(&self, offset: Vector2<f64>) -> usize {
        let turns = (offset.y.atan2(offset.x) - self.ahead) / TAU;
        let a = (turns - turns.floor()) * TAU;
        let sectors = self.sectors as f64;
        match self.angles {
            Angles::Signed => (a / TAU * sectors + 0.5 + DELTA) as usize % self.sectors,
            Angles::Unsigned => {
                ((a.min(TAU - a) / PI * sectors + DELTA) as usize).min(self.sectors - 1)
            }
        }
    }
}

/// The fractional part of a small number that is not negative. Adding a huge one rounds it without
/// the call that `floor` is on a plain x86-64. A whole number may give 0 or 1.
#[inline]
fn fraction(value: f64) -> f64 {
    const WHOLE: f64 = 1.5 * (1u64 << 52) as f64;
    value - ((value - 0.5 + WHOLE) - WHOLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polynomial_agrees_with_the_formula_and_decides_nearly_always() {
        let kinds = [Angles::Signed, Angles::Unsigned];
        for (sectors, angles) in [1, 2, 3, 8, 64].into_iter().flat_map(|n| kinds.map(|a| (n, a))) {
            for ahead in [0.0, -0.0, PI, -7.3, 1e6] {
                let compass = Compass::new(sectors, angles, ahead);
                // With `ahead` at 0 or π, these include every border of 1, 2, 8 and 64 sectors.
                let steps = 1 << 17;
                let mut decided = 0;
                for step in 0..steps {
                    let (y, x) = (TAU * f64::from(step) / f64::from(steps)).sin_cos();
                    let offset = Vector2::new(x, y);
                    assert_eq!(compass.sector(offset), compass.by_formula(offset), "{offset}");
                    decided += i32::from(compass.clear_sector(offset).is_some());
                }
                assert!(decided > steps / 100 * 99);
            }
        }
    }

    #[test]
    fn extreme_values_get_the_sector_of_the_formula() {
        let values = [0.0, -0.0, 5e-324, -1e-300, 1.0, -1.0, 1e308, -1.7e308];
        for ahead in [0.0, 0.3, 1e17, -1e300] {
            let compass = Compass::new(8, Angles::Signed, ahead);
            for offset in values.into_iter().flat_map(|x| values.map(|y| Vector2::new(x, y))) {
                assert_eq!(compass.sector(offset), compass.by_formula(offset), "{offset}");
            }
        }
    }
}
