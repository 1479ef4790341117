//! Lines of 16 values in registers, on whichever instruction set the processor has.

pub(crate) mod strips;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt::Debug;
use std::ops::{Add, Mul};

pub(crate) const LANES: usize = 16;
pub(crate) type Line<T> = [T; LANES];
pub(crate) type Tile<T> = [Line<T>; LANES];

/// `f32` or `f64`. Only `f32` has hand-vectorised products.
pub trait Real:
    Dispatch
    + bytemuck::Pod
    + Debug
    + Default
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Mul<Output = Self>
{
    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// The operations that the products need on a line. All must be inlined into the [`Routine`].
pub trait Lanes<T>: Copy {
    type Register: Copy;

    fn zero(self) -> Self::Register;
    fn load(self, line: &Line<T>) -> Self::Register;
    fn store(self, value: Self::Register) -> Line<T>;
    fn add(self, a: Self::Register, b: Self::Register) -> Self::Register;
    fn scale(self, a: Self::Register, factor: T) -> Self::Register;
    fn transpose(self, rows: &Tile<T>, out: &mut Tile<T>);
    /// Runs `routine` as a function of its own, compiled for this instruction set.
    fn call(self, routine: impl Routine<T>);
}

/// Code that is compiled once for each instruction set.
pub trait Routine<T> {
    fn run<L: Lanes<T>>(self, lanes: L);
}

pub trait Dispatch: Sized {
    fn dispatch(routine: impl Routine<Self>);
}

impl Dispatch for f32 {
    fn dispatch(routine: impl Routine<f32>) {
        #[cfg(target_arch = "x86_64")]
        match pulp::Arch::new() {
            pulp::Arch::V4(simd) => return simd.call(routine),
            pulp::Arch::V3(simd) => return simd.call(routine),
            _ => {}
        }
        Portable.call(routine);
    }
}

impl Dispatch for f64 {
    fn dispatch(routine: impl Routine<f64>) {
        Portable.call(routine);
    }
}

/// Plain arrays, which the compiler vectorises for the baseline instruction set (SSE2, NEON).
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl<T: Real> Lanes<T> for Portable {
    type Register = Line<T>;

    #[inline(always)]
    fn zero(self) -> Line<T> {
        [T::default(); LANES]
    }

    #[inline(always)]
    fn load(self, line: &Line<T>) -> Line<T> {
        *line
    }

    #[inline(always)]
    fn store(self, value: Line<T>) -> Line<T> {
        value
    }

    #[inline(always)]
    fn add(self, a: Line<T>, b: Line<T>) -> Line<T> {
        std::array::from_fn(|i| a[i] + b[i])
    }

    #[inline(always)]
    fn scale(self, a: Line<T>, factor: T) -> Line<T> {
        std::array::from_fn(|i| a[i] * factor)
    }

    #[inline(always)]
    fn transpose(self, rows: &Tile<T>, out: &mut Tile<T>) {
        for (j, line) in out.iter_mut().enumerate() {
            *line = std::array::from_fn(|i| rows[i][j]);
        }
    }

    #[inline(never)]
    fn call(self, routine: impl Routine<T>) {
        routine.run(self);
    }
}
