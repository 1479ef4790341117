//! Dot products of bytes on NEON with its dot-product extension.

use std::arch::aarch64::{int8x16_t, int32x4_t};
use std::arch::asm;

use bytemuck::cast;

use super::Dots;

pulp::simd_type! {
    /// Proof that the processor has NEON's dot products.
    pub(super) struct DotProd {
        neon: "neon",
        dotprod: "dotprod",
    }
}

/// `vdotq_s32`, which stable Rust lacks. It does the work of four stable instructions.
#[allow(unsafe_code)]
#[target_feature(enable = "dotprod")]
#[inline]
fn sdot(mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction changes only `sums`, and this function's callers have it.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) a,
            in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl Dots for DotProd {
    type Sums = [int32x4_t; 4];
    type Loaded = [int8x16_t; 4];

    #[allow(unsafe_code)]
    #[inline(always)]
    fn add_dots(self, mut sums: Self::Sums, line: Self::Loaded, quad: [i8; 4]) -> Self::Sums {
        let quad = cast([cast::<_, i32>(quad); 4]);
        for (sums, quarter) in sums.iter_mut().zip(line) {
            // SAFETY: `self` proves that the processor has dot products.
            *sums = unsafe { sdot(*sums, quarter, quad) };
        }
        sums
    }
}
