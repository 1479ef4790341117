//! The block of two packs as it evolves.
//!
//! One pack runs *down* the block and the other *across*. The block is stored in panels, one for
//! each strip across, with a line for each node down. A term P K Q′ adds lines for P, transposes,
//! and adds lines for Q. That leaves the block transposed, so the packs change places at every
//! iteration. Each entry goes through the same operations wherever its two nodes lie in their packs.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;
use setkern_sparse::Block;

use super::lines::{STRIP, TILE, add_lines, exp2, line, line_mut, registers, transpose, zeros};
use super::pack::{LABEL, Pack};
use crate::graph::Cell;

#[derive(Debug, Default)]
pub struct Blocks {
    kernel: Block<f32>,
    context: Block<f32>,
    /// log₂ K⁰, and the same transposed.
    exponents: [Block<f32>; 2],
    /// One panel of (P K)′.
    turned: Block<f32>,
    tile: Block<f32>,
    /// For even and for odd iterations: panels with a line for each graph down, the sum of its nodes'.
    sums: [Block<f32>; 2],
}

pub(super) struct Evolution<'a, S> {
    simd: S,
    /// The pack that runs down, and the one that runs across.
    packs: [&'a Pack; 2],
    /// How many updates are done.
    t: usize,
    blocks: &'a mut Blocks,
}

#[inline(always)]
fn panel<S: Simd>(block: &Block<f32>, lines: usize, index: usize) -> &[S::f32s] {
    cast_slice(&block.padded()[index * lines * STRIP..][..lines * STRIP])
}

#[inline(always)]
fn panel_mut<S: Simd>(block: &mut Block<f32>, lines: usize, index: usize) -> &mut [S::f32s] {
    cast_slice_mut(&mut block.padded_mut()[index * lines * STRIP..][..lines * STRIP])
}

/// The lines in a panel that `pack` runs down.
#[inline(always)]
fn height(pack: &Pack) -> usize {
    pack.strips() * STRIP
}

