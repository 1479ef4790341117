//! Lines of `f32` on AVX-512 (one register) and AVX2 (two).

use std::arch::x86_64::{__m256, __m512};

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::{Lanes, Line, Routine, Tile};

struct Call<L, R>(L, R);

impl<L: Lanes<f32>, R: Routine<f32>> pulp::NullaryFnOnce for Call<L, R> {
    type Output = ();

    #[inline(always)]
    fn call(self) {
        self.1.run(self.0);
    }
}

/// Transposes a 4 × 4 tile inside each 128-bit part of four registers.
macro_rules! transpose_quads {
    ($isa:expr, $low:ident, $high:ident, $shuffle:ident, $rows:expr) => {{
        let [a, b, c, d] = $rows;
        let (ab0, ab1) = ($isa.$low(a, b), $isa.$high(a, b));
        let (cd0, cd1) = ($isa.$low(c, d), $isa.$high(c, d));
        [
            $isa.$shuffle::<0x44>(ab0, cd0),
            $isa.$shuffle::<0xEE>(ab0, cd0),
            $isa.$shuffle::<0x44>(ab1, cd1),
            $isa.$shuffle::<0xEE>(ab1, cd1),
        ]
    }};
}

impl Lanes<f32> for V4 {
    type Register = __m512;

    #[inline(always)]
    fn zero(self) -> __m512 {
        self.avx512f._mm512_setzero_ps()
    }

    #[inline(always)]
    fn load(self, line: &Line<f32>) -> __m512 {
        cast(*line)
    }

    #[inline(always)]
    fn store(self, value: __m512) -> Line<f32> {
        cast(value)
    }

    #[inline(always)]
    fn add(self, a: __m512, b: __m512) -> __m512 {
        self.avx512f._mm512_add_ps(a, b)
    }

    #[inline(always)]
    fn scale(self, a: __m512, factor: f32) -> __m512 {
        self.avx512f._mm512_mul_ps(a, self.avx512f._mm512_set1_ps(factor))
    }

    #[inline(always)]
    fn transpose(self, rows: &Tile<f32>, out: &mut Tile<f32>) {
        let isa = self.avx512f;
        let mut quads = [[self.zero(); 4]; 4];
        for (quad, r) in quads.iter_mut().zip(rows.as_chunks::<4>().0) {
            let loaded = [cast(r[0]), cast(r[1]), cast(r[2]), cast(r[3])];
            *quad = transpose_quads!(
                isa,
                _mm512_unpacklo_ps,
                _mm512_unpackhi_ps,
                _mm512_shuffle_ps,
                loaded
            );
        }
        for j in 0..4 {
            let even_top = isa._mm512_shuffle_f32x4::<0x88>(quads[0][j], quads[1][j]);
            let odd_top = isa._mm512_shuffle_f32x4::<0xDD>(quads[0][j], quads[1][j]);
            let even_bottom = isa._mm512_shuffle_f32x4::<0x88>(quads[2][j], quads[3][j]);
            let odd_bottom = isa._mm512_shuffle_f32x4::<0xDD>(quads[2][j], quads[3][j]);
            out[j] = cast(isa._mm512_shuffle_f32x4::<0x88>(even_top, even_bottom));
            out[j + 4] = cast(isa._mm512_shuffle_f32x4::<0x88>(odd_top, odd_bottom));
            out[j + 8] = cast(isa._mm512_shuffle_f32x4::<0xDD>(even_top, even_bottom));
            out[j + 12] = cast(isa._mm512_shuffle_f32x4::<0xDD>(odd_top, odd_bottom));
        }
    }

    #[inline(always)]
    fn call(self, routine: impl Routine<f32>) {
        self.vectorize(Call(self, routine));
    }
}

impl Lanes<f32> for V3 {
    type Register = [__m256; 2];

    #[inline(always)]
    fn zero(self) -> [__m256; 2] {
        [self.avx._mm256_setzero_ps(); 2]
    }

    #[inline(always)]
    fn load(self, line: &Line<f32>) -> [__m256; 2] {
        cast(*line)
    }

    #[inline(always)]
    fn store(self, value: [__m256; 2]) -> Line<f32> {
        cast(value)
    }

    #[inline(always)]
    fn add(self, a: [__m256; 2], b: [__m256; 2]) -> [__m256; 2] {
        [self.avx._mm256_add_ps(a[0], b[0]), self.avx._mm256_add_ps(a[1], b[1])]
    }

    #[inline(always)]
    fn scale(self, a: [__m256; 2], factor: f32) -> [__m256; 2] {
        let factor = self.avx._mm256_set1_ps(factor);
        [self.avx._mm256_mul_ps(a[0], factor), self.avx._mm256_mul_ps(a[1], factor)]
    }

    #[inline(always)]
    fn transpose(self, rows: &Tile<f32>, out: &mut Tile<f32>) {
        let isa = self.avx;
        for (down, eight) in rows.as_chunks::<8>().0.iter().enumerate() {
            for across in 0..2 {
                let mut quads = [[isa._mm256_setzero_ps(); 4]; 2];
                for (quad, four) in quads.iter_mut().zip(eight.as_chunks::<4>().0) {
                    for (register, row) in quad.iter_mut().zip(four) {
                        *register = cast(row.as_chunks::<8>().0[across]);
                    }
                    *quad = transpose_quads!(
                        isa,
                        _mm256_unpacklo_ps,
                        _mm256_unpackhi_ps,
                        _mm256_shuffle_ps,
                        *quad
                    );
                }
                for j in 0..4 {
                    let low = isa._mm256_permute2f128_ps::<0x20>(quads[0][j], quads[1][j]);
                    let high = isa._mm256_permute2f128_ps::<0x31>(quads[0][j], quads[1][j]);
                    out[8 * across + j].as_chunks_mut::<8>().0[down] = cast(low);
                    out[8 * across + j + 4].as_chunks_mut::<8>().0[down] = cast(high);
                }
            }
        }
    }

    #[inline(always)]
    fn call(self, routine: impl Routine<f32>) {
        self.vectorize(Call(self, routine));
    }
}
