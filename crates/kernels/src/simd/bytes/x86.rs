//! Dot products of bytes on AVX-512, with VNNI and without, and on AVX2.

use std::arch::x86_64::{__m256i, __m512i, _CMP_GT_OQ, _MM_FROUND_NO_EXC, _MM_FROUND_TO_NEG_INF};

use bytemuck::cast;
use pulp::core_arch::x86::{Avx512dq, Avx512f};
use pulp::x86::{V3, V4};

use super::{Dots, FLOOR, HEIGHT, PANEL, POWER};

pulp::simd_type! {
    /// Proof that the processor has AVX-512 VNNI.
    pub(super) struct Vnni {
        f: "avx512f",
        dq: "avx512dq",
        vnni: "avx512vnni",
    }
}

impl Dots for Vnni {
    const WIDE: bool = true;
    /// One factor of `vpdpbusd` is unsigned.
    const SHIFTS: bool = true;
    type Sums = __m512i;
    type Loaded = __m512i;

    // pulp does not wrap this instruction, which makes the loop five times as fast as on AVX2.
    #[allow(unsafe_code)]
    #[inline(always)]
    fn add_dots(self, sums: __m512i, line: __m512i, quad: [i8; 4]) -> __m512i {
        let quad = self.f._mm512_set1_epi32(cast(quad));
        // SAFETY: the intrinsic touches no memory, and `self` proves that the processor has it.
        unsafe { std::arch::x86_64::_mm512_dpbusd_epi32(sums, quad, line) }
    }

    #[inline(always)]
    fn start(self, columns: &[i32; PANEL], row: i32) -> __m512i {
        self.f._mm512_add_epi32(cast(*columns), self.f._mm512_set1_epi32(row))
    }

    #[inline(always)]
    fn add_powers(self, totals: &mut [f32; PANEL], sums: [__m512i; HEIGHT], rate: f32) {
        add_powers(self.f, self.dq, totals, sums, rate);
    }
}

impl Dots for V4 {
    const WIDE: bool = true;
    type Sums = __m512i;
    type Loaded = __m512i;

    /// As on AVX2, with a masked subtraction to hand over the signs.
    #[inline(always)]
    fn add_dots(self, sums: __m512i, line: __m512i, quad: [i8; 4]) -> __m512i {
        let (f, bw) = (self.avx512f, self.avx512bw);
        let quad = f._mm512_set1_epi32(cast(quad));
        let negative = bw._mm512_movepi8_mask(line);
        let signed = bw._mm512_mask_sub_epi8(quad, negative, f._mm512_setzero_si512(), quad);
        let pairs = bw._mm512_maddubs_epi16(bw._mm512_abs_epi8(line), signed);
        f._mm512_add_epi32(sums, bw._mm512_madd_epi16(pairs, f._mm512_set1_epi16(1)))
    }

    #[inline(always)]
    fn start(self, columns: &[i32; PANEL], row: i32) -> __m512i {
        self.avx512f._mm512_add_epi32(cast(*columns), self.avx512f._mm512_set1_epi32(row))
    }

    #[inline(always)]
    fn add_powers(self, totals: &mut [f32; PANEL], sums: [__m512i; HEIGHT], rate: f32) {
        add_powers(self.avx512f, self.avx512dq, totals, sums, rate);
    }
}

#[inline(always)]
fn add_powers(
    f: Avx512f,
    dq: Avx512dq,
    totals: &mut [f32; PANEL],
    sums: [__m512i; HEIGHT],
    rate: f32,
) {
    const DOWNWARD: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
    for sums in sums {
        let x = f._mm512_mul_ps(f._mm512_cvtepi32_ps(sums), f._mm512_set1_ps(rate));
        let fraction = dq._mm512_reduce_ps::<DOWNWARD>(x);
        let mut power = f._mm512_set1_ps(POWER[0]);
        for &coefficient in &POWER[1..] {
            power = f._mm512_fmadd_ps(power, fraction, f._mm512_set1_ps(coefficient));
        }
        let counted = f._mm512_cmp_ps_mask::<_CMP_GT_OQ>(x, f._mm512_set1_ps(FLOOR));
        let terms = f._mm512_maskz_scalef_ps(counted, power, x);
        *totals = cast(f._mm512_add_ps(cast(*totals), terms));
    }
}

impl Dots for V3 {
    type Sums = [__m256i; 2];
    type Loaded = [__m256i; 2];

    /// One factor of `vpmaddubsw` is unsigned, so the other takes its signs. Its 16-bit sums of
    /// two products cannot saturate, since no value is −128.
    #[inline(always)]
    fn add_dots(self, mut sums: Self::Sums, line: Self::Loaded, quad: [i8; 4]) -> Self::Sums {
        let isa = self.avx2;
        let quad = self.avx._mm256_set1_epi32(cast(quad));
        let sizes = isa._mm256_abs_epi8(quad);
        for (sums, half) in sums.iter_mut().zip(line) {
            let pairs = isa._mm256_maddubs_epi16(sizes, isa._mm256_sign_epi8(half, quad));
            let dots = isa._mm256_madd_epi16(pairs, self.avx._mm256_set1_epi16(1));
            *sums = isa._mm256_add_epi32(*sums, dots);
        }
        sums
    }
}
