//! Entry-by-entry passes over a block.
//!
//! They run over the padding too. A padded column has an infinite squared norm, hence an infinite
//! distance and a kernel value of 0, so no pass needs a scalar tail. Sums are kept in `T` for a
//! few rows and in `f64` from there on.

use bytemuck::{cast_slice, cast_slice_mut};
use setkern_sparse::Block;

use super::vectors::{Float, Routine, Vectors};

/// Defines a function whose body is compiled for each instruction set, with `$v` its `Vectors`.
macro_rules! vectorized {
    ($(#[$doc:meta])* fn $name:ident<$a:lifetime>($v:ident; $($argument:ident: $kind:ty),*) -> $output:ty $body:block) => {
        $(#[$doc])*
        pub(crate) fn $name<$a, T: Float>($($argument: $kind),*) -> $output {
            struct Call<$a, T> {
                $($argument: $kind),*
            }
            impl<T: Float> Routine<T> for Call<'_, T> {
                type Output = $output;

                #[inline(always)]
                fn run<V: Vectors<T>>(self, $v: V) -> $output {
                    let Self { $($argument),* } = self;
                    $body
                }
            }
            T::vectorize(Call { $($argument),* })
        }
    };
}

/// Rows whose sum may share one accumulator.
const ROWS: usize = 4;

#[inline(always)]
fn constant<T: Float, V: Vectors<T>>(v: V, value: f64) -> V::Vector {
    v.splat(T::from_f64(value))
}

#[inline(always)]
fn row<T: Float, V: Vectors<T>>(block: &Block<T>, i: usize) -> &[V::Vector] {
    cast_slice(block.padded_row(i))
}

#[inline(always)]
fn row_mut<T: Float, V: Vectors<T>>(block: &mut Block<T>, i: usize) -> &mut [V::Vector] {
    cast_slice_mut(block.padded_row_mut(i))
}

vectorized! {
    /// Turns inner products into max(0, ‖f‖² + ‖g‖² − 2⟨f, g⟩), given the squared norms.
    fn squared_distances<'a>(v; block: &'a mut Block<T>, rows: &'a [T], columns: &'a [T]) -> () {
        let (zero, minus_two) = (constant(v, 0.0), constant(v, -2.0));
        let columns: &[V::Vector] = cast_slice(columns);
        for (i, &square) in rows[..block.rows()].iter().enumerate() {
            let square = v.splat(square);
            for (entry, &other) in row_mut::<T, V>(block, i).iter_mut().zip(columns) {
                *entry = v.max(v.mul_add(*entry, minus_two, v.add(square, other)), zero);
            }
        }
    }
}

vectorized! {
    fn square_roots<'a>(v; block: &'a mut Block<T>) -> () {
        for entry in cast_slice_mut::<T, V::Vector>(block.padded_mut()) {
            *entry = v.sqrt(*entry);
        }
    }
}

vectorized! {
    /// Turns D into exp(−D/β).
    fn decay<'a>(v; block: &'a mut Block<T>, beta: f64) -> () {
        let rate = constant(v, -1.0 / beta);
        for entry in cast_slice_mut::<T, V::Vector>(block.padded_mut()) {
            *entry = v.exp(v.mul(*entry, rate));
        }
    }
}

vectorized! {
    /// The sum of the entries, or of their absolute values. The padding must be zero.
    fn total<'a>(v; block: &'a Block<T>, absolute: bool) -> f64 {
        let sign = constant(v, if absolute { -1.0 } else { 1.0 });
        let mut total = 0.0;
        for run in cast_slice::<T, V::Vector>(block.padded()).chunks(32) {
            let mut sum = constant(v, 0.0);
            for &entry in run {
                sum = v.add(sum, v.max(entry, v.mul(entry, sign)));
            }
            total += v.sum(sum);
        }
        total
    }
}

vectorized! {
    /// Adds each row's squared length to that row's entry of `totals`. The padding must be zero.
    fn add_row_squares<'a>(v; block: &'a Block<T>, totals: &'a mut [f64]) -> () {
        for (i, total) in totals.iter_mut().enumerate() {
            for run in row::<T, V>(block, i).chunks(32) {
                let mut sum = constant(v, 0.0);
                for &entry in run {
                    sum = v.mul_add(entry, entry, sum);
                }
                *total += v.sum(sum);
            }
        }
    }
}

