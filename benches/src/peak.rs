//! How fast some arithmetic runs, and how fast the processor could.

use std::hint::black_box;
use std::time::Instant;

/// Multiply-adds a second in the best of 20 rounds, for `work` that does `count` of them.
pub fn best_rate<T>(count: usize, work: impl Fn() -> T) -> f64 {
    let calls = (1_usize << 30).div_ceil(count.max(1));
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        (calls * count) as f64 / start.elapsed().as_secs_f64()
    };
    (0..20).map(round).fold(0.0, f64::max)
}

/// The multiply-adds a second of a loop of nothing but `$instructions`, 64 for each register `r`.
#[cfg(target_arch = "x86_64")]
macro_rules! bare_rate {
    ($($instructions:literal),+) => {{
        const TURNS: usize = 100_000;
        #[allow(unsafe_code)]
        // SAFETY: the caller has detected the instructions, and only declared registers change.
        let turn = || unsafe {
            std::arch::asm!(
                "2:",
                ".irp r, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                $($instructions,)+
                ".endr",
                "dec rax",
                "jnz 2b",
                "vzeroupper",
                inout("rax") TURNS => _,
                clobber_abi("sysv64"),
                options(nomem, nostack),
            );
        };
        best_rate(TURNS * 16 * 64, turn)
    }};
}

/// The 8-bit multiply-adds a second that the processor can sum in 32 bits, if it has AVX-512: by
/// `vpdpbusd`, or else by the three instructions that it replaces.
pub fn integer_peak() -> Option<f64> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vnni") {
        return Some(bare_rate!(r"vpdpbusd zmm\r, zmm16, zmm17"));
    } else if is_x86_feature_detected!("avx512bw") {
        return Some(bare_rate!(
            "vpmaddubsw zmm18, zmm16, zmm17",
            "vpmaddwd zmm18, zmm18, zmm17",
            r"vpaddd zmm\r, zmm\r, zmm18"
        ));
    }
    None
}
