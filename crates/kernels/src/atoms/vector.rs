//! A molecule's vector: sparse in blocks, and rounded so that dot products are exact.
//!
//! The values are whole multiples of a step that is a power of two, and a vector is at most about
//! 2²⁶ steps long. By Cauchy and Schwarz, any partial sum of a dot product is then a whole number
//! below 2⁵³, which `f64` holds exactly. So no order of summing can change a bit of the result.

use std::collections::BTreeMap;
use std::ops::Range;

use faer::{Accum, MatMut, MatRef};

use crate::simd;

/// A block's scale, the channel of its centres, and its two channels of neighbours.
pub(super) type Key = [u32; 4];

const BITS: i32 = 26;

#[derive(Debug)]
pub struct Vector {
    /// In order of their keys, each with its place in `values`.
    blocks: Vec<(Key, Range<usize>)>,
    values: Vec<i32>,
    step: f64,
}

impl Vector {
    pub(super) fn rounded(blocks: &BTreeMap<Key, Vec<f64>>) -> Self {
        let squared: f64 = blocks.values().flatten().map(|value| value * value).sum();
        let exponent = if squared > 0.0 { (squared.log2() / 2.0).ceil() as i32 } else { 0 };
        let step = 2f64.powi(exponent - BITS);
        let per_step = step.recip();
        let nearest = |value: &f64| (value * per_step + 0.5f64.copysign(*value)) as i32;
        let mut values = Vec::with_capacity(blocks.values().map(Vec::len).sum());
        let place = |(&key, block): (&Key, &Vec<f64>)| {
            let start = values.len();
            values.extend(block.iter().map(nearest));
            (key, start..values.len())
        };
        Self { blocks: blocks.iter().map(place).collect(), values, step }
    }

    fn blocks(&self) -> impl Iterator<Item = (&Key, &[i32])> {
        self.blocks.iter().map(|(key, span)| (key, &self.values[span.clone()]))
    }

    pub(super) fn dot(&self, other: &Self) -> f64 {
        let mut others = other.blocks().peekable();
        let mut total = 0;
        for (key, a) in self.blocks() {
            while others.next_if(|(other, _)| *other < key).is_some() {}
            if let Some((_, b)) = others.next_if(|(other, _)| *other == key) {
                total += a.iter().zip(b).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum::<i64>();
            }
        }
        total as f64 * (self.step * other.step)
    }
}

/// The vectors that have one block: their indices, and their values there.
type Holders<'a> = Vec<(usize, &'a [i32])>;

fn by_key(vectors: &[Vector]) -> BTreeMap<&Key, Holders<'_>> {
    let mut holders = BTreeMap::<_, Holders<'_>>::new();
    for (index, vector) in vectors.iter().enumerate() {
        vector
            .blocks()
            .for_each(|(key, block)| holders.entry(key).or_default().push((index, block)));
    }
    holders
}

/// The blocks of `holders`, one a column.
fn packed<'a>(holders: &Holders<'_>, buffer: &'a mut Vec<f64>) -> MatRef<'a, f64> {
    buffer.clear();
    holders.iter().for_each(|(_, block)| buffer.extend(block.iter().map(|&v| f64::from(v))));
    MatRef::from_column_major_slice(buffer, buffer.len() / holders.len(), holders.len())
}

/// Sets `out[i][j]` to the dot product of `rows[i]` and `columns[j]`, by one matrix product for
/// each block that both sides have. A row of `out` may end early.
pub(super) fn products(rows: &[Vector], columns: &[Vector], out: &mut [&mut [f64]]) {
    let mut totals = vec![0.0; rows.len() * columns.len()];
    let mut product = totals.clone();
    let [left, right] = &mut [Vec::new(), Vec::new()];
    let of_columns = by_key(columns);
    for (key, down) in by_key(rows) {
        let Some(across) = of_columns.get(key) else { continue };
        let product = &mut product[..down.len() * across.len()];
        simd::multiply(
            MatMut::from_column_major_slice_mut(product, across.len(), down.len()),
            Accum::Replace,
            packed(across, left).transpose(),
            packed(&down, right),
        );
        for ((i, _), values) in down.iter().zip(product.chunks_exact(across.len())) {
            let totals = &mut totals[i * columns.len()..];
            across.iter().zip(values).for_each(|((j, _), value)| totals[*j] += value);
        }
    }
    for ((row, out), totals) in rows.iter().zip(out).zip(totals.chunks(columns.len().max(1))) {
        for ((column, out), total) in columns.iter().zip(out.iter_mut()).zip(totals) {
            *out = total * (row.step * column.step);
        }
    }
}
