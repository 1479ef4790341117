//! Real solid harmonics: the polynomials |u|ˡ Y_lm(u/|u|), orthonormal on the sphere but for a
//! common factor of √4π.

use nalgebra::Vector3;

/// The coefficients of the recurrence in l, worked out once.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Harmonics {
    degree: usize,
    /// For each order m ≥ 0 and then each degree l ≥ m, the a and b of
    /// Q_lm = a z Q_(l−1)m − b |u|² Q_(l−2)m. Where l = m, a is the constant Q_mm itself.
    steps: Vec<[f64; 2]>,
}

impl Harmonics {
    pub fn up_to(degree: usize) -> Self {
        let mut steps = Vec::new();
        let mut corner = 1.0;
        for order in 0..=degree {
            let m = order as f64;
            if order > 0 {
                corner *= (1.0 + 0.5 / m).sqrt();
            }
            steps.push([if order > 0 { corner * 2f64.sqrt() } else { corner }, 0.0]);
            let a = |l: f64| ((4.0 * l * l - 1.0) / (l * l - m * m)).sqrt();
            for l in (order + 1..=degree).map(|l| l as f64) {
                steps.push([a(l), if l > m + 1.0 { a(l) / a(l - 1.0) } else { 0.0 }]);
            }
        }
        Self { degree, steps }
    }

    /// Sets `out[l² + l + m]` to harmonic (l, m) of `u`: Q_lm times the real part of (x + iy)^m, or
    /// for m < 0 the imaginary part of (x + iy)^−m.
    pub fn evaluate(&self, u: Vector3<f64>, out: &mut [f64]) {
        let squared = u.norm_squared();
        let mut steps = self.steps.iter();
        let (mut real, mut imaginary) = (1.0, 0.0);
        for m in 0..=self.degree {
            let (mut q, mut before) = (0.0, 0.0);
            for (l, &[a, b]) in (m..=self.degree).zip(&mut steps) {
                (q, before) = (if l == m { a } else { a * u.z * q - b * squared * before }, q);
                out[l * l + l - m] = q * imaginary;
                out[l * l + l + m] = q * real;
            }
            (real, imaginary) = (real * u.x - imaginary * u.y, real * u.y + imaginary * u.x);
        }
    }
}
