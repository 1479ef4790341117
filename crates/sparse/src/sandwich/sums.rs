//! Small sparse matrices that multiply lines: both stages of the sandwich.
//!
//! A matrix's rows are sorted by length and walked four at a time, the shorter ones padded with
//! line 0, which is zero. That gives four independent chains of additions and few branches.

use std::cmp::Reverse;

use crate::Real;
use crate::lanes::{Lanes, Line, Routine};

const ROWS: usize = 4;

#[derive(Debug)]
struct Slice {
    targets: [u16; ROWS],
    length: u16,
}

/// The rows of one matrix while it is being built.
#[derive(Default)]
pub(super) struct Rows {
    /// Each row's target line, and the start and the number of its entries.
    rows: Vec<(u16, u32, u16)>,
    sources: Vec<u16>,
    /// Empty if every weight is 1.
    weights: Vec<f64>,
}

impl Rows {
    /// Starts the row that goes to line `target`, counted from 0.
    pub(super) fn begin(&mut self, target: usize) {
        self.rows.push((target as u16 + 1, self.sources.len() as u32, 0));
    }

    /// Adds line `source`, counted from 0, to the last row.
    pub(super) fn add(&mut self, source: usize, weight: Option<f64>) {
        self.sources.push(source as u16 + 1);
        self.weights.extend(weight);
        if let Some(row) = self.rows.last_mut() {
            row.2 += 1;
        }
    }

    /// The lines that each row reads, counted from 1.
    pub(super) fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.rows.iter().map(|&(_, start, length)| &self.sources[start as usize..][..length.into()])
    }

    /// Lets `rewrite` change each row of an unweighted matrix, and return its new length.
    pub(super) fn shorten(&mut self, mut rewrite: impl FnMut(&mut [u16]) -> usize) {
        for (_, start, length) in self.rows.iter_mut().filter(|row| row.2 > 1) {
            *length = rewrite(&mut self.sources[*start as usize..][..usize::from(*length)]) as u16;
        }
    }

    pub(super) fn drop_empty(&mut self) {
        self.rows.retain(|row| row.2 > 0);
    }
}

/// A list of matrices. Line 0 of a source must be zero, and line 0 of a target is set aside for
/// the rows that fill a slice, which are zero too.
#[derive(Debug, Default)]
pub(super) struct Sums {
    /// Each matrix's first slice, number of slices and first entry.
    matrices: Vec<[usize; 3]>,
    slices: Vec<Slice>,
    /// An entry of each of a slice's rows, 16 bits each: one load fetches all four.
    sources: Vec<u64>,
    weights: Vec<[f64; ROWS]>,
}

impl Sums {
    pub(super) fn new(matrices: Vec<Rows>, weighted: bool) -> Self {
        let mut sums = Self::default();
        matrices.into_iter().for_each(|rows| sums.push(rows, weighted));
        sums.slices.shrink_to_fit();
        sums.sources.shrink_to_fit();
        sums.weights.shrink_to_fit();
        sums
    }

    fn push(&mut self, mut rows: Rows, weighted: bool) {
        let slices = rows.rows.len().div_ceil(ROWS);
        self.matrices.push([self.slices.len(), slices, self.sources.len()]);
        rows.rows.sort_by_key(|row| Reverse(row.2));
        for four in rows.rows.chunks(ROWS) {
            let mut slice = Slice { targets: [0; ROWS], length: four[0].2 };
            let first = self.sources.len();
            self.sources.resize(first + usize::from(slice.length), 0);
            if weighted {
                self.weights.resize(self.sources.len(), [0.0; ROWS]);
            }
            for (r, &(target, start, length)) in four.iter().enumerate() {
                slice.targets[r] = target;
                let span = start as usize..start as usize + usize::from(length);
                for (entry, &source) in
                    self.sources[first..].iter_mut().zip(&rows.sources[span.clone()])
                {
                    *entry |= u64::from(source) << (16 * r);
                }
                if weighted {
                    for (entry, &weight) in
                        self.weights[first..].iter_mut().zip(&rows.weights[span])
                    {
                        entry[r] = weight;
                    }
                }
            }
            self.slices.push(slice);
        }
    }

    /// Multiplies `source`, whose length must be a power of two, by one matrix. With `ADD` the rows
    /// are added to their target lines, and else they replace them.
    #[inline(always)]
    pub(super) fn multiply<T: Real, const ADD: bool>(
        &self,
        lanes: impl Lanes<T>,
        matrix: usize,
        source: &[Line<T>],
        target: &mut [Line<T>],
    ) {
        let [first, count, entry] = self.matrices[matrix];
        let (slices, sources) = (&self.slices[first..][..count], &self.sources[entry..]);
        if self.weights.is_empty() {
            lanes.call(Multiply::<T, ADD, false> { slices, sources, weights: &[], source, target });
        } else {
            let weights = &self.weights[entry..];
            lanes.call(Multiply::<T, ADD, true> { slices, sources, weights, source, target });
        }
    }
}

struct Multiply<'a, T, const ADD: bool, const WEIGHTED: bool> {
    slices: &'a [Slice],
    sources: &'a [u64],
    weights: &'a [[f64; ROWS]],
    source: &'a [Line<T>],
    target: &'a mut [Line<T>],
}

impl<T: Real, const ADD: bool, const WEIGHTED: bool> Routine<T> for Multiply<'_, T, ADD, WEIGHTED> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { slices, mut sources, mut weights, source, target } = self;
        // A mask that changes no index spares the loop its bounds checks.
        let mask = source.len() - 1;
        assert!(source.len().is_power_of_two() && mask <= usize::from(u16::MAX));
        for slice in slices {
            let (own, own_weights);
            (own, sources) = sources.split_at(slice.length.into());
            (own_weights, weights) = weights.split_at(if WEIGHTED { own.len() } else { 0 });
            let mut totals = [lanes.zero(); ROWS];
            if ADD {
                for r in 0..ROWS {
                    totals[r] = lanes.load(&target[usize::from(slice.targets[r])]);
                }
            }
            for (k, lines) in own.iter().enumerate() {
                for r in 0..ROWS {
                    let mut line = lanes.load(&source[(lines >> (16 * r)) as usize & mask]);
                    if WEIGHTED {
                        line = lanes.scale(line, T::from_f64(own_weights[k][r]));
                    }
                    totals[r] = lanes.add(totals[r], line);
                }
            }
            for r in 0..ROWS {
                target[usize::from(slice.targets[r])] = lanes.store(totals[r]);
            }
        }
    }
}
