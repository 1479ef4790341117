//! Gaussian smoothing, cut off at about 4σ, with the picture mirrored about its outermost pixels.
//!
//! No multiply and add are fused, so every instruction set gives the same bits.

use pulp::{Arch, Simd, WithSimd};

use crate::plane::{LANES, Plane, View};

/// A smoothed copy of `source`.
pub(crate) fn blurred(source: View<'_>, sigma: f64) -> Plane {
    let mut result = Plane::zeros(source.size());
    blur_into(source, sigma, &mut result.values);
    result
}

/// Smooths `source` into the storage of a plane of the same size.
pub(crate) fn blur_into(source: View<'_>, sigma: f64, target: &mut [f32]) {
    Arch::new().dispatch(Blur { source, weights: &half_kernel(sigma), target });
}

/// The weights at distances 0, 1, 2, …
fn half_kernel(sigma: f64) -> Vec<f32> {
    let radius = (8.0 * sigma + 1.0).round() as usize / 2;
    let bell: Vec<f64> = (0..=radius).map(|i| (-0.5 * (i as f64 / sigma).powi(2)).exp()).collect();
    let total = 2.0 * bell.iter().sum::<f64>() - 1.0;
    bell.iter().map(|w| (w / total) as f32).collect()
}

#[inline(always)]
fn mirror(index: isize, len: usize) -> usize {
    let last = len - 1;
    let distance = index.unsigned_abs();
    if distance <= last {
        return distance;
    }
    let folded = distance % (2 * last).max(1);
    folded.min(2 * last - folded)
}

struct Blur<'a> {
    source: View<'a>,
    weights: &'a [f32],
    target: &'a mut [f32],
}

impl WithSimd for Blur<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { source, weights, target } = self;
        let Plane { width, height, stride, values } = source;
        let radius = weights.len() - 1;
        let margin = radius.next_multiple_of(LANES);
        let mut line = vec![0.0; stride + 2 * margin + LANES];
        let skip = line.as_ptr().align_offset(4 * LANES).min(LANES);
        let line = &mut line[skip..];

        let across: Vec<_> = (0..=radius).map(|k| [margin - k, margin + k]).collect();
        let mut down = across.clone();
        let beyond = (1..=radius as isize).flat_map(|k| [-k, width as isize - 1 + k]);
        let mirrored: Vec<_> =
            beyond.map(|x| ((margin as isize + x) as usize, margin + mirror(x, width))).collect();

        for (y, row) in target.chunks_exact_mut(stride).take(height).enumerate() {
            for (k, pair) in down.iter_mut().enumerate() {
                let (y, k) = (y as isize, k as isize);
                *pair = [mirror(y - k, height) * stride, mirror(y + k, height) * stride];
            }
            convolve(simd, values, &down, weights, &mut line[margin..][..stride]);
            for &(outside, inside) in &mirrored {
                line[outside] = line[inside];
            }
            convolve(simd, line, &across, weights, row);
        }
    }
}

/// `out[x]` = Σₖ `weights[k]` (`values[a + x]` + `values[b + x]`) with `[a, b] = pairs[k]`, the
/// centre tap counted once.
#[inline(always)]
fn convolve<S: Simd>(
    simd: S,
    values: &[f32],
    pairs: &[[usize; 2]],
    weights: &[f32],
    out: &mut [f32],
) {
    let (blocks, rest) = S::as_mut_simd_f32s(out).0.as_chunks_mut::<8>();
    let (couples, rest) = rest.as_chunks_mut::<2>();
    let mut x = 0;
    for block in blocks {
        *block = convolve_block(simd, &values[x..], pairs, weights);
        x += 8 * S::F32_LANES;
    }
    for couple in couples {
        *couple = convolve_block(simd, &values[x..], pairs, weights);
        x += 2 * S::F32_LANES;
    }
    if let [last] = rest {
        [*last] = convolve_block(simd, &values[x..], pairs, weights);
    }
}

/// `N` vectors of the result, summed in registers.
#[inline(always)]
fn convolve_block<S: Simd, const N: usize>(
    simd: S,
    values: &[f32],
    pairs: &[[usize; 2]],
    weights: &[f32],
) -> [S::f32s; N] {
    let len = N * S::F32_LANES;
    let centre = S::as_simd_f32s(&values[pairs[0][0]..][..len]).0;
    let mut sums = [simd.splat_f32s(weights[0]); N];
    for i in 0..N {
        sums[i] = simd.mul_f32s(sums[i], centre[i]);
    }
    for (&[a, b], &weight) in pairs[1..].iter().zip(&weights[1..]) {
        let weight = simd.splat_f32s(weight);
        let a = S::as_simd_f32s(&values[a..][..len]).0;
        let b = S::as_simd_f32s(&values[b..][..len]).0;
        for i in 0..N {
            sums[i] = simd.add_f32s(sums[i], simd.mul_f32s(weight, simd.add_f32s(a[i], b[i])));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ripples(size: [usize; 2]) -> Plane {
        let mut plane = Plane::zeros(size);
        for (i, value) in plane.values.iter_mut().enumerate() {
            *value = (i * i % 251) as f32;
        }
        plane
    }

    #[test]
    fn equals_the_double_sum() {
        let bounce = |mut i: isize, len: usize| {
            let last = len as isize - 1;
            while last > 0 && !(0..=last).contains(&i) {
                i = if i < 0 { -i } else { 2 * last - i };
            }
            i.clamp(0, last) as usize
        };
        let weights = half_kernel(1.5);
        let taps = || (-6..=6).map(|k: isize| (k, weights[k.unsigned_abs()]));
        for [width, height] in [[1, 1], [2, 9], [5, 3], [179, 14]] {
            let source = ripples([width, height]);
            let fast = blurred(source.view(), 1.5);
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                let at =
                    |i, j| source.at(bounce(x as isize + i, width), bounce(y as isize + j, height));
                let slow: f32 =
                    taps().flat_map(|(i, v)| taps().map(move |(j, w)| v * w * at(i, j))).sum();
                assert!((fast.at(x, y) - slow).abs() < 1e-3, "({x}, {y}) of {width} × {height}");
            }
        }
    }

    #[test]
    fn vector_code_gives_the_bits_of_scalar_code() {
        let source = ripples([179, 14]);
        let mut scalar = Plane::zeros(source.size());
        let (weights, target) = (&half_kernel(2.0), &mut scalar.values);
        Arch::Scalar.dispatch(Blur { source: source.view(), weights, target });
        assert!(scalar.rows().eq(blurred(source.view(), 2.0).rows()));
    }
}
