//! [`Cdk`](crate::Cdk) with a Gaussian K⁰ on [node sets](crate::NodeSet), many graphs at a time.
//!
//! Graphs are small, so the block of one pair would leave most vector lanes empty. Graphs are
//! therefore [packed](pack) side by side, and the [block] of two packs evolves as one. Labels are
//! compared by their keys, and cells are matched by theirs.

// Loops over the registers of a line index several lines, and must be unrolled as they are written.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod block;
mod lines;
mod pack;

use std::f64::consts::LOG2_E;
use std::sync::Arc;

use pulp::{Arch, Simd, WithSimd};

pub(super) use block::Blocks;
use block::Evolution;
use pack::Pack;

use super::pair::Lengths;
use super::{FittedCdk, Levels, Rule};
use crate::error::{Result, expect};
use crate::graph::Encoded;
use crate::{Base, DescriptorNorm, Distance, PointSet};

/// One graph, prepared.
#[derive(Debug)]
pub struct Member {
    graph: Arc<Encoded>,
    /// One for each iteration.
    pub(super) lengths: Vec<Lengths<f32>>,
}

impl FittedCdk {
    /// The graph in `set`, if it has one that this kernel can pack.
    pub(super) fn packable<'a>(&self, set: &'a impl PointSet) -> Option<&'a Arc<Encoded>> {
        let suits = self.minor.base == Base::Gaussian
            && self.minor.norm == DescriptorNorm::None
            && self.minor.codebook.is_none()
            && !matches!(self.rule, Rule::Global { .. });
        set.as_node_set().filter(|_| suits).map(|set| &set.encoded)
    }

    /// Finds the length of each node's context at each iteration, from the graph's own block.
    pub(super) fn member(&self, graph: &Arc<Encoded>, blocks: &mut Blocks) -> Member {
        let mut member = Member { graph: Arc::clone(graph), lengths: Vec::new() };
        if self.iterations() > 0 {
            let pack = Pack::new(&[&member], 0..1, self.iterations());
            member.lengths = Arch::new().dispatch(OwnLengths { kernel: self, pack, blocks });
        }
        member
    }

    /// Sets `out[i][j]` to the value of `rows[i]` and `columns[j]`, wherever `out` has room.
    pub(super) fn compare_members(
        &self,
        rows: &[&Member],
        columns: &[&Member],
        blocks: &mut Blocks,
        out: &mut [&mut [f64]],
    ) -> Result<()> {
        for member in rows.iter().chain(columns) {
            expect("attributes of a node", columns[0].graph.width, member.graph.width)?;
        }
        let column_packs = Pack::all(columns, self.iterations());
        for a in &Pack::all(rows, self.iterations()) {
            let out = &mut out[a.members.clone()];
            let wanted = out.iter().map(|row| row.len()).max().unwrap_or(0);
            for b in column_packs.iter().take_while(|b| b.members.start < wanted) {
                Arch::new().dispatch(Sums { kernel: self, packs: [a, b], blocks });
                for (i, row) in out.iter_mut().enumerate() {
                    let values = row.iter_mut().skip(b.members.start).take(b.members.len());
                    values.enumerate().for_each(|(j, value)| *value = blocks.total([a, b], i, j));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn start_packs<'a, S: Simd>(
        &self,
        simd: S,
        packs: [&'a Pack; 2],
        blocks: &'a mut Blocks,
    ) -> Evolution<'a, S> {
        let mut block = Evolution::resume(simd, packs, 0, blocks);
        block.start((-LOG2_E / self.minor.beta) as f32, self.minor.distance == Distance::Euclidean);
        if self.iterations() > 0 {
            block.turn_exponents();
        }
        block
    }

    /// The gain for powers of 2.
    fn binary_gain(&self, t: usize) -> f32 {
        (LOG2_E * self.gain(t)) as f32
    }
}

/// Leaves the sums of the block of two packs in `blocks`.
struct Sums<'a> {
    kernel: &'a FittedCdk,
    packs: [&'a Pack; 2],
    blocks: &'a mut Blocks,
}

impl WithSimd for Sums<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kernel, packs, blocks } = self;
        let (terms, times) = packs[0].terms(packs[1]);
        let mut block = kernel.start_packs(simd, packs, blocks);
        for t in 0..kernel.iterations() {
            if kernel.levels() == Levels::All {
                block.count();
            }
            for strip in 0..packs[t % 2].strips() {
                block.context(&terms, strip);
                block.update(strip, times, kernel.binary_gain(t));
            }
            block.advance();
        }
        block.count();
    }
}

/// The lengths of the pack's one graph.
struct OwnLengths<'a> {
    kernel: &'a FittedCdk,
    pack: Pack,
    blocks: &'a mut Blocks,
}

impl WithSimd for OwnLengths<'_> {
    type Output = Vec<Lengths<f32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { kernel, mut pack, blocks } = self;
        kernel.start_packs(simd, [&pack; 2], blocks);
        let mut all = Vec::new();
        for t in 0..kernel.iterations() {
            let (terms, times) = pack.terms(&pack);
            let mut block = Evolution::resume(simd, [&pack; 2], t, blocks);
            for strip in 0..pack.strips() {
                block.context(&terms, strip);
            }
            let squares = (0..pack.len()).map(|x| f64::from(times * block.own_context(x)));
            all.push(kernel.lengths(squares.collect()));
            if all.len() < kernel.iterations() {
                pack.set_lengths(0, t, &all[t]);
                let mut block = Evolution::resume(simd, [&pack; 2], t, blocks);
                for strip in 0..pack.strips() {
                    block.update(strip, times, kernel.binary_gain(t));
                }
                block.advance();
            }
        }
        all
    }
}
