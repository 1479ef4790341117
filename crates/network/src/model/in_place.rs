//! Vectorised loops over a matrix.
//!
//! candle's own softmax, GELU and broadcasts are scalar. With these loops, all that a picture needs
//! of it are copies and calls to `gemm`, so the workspace builds it without optimisation.

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, bail};

/// Calls `work` with the entries of a contiguous `f32` matrix, row after row, and its number of
/// columns. The change is seen by every tensor that shares those entries.
///
/// `work` is compiled for the widest vectors that this processor has, as far as it is inlined, so
/// it and all that it calls need `#[inline(always)]`.
pub(super) fn update(matrix: &Tensor, work: impl Fn(&mut [f32], usize)) -> Result<()> {
    matrix.inplace_op1(&Update(work))
}

/// Adds a matrix of the same shape, in place.
pub(super) fn add(matrix: Tensor, other: &Tensor) -> Result<Tensor> {
    let other = other.flatten_all()?.to_vec1::<f32>()?;
    update(
        &matrix,
        #[inline(always)]
        |entries, _| {
            for (entry, other) in entries.iter_mut().zip(&other) {
                *entry += other;
            }
        },
    )?;
    Ok(matrix)
}

struct Update<F>(F);

impl<F: Fn(&mut [f32], usize)> InplaceOp1 for Update<F> {
    fn name(&self) -> &'static str {
        "update"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(entries), Some((start, end)), &[_, columns]) =
            (storage, layout.contiguous_offsets(), layout.dims())
        else {
            bail!("only a contiguous matrix of f32 can be updated")
        };
        vectorized(
            #[inline(always)]
            || (self.0)(&mut entries[start..end], columns),
        );
        Ok(())
    }
}

/// The `FnOnce` bound matters: handed straight to pulp, a closure that can be called twice is
/// reached through a shim that is not inlined.
#[inline(always)]
fn vectorized(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work)
}
