//! All that the rank approximation keeps of a set, and its stored form.

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::simd::bytes::{FAR, Packed};

const DAMAGED: Error = Error::Unsupported("the stored short vectors are damaged");

/// A set as [`FittedRank::shorten`](crate::FittedRank::shorten) leaves it: an 8-bit vector and a
/// length for each point, and the set's exact value with itself. It has a meaning only to the fit
/// that made it.
#[derive(Debug, Clone, PartialEq)]
pub struct ShortSet {
    pub(super) points: Packed,
    pub(super) own: f64,
    pub(super) fingerprint: u64,
}

impl ShortSet {
    /// Number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes that it takes in memory.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.points.bytes()
    }

    /// The kernel's value for the set with itself.
    pub fn own_value(&self) -> f64 {
        self.own
    }

    /// Appends the set to `words`, the same on every platform: four words, and then for each point
    /// four bytes more than its vector has.
    pub fn write(&self, words: &mut Vec<u64>) {
        let width = self.points.width();
        words.extend([self.len() as u64, width as u64, self.own.to_bits(), self.fingerprint]);
        let mut bytes = Vec::with_capacity(self.len() * (width + 4) + 4);
        bytes.extend((0..self.len()).flat_map(|x| self.points.remainder(x).to_le_bytes()));
        bytes.extend((0..self.len()).flat_map(|x| self.points.vector(x)).map(i8::cast_unsigned));
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        words.extend(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    }

    /// Takes a set that [`write`](Self::write) stored off the front of `words`.
    ///
    /// # Errors
    /// If the words end early or hold a value out of range.
    pub fn read(words: &mut &[u64]) -> Result<Self> {
        let mut rest = *words;
        let set = Self::record(&mut rest).and_then(Self::parse).ok_or(DAMAGED)?;
        *words = rest;
        Ok(set)
    }

    /// Takes `count` sets off the front of `words`. Called from within a rayon pool, it works in
    /// parallel; it starts none, so that a process can still fork after reading a file.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    #[doc(hidden)]
    pub fn read_many(words: &mut &[u64], count: usize) -> Result<Vec<Self>> {
        let records = (0..count).map(|_| Self::record(words)).collect::<Option<Vec<_>>>();
        let sets = records.and_then(|records| match rayon::current_thread_index() {
            Some(_) => records.into_par_iter().map(Self::parse).collect(),
            None => records.into_iter().map(Self::parse).collect(),
        });
        sets.ok_or(DAMAGED)
    }

    /// Takes one set's words off the front.
    fn record<'a>(words: &mut &'a [u64]) -> Option<&'a [u64]> {
        let &[len, width] = words.first_chunk()?;
        let body = len.checked_mul(width.checked_add(4)?)?.div_ceil(8);
        words.split_off(..usize::try_from(body).ok()?.checked_add(4)?)
    }

    fn parse(record: &[u64]) -> Option<Self> {
        let (&[len, width, own, fingerprint], body) = record.split_first_chunk()?;
        let len = usize::try_from(len).ok()?;
        let width = usize::try_from(width).ok().filter(|width| width % 4 == 0)?;
        let own = f64::from_bits(own);
        if !(4..=Packed::MAX_WIDTH).contains(&width) || !(0.0..=f64::MAX).contains(&own) {
            return None;
        }
        let bytes = Vec::from_iter(body.iter().map(|word| word.to_le_bytes()));
        let (remainders, vectors) = bytes.as_flattened().split_at(4 * len);
        let remainders =
            Vec::from_iter(remainders.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let vectors: &[i8] = bytemuck::cast_slice(&vectors[..len * width]);
        if vectors.contains(&i8::MIN) || remainders.iter().any(|&remainder| remainder > FAR) {
            return None;
        }
        Some(Self { points: Packed::new(vectors, width, &remainders), own, fingerprint })
    }
}
