//! One vocabulary for SIMD registers of `f32` and for lone `f64` values.

use std::f32::consts::LOG2_E;

use pulp::Simd;
use setkern_sparse::Real;

use crate::Scratch;
use crate::cdk::Buffers;

/// The precision of a point-level block: `f32`, which is vectorised, or `f64`.
pub trait Float: Real + faer::traits::RealField + Sealed {}

impl Float for f32 {}
impl Float for f64 {}

pub trait Sealed: Sized {
    fn vectorize<R: Routine<Self>>(routine: R) -> R::Output;
    fn buffers(scratch: &mut Scratch) -> &mut Buffers<Self>;
}

/// Code that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub trait Routine<T> {
    type Output;
    fn run<V: Vectors<T>>(self, v: V) -> Self::Output;
}

pub trait Vectors<T>: Copy {
    type Vector: bytemuck::Pod;

    fn splat(self, value: T) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// a · b + c.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    fn exp(self, a: Self::Vector) -> Self::Vector;
    fn sum(self, a: Self::Vector) -> f64;
    fn greatest(self, a: Self::Vector) -> f64;
}

impl Sealed for f32 {
    fn vectorize<R: Routine<f32>>(routine: R) -> R::Output {
        struct Call<R>(R);
        impl<R: Routine<f32>> pulp::WithSimd for Call<R> {
            type Output = R::Output;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> R::Output {
                self.0.run(Single(simd))
            }
        }
        pulp::Arch::new().dispatch(Call(routine))
    }

    fn buffers(scratch: &mut Scratch) -> &mut Buffers<f32> {
        &mut scratch.single
    }
}

impl Sealed for f64 {
    fn vectorize<R: Routine<f64>>(routine: R) -> R::Output {
        routine.run(Double)
    }

    fn buffers(scratch: &mut Scratch) -> &mut Buffers<f64> {
        &mut scratch.double
    }
}

/// Defines operations of `Vectors`, one a line, all inlined.
macro_rules! operations {
    ($this:ident: $($name:ident($($argument:ident),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($this, $($argument: Self::Vector),*) -> $output {
            $body
        }
    )*};
}

#[derive(Clone, Copy)]
struct Single<S>(S);

impl<S: Simd> Vectors<f32> for Single<S> {
    type Vector = S::f32s;

    operations! { self:
        add(a, b) -> S::f32s = self.0.add_f32s(a, b);
        mul(a, b) -> S::f32s = self.0.mul_f32s(a, b);
        div(a, b) -> S::f32s = self.0.div_f32s(a, b);
        min(a, b) -> S::f32s = self.0.min_f32s(a, b);
        max(a, b) -> S::f32s = self.0.max_f32s(a, b);
        mul_add(a, b, c) -> S::f32s = self.0.mul_add_e_f32s(a, b, c);
        sqrt(a) -> S::f32s = self.0.sqrt_f32s(a);
        sum(a) -> f64 = self.0.reduce_sum_f32s(a).into();
        greatest(a) -> f64 = self.0.reduce_max_f32s(a).into();
    }

    #[inline(always)]
    fn splat(self, value: f32) -> S::f32s {
        self.0.splat_f32s(value)
    }

    /// eˣ = 2ⁿ eʳ with |r| ≤ ½ ln 2, and Taylor's series for eʳ. It is 0 below −80, so that no
    /// subnormal appears, and infinite where `f32` overflows.
    #[inline(always)]
    fn exp(self, x: S::f32s) -> S::f32s {
        // Adding 1.5 · 2²³ rounds to an integer and leaves n + 127 in the low bits.
        const ROUNDER: f32 = 12_582_912.0 + 127.0;
        // ln 2 in two parts; n times the first is exact.
        const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
        let simd = self.0;
        let floor = self.splat(-80.0);
        let clamped = self.min(self.max(x, floor), self.splat(89.0));
        let rounded = self.mul_add(clamped, self.splat(LOG2_E), self.splat(ROUNDER));
        let n = self.add(rounded, self.splat(-ROUNDER));
        let r = self.mul_add(n, self.splat(-LN_2[0]), clamped);
        let r = self.mul_add(n, self.splat(-LN_2[1]), r);
        let mut series = self.splat(1.0 / 720.0);
        for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
            series = self.mul_add(series, r, self.splat(1.0 / factorial));
        }
        let power =
            simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
        let value = self.mul(series, simd.transmute_f32s_u32s(power));
        simd.select_f32s(simd.greater_than_f32s(x, floor), value, self.splat(0.0))
    }
}

#[derive(Clone, Copy)]
struct Double;

impl Vectors<f64> for Double {
    type Vector = f64;

    operations! { self:
        add(a, b) -> f64 = a + b;
        mul(a, b) -> f64 = a * b;
        div(a, b) -> f64 = a / b;
        min(a, b) -> f64 = a.min(b);
        max(a, b) -> f64 = a.max(b);
        mul_add(a, b, c) -> f64 = a * b + c;
        sqrt(a) -> f64 = a.sqrt();
        exp(a) -> f64 = a.exp();
        sum(a) -> f64 = a;
        greatest(a) -> f64 = a;
    }

    #[inline(always)]
    fn splat(self, value: f64) -> f64 {
        value
    }
}
