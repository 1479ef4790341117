//! Run-time choice of instruction set for plain loops.

/// Runs `work` compiled for the widest vectors that this processor has.
///
/// Only what is inlined gets them, so the closure and all that it calls need `#[inline(always)]`.
/// The `FnOnce` bound matters too: handed straight to pulp, a closure that can be called twice is
/// reached through a shim that is not inlined. Rust neither fuses nor reorders float arithmetic, so
/// the result is the same on every instruction set.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