impl<'a, S: Simd> Evolution<'a, S> {
    /// Goes on after `t` updates, with the packs as they then lie.
    #[inline(always)]
    pub(super) fn resume(simd: S, packs: [&'a Pack; 2], t: usize, blocks: &'a mut Blocks) -> Self {
        Self { simd, packs, t, blocks }
    }

    /// Computes K⁰ = 2^(`rate` · D), with D the squared distance or with `root` its root.
    #[inline(always)]
    pub(super) fn start(&mut self, rate: f32, root: bool) {
        let simd = self.simd;
        let [down, across] = self.packs;
        let Blocks { kernel, context, exponents: [even, odd], tile, sums, .. } = self.blocks;
        for block in [&mut *kernel, context, even, odd] {
            block.reshape(height(down) * across.strips(), STRIP);
        }
        tile.reshape(TILE, STRIP);
        for (sums, [down, across]) in sums.iter_mut().zip([[down, across], [across, down]]) {
            sums.reshape(down.members.len() * across.strips(), STRIP);
            sums.padded_mut().fill(0.0);
        }

        for strip in 0..across.strips() {
            let others: &[S::f32s] = cast_slice(across.descriptors(strip));
            let kernel = panel_mut::<S>(kernel, height(down), strip);
            let exponents = panel_mut::<S>(even, height(down), strip);
            for own_strip in 0..down.strips() {
                let own = down.descriptors(own_strip).as_chunks::<STRIP>().0;
                for x in down.nodes_of(own_strip) {
                    let lane = x % STRIP;
                    let mut distance = zeros(simd);
                    // Two one-hot labels that differ are at a squared distance of 2.
                    for k in 0..LABEL {
                        let label = simd.splat_u32s(own[k][lane].to_bits());
                        let others = line::<S>(others, k);
                        for r in 0..registers::<S>() {
                            let same = simd.equal_u32s(label, simd.transmute_u32s_f32s(others[r]));
                            distance[r] = simd.select_f32s(same, distance[r], simd.splat_f32s(2.0));
                        }
                    }
                    for (own, others) in
                        own.iter().zip(others.chunks_exact(registers::<S>())).skip(LABEL)
                    {
                        let value = simd.splat_f32s(own[lane]);
                        for r in 0..registers::<S>() {
                            let gap = simd.sub_f32s(value, others[r]);
                            distance[r] = simd.mul_add_e_f32s(gap, gap, distance[r]);
                        }
                    }
                    let kernel = line_mut::<S>(kernel, x);
                    let exponents = line_mut::<S>(exponents, x);
                    for r in 0..registers::<S>() {
                        let distance = if root { simd.sqrt_f32s(distance[r]) } else { distance[r] };
                        exponents[r] = simd.mul_f32s(distance, simd.splat_f32s(rate));
                        kernel[r] = exp2(simd, exponents[r]);
                    }
                }
            }
        }
    }

    /// Transposes log₂ K⁰, which the first update needs.
    #[inline(always)]
    pub(super) fn turn_exponents(&mut self) {
        let [down, across] = self.packs;
        let [even, odd] = &mut self.blocks.exponents;
        for strip in 0..across.strips() {
            let source = panel::<S>(even, height(down), strip);
            for x in (0..down.len()).step_by(TILE) {
                let target = panel_mut::<S>(odd, height(across), x / STRIP);
                let target = &mut target[strip * STRIP * registers::<S>()..];
                transpose::<S>(&source[x * registers::<S>()..], target, x % STRIP);
            }
        }
    }

    /// Computes the panel of the transposed context for one strip of the nodes that run down.
    /// `terms` have the cells of the first iteration's packs.
    #[inline(always)]
    pub(super) fn context(&mut self, terms: &[[&Cell; 2]], strip: usize) {
        let simd = self.simd;
        let [down, across] = self.packs;
        let Blocks { kernel, context, turned, tile, .. } = self.blocks;
        turned.reshape(height(across), STRIP);
        let turned = panel_mut::<S>(turned, height(across), 0);
        let tile = panel_mut::<S>(tile, TILE, 0);
        let context = panel_mut::<S>(context, height(across), strip);
        context[..across.len() * registers::<S>()].fill(simd.splat_f32s(0.0));
        for term in terms {
            let p = term[self.t % 2];
            let q = term[1 - self.t % 2];
            if p.rows(down.nodes_of(strip)).len() == 0 {
                continue;
            }
            for other in 0..across.strips() {
                let kernel = panel::<S>(kernel, height(down), other);
                let turned = &mut turned[other * STRIP * registers::<S>()..];
                let mut rows = p.rows(down.nodes_of(strip)).peekable();
                for first in down.nodes_of(strip).step_by(TILE) {
                    for i in 0..TILE {
                        let neighbours =
                            rows.next_if(|row| row.0 == first + i).map_or(&[][..], |row| row.1);
                        add_lines(simd, kernel, neighbours, line_mut::<S>(tile, i), true);
                    }
                    transpose::<S>(tile, turned, first % STRIP);
                }
            }
            for (y, neighbours) in q.rows(0..across.len()) {
                add_lines(simd, turned, neighbours, line_mut::<S>(context, y), false);
            }
        }
    }

    /// The entry of the context for node `x` of a pack with itself.
    #[inline(always)]
    pub(super) fn own_context(&self, x: usize) -> f32 {
        self.blocks.context[(x / STRIP * height(self.packs[0]) + x, x % STRIP)]
    }

    /// Turns that panel of the context, which counts `times` times, into the next kernel:
    /// K⁰ · 2^(`gain` · min(C · scales + flags − halves, 0)).
    #[inline(always)]
    pub(super) fn update(&mut self, strip: usize, times: f32, gain: f32) {
        let simd = self.simd;
        let [down, across] = self.packs;
        let entries = panel_mut::<S>(&mut self.blocks.context, height(across), strip);
        let exponents = panel::<S>(&self.blocks.exponents[1 - self.t % 2], height(across), strip);
        let lengths: &[S::f32s] = cast_slice(down.lengths(strip, self.t));
        let [scales, flags, halves] = [0, 1, 2].map(|k| line::<S>(lengths, k));
        let gain = simd.splat_f32s(gain);
        for other in 0..across.strips() {
            let own = across.lengths(other, self.t).as_chunks::<STRIP>().0;
            for y in across.nodes_of(other) {
                let scale = simd.splat_f32s(times * own[0][y % STRIP]);
                let flag = simd.splat_f32s(own[1][y % STRIP]);
                let half = simd.splat_f32s(-own[2][y % STRIP]);
                let entries = line_mut::<S>(entries, y);
                let exponents = line::<S>(exponents, y);
                for r in 0..registers::<S>() {
                    let offset =
                        simd.mul_add_e_f32s(flag, flags[r], simd.sub_f32s(half, halves[r]));
                    let gap =
                        simd.mul_add_e_f32s(simd.mul_f32s(entries[r], scale), scales[r], offset);
                    let gap = simd.min_f32s(gap, simd.splat_f32s(0.0));
                    entries[r] = exp2(simd, simd.mul_add_e_f32s(gap, gain, exponents[r]));
                }
            }
        }
    }

    /// Ends an iteration, once every panel is updated.
    #[inline(always)]
    pub(super) fn advance(&mut self) {
        std::mem::swap(&mut self.blocks.kernel, &mut self.blocks.context);
        self.packs.reverse();
        self.t += 1;
    }

    /// Adds the present kernel to the sums.
    #[inline(always)]
    pub(super) fn count(&mut self) {
        let simd = self.simd;
        let [down, across] = self.packs;
        for strip in 0..across.strips() {
            let kernel = panel::<S>(&self.blocks.kernel, height(down), strip);
            let sums = panel_mut::<S>(&mut self.blocks.sums[self.t % 2], down.members.len(), strip);
            for (nodes, total) in
                down.bounds.windows(2).zip(sums.chunks_exact_mut(registers::<S>()))
            {
                let mut sum = zeros(simd);
                for x in nodes[0]..nodes[1] {
                    let line = line::<S>(kernel, x);
                    for r in 0..registers::<S>() {
                        sum[r] = simd.add_f32s(sum[r], line[r]);
                    }
                }
                for r in 0..registers::<S>() {
                    total[r] = simd.add_f32s(total[r], sum[r]);
                }
            }
        }
    }
}

impl Blocks {
    /// What has been counted for graph `i` of the first pack and graph `j` of the second.
    #[inline]
    pub(super) fn total(&self, [a, b]: [&Pack; 2], i: usize, j: usize) -> f64 {
        let part = |sums: &Block<f32>, down: &Pack, graph: usize, nodes: &[usize]| -> f64 {
            let sums = sums.padded();
            let at = |y: usize| (y / STRIP * down.members.len() + graph) * STRIP + y % STRIP;
            (nodes[0]..nodes[1]).fold(0.0, |total, y| total + f64::from(sums[at(y)]))
        };
        part(&self.sums[0], a, i, &b.bounds[j..]) + part(&self.sums[1], b, j, &a.bounds[i..])
    }
}