/// The update exp(gain · (min(C·r·s + y·z, ceiling) − centre) − D/β), with r and y given by row
/// and s and z by padded column.
pub(crate) struct Update<'a, T> {
    pub(crate) beta: f64,
    pub(crate) gain: f64,
    pub(crate) centre: f64,
    pub(crate) ceiling: f64,
    pub(crate) scales: [&'a [T]; 2],
    pub(crate) flags: [&'a [T]; 2],
}

vectorized! {
    /// The sum of the update over the block. With `keep`, the update replaces the context.
    fn update<'a>(v; step: &'a Update<'a, T>, distance: &'a Block<T>, context: &'a mut Block<T>, keep: bool) -> f64 {
        let (rate, gain) = (constant(v, -1.0 / step.beta), constant(v, step.gain));
        let (offset, ceiling) = (constant(v, -step.centre), constant(v, step.ceiling));
        let (scales, flags): (&[V::Vector], &[V::Vector]) = (cast_slice(step.scales[1]), cast_slice(step.flags[1]));
        let (mut total, mut sum) = (0.0, constant(v, 0.0));
        for i in 0..distance.rows() {
            let (r, y) = (v.splat(step.scales[0][i]), v.splat(step.flags[0][i]));
            let entries = row_mut::<T, V>(context, i).iter_mut().zip(row::<T, V>(distance, i));
            for ((c, &d), (&s, &z)) in entries.zip(scales.iter().zip(flags)) {
                let agreement = v.min(v.mul_add(v.mul(*c, r), s, v.mul(y, z)), ceiling);
                let value = v.exp(v.mul_add(v.add(agreement, offset), gain, v.mul(d, rate)));
                sum = v.add(sum, value);
                if keep {
                    *c = value;
                }
            }
            if i % ROWS == ROWS - 1 {
                total += v.sum(std::mem::replace(&mut sum, constant(v, 0.0)));
            }
        }
        total + v.sum(sum)
    }
}

/// How two histogram bins are compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overlap {
    /// min(a, b).
    Least,
    /// 2/(a + b), which for reciprocals is the harmonic mean.
    Harmonic,
}

vectorized! {
    /// Like a matrix product, with the overlap of two values in place of their product.
    fn overlaps<'a>(v; kind: Overlap, a: &'a Block<T>, b: &'a Block<T>, out: &'a mut Block<T>) -> () {
        const HEIGHT: usize = 8;
        out.reshape(a.rows(), b.columns());
        let (two, columns) = (constant(v, 2.0), cast_slice::<T, V::Vector>(b.padded()));
        let width = b.stride() * size_of::<T>() / size_of::<V::Vector>();
        for first in (0..a.rows()).step_by(HEIGHT) {
            let rows: [&[T]; HEIGHT] = std::array::from_fn(|r| a.row((first + r).min(a.rows() - 1)));
            for j in 0..width {
                let mut sums = [constant(v, 0.0); HEIGHT];
                for (k, line) in columns.chunks_exact(width).enumerate() {
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        let x = v.splat(row[k]);
                        let overlap = match kind {
                            Overlap::Least => v.min(x, line[j]),
                            Overlap::Harmonic => v.div(two, v.add(x, line[j])),
                        };
                        *sum = v.add(*sum, overlap);
                    }
                }
                for (i, sum) in (first..a.rows()).zip(sums) {
                    row_mut::<T, V>(out, i)[j] = sum;
                }
            }
        }
        for i in 0..a.rows() {
            out.padded_row_mut(i)[b.columns()..].fill(T::default());
        }
    }
}

vectorized! {
    /// The sums of the row maxima and of the column maxima of a non-empty block, which is spoilt.
    fn best_matches<'a>(v; block: &'a mut Block<T>) -> [f64; 2] {
        let (columns, stride) = (block.columns(), block.stride());
        let mut by_row = 0.0;
        for i in 0..block.rows() {
            block.padded_row_mut(i)[columns..].fill(T::from_f64(f64::NEG_INFINITY));
            let mut best = constant(v, f64::NEG_INFINITY);
            for &entry in row::<T, V>(block, i) {
                best = v.max(best, entry);
            }
            by_row += v.greatest(best);
        }
        let (first, rest) = block.padded_mut().split_at_mut(stride);
        for other in rest.chunks_exact(stride) {
            for (best, &entry) in cast_slice_mut::<T, V::Vector>(first).iter_mut().zip(cast_slice(other)) {
                *best = v.max(*best, entry);
            }
        }
        [by_row, first[..columns].iter().map(|&best| best.into()).sum()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_accurate_and_never_subnormal() {
        let argument = |j: usize| j as f32 * 0.01 - 95.0;
        let mut block = Block::from_fn(1, 19_000, |_, j| -argument(j));
        decay(&mut block, 1.0);
        for (j, value) in block.entries().enumerate() {
            let x = f64::from(argument(j));
            match x {
                ..=-80.0 => assert_eq!(value, 0.0),
                ..88.3 => {
                    assert!((f64::from(value) / x.exp() - 1.0).abs() < 4e-7, "exp({x}) = {value}")
                }
                _ => assert!(value > 2e38),
            }
        }
    }
}
