//! Several graphs side by side, as one graph.

use std::collections::BTreeMap;
use std::ops::Range;

use setkern_sparse::Block;

use super::Member;
use super::lines::STRIP;
use crate::cdk::pair::Lengths;
use crate::graph::Cell;

/// Graphs join a pack until it has this many nodes. Four blocks of this size fit a second-level
/// cache, and graphs of a few dozen nodes still fill most of the lanes.
const NODES: usize = 3 * STRIP;

/// The lines that hold the halves of a label's key.
pub(super) const LABEL: usize = 2;
/// The lines that hold a scale, a flag and a half.
const LENGTHS: usize = 3;

#[derive(Debug)]
pub(super) struct Pack {
    /// The graphs' places among those that were packed.
    pub(super) members: Range<usize>,
    /// Where each graph's nodes start, and the last one's end.
    pub(super) bounds: Vec<usize>,
    width: usize,
    /// For each strip of nodes, a line for each number of a node: its label, its attributes, and its
    /// lengths at each iteration.
    numbers: Block<f32>,
    outward: Vec<Cell>,
    inward: Option<Vec<Cell>>,
}

impl Pack {
    /// Cuts `graphs` into packs. Symmetric graphs take half the work, so they keep to themselves.
    pub(super) fn all(graphs: &[&Member], iterations: usize) -> Vec<Self> {
        let mut packs = Vec::new();
        let mut start = 0;
        while let Some(first) = graphs.get(start) {
            let mut room = first.graph.len().max(NODES).next_multiple_of(STRIP);
            let fits = |member: &&&Member| {
                let is_alike = member.graph.inward.is_some() == first.graph.inward.is_some();
                room.checked_sub(member.graph.len()).map(|left| room = left).is_some() && is_alike
            };
            let end = start + graphs[start..].iter().take_while(fits).count();
            packs.push(Self::new(graphs, start..end, iterations));
            start = end;
        }
        packs
    }

    /// The pack of `graphs[members]`, which are at least one and have equally many attributes.
    pub(super) fn new(graphs: &[&Member], members: Range<usize>, iterations: usize) -> Self {
        let graphs = &graphs[members.clone()];
        let mut bounds = vec![0];
        graphs.iter().for_each(|member| bounds.push(bounds[bounds.len() - 1] + member.graph.len()));
        let width = graphs[0].graph.width;
        let lines = bounds[graphs.len()].div_ceil(STRIP) * (LABEL + width + LENGTHS * iterations);
        let outward = joined(graphs.iter().map(|member| &member.graph.outward), &bounds);
        let inward = graphs[0]
            .graph
            .inward
            .is_some()
            .then(|| joined(graphs.iter().flat_map(|member| &member.graph.inward), &bounds));
        let mut pack =
            Self { members, bounds, width, numbers: Block::zeros(lines, STRIP), outward, inward };
        for (index, Member { graph, lengths }) in graphs.iter().enumerate() {
            pack.set(index, 0, graph.labels.iter().map(|&key| f32::from_bits(key as u32)));
            pack.set(index, 1, graph.labels.iter().map(|&key| f32::from_bits((key >> 32) as u32)));
            for k in 0..width {
                pack.set(index, LABEL + k, graph.attributes.chunks_exact(width).map(|row| row[k]));
            }
            lengths.iter().enumerate().for_each(|(t, lengths)| pack.set_lengths(index, t, lengths));
        }
        pack
    }

    pub(super) fn set_lengths(&mut self, graph: usize, t: usize, lengths: &Lengths<f32>) {
        for (k, values) in [&lengths.scales, &lengths.flags, &lengths.halves].iter().enumerate() {
            self.set(graph, LABEL + self.width + LENGTHS * t + k, values.iter().copied());
        }
    }

    fn set(&mut self, graph: usize, line: usize, values: impl Iterator<Item = f32>) {
        let depth = self.depth();
        let numbers = self.numbers.padded_mut();
        for (node, value) in (self.bounds[graph]..self.bounds[graph + 1]).zip(values) {
            numbers[(node / STRIP * depth + line) * STRIP + node % STRIP] = value;
        }
    }

    #[inline]
    fn depth(&self) -> usize {
        self.numbers.rows() / self.strips().max(1)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.bounds[self.bounds.len() - 1]
    }

    #[inline]
    pub(super) fn strips(&self) -> usize {
        self.len().div_ceil(STRIP)
    }

    #[inline]
    pub(super) fn nodes_of(&self, strip: usize) -> Range<usize> {
        strip * STRIP..self.len().min((strip + 1) * STRIP)
    }

    /// The lines of one strip: the label's, then the attributes'.
    #[inline]
    pub(super) fn descriptors(&self, strip: usize) -> &[f32] {
        &self.numbers.padded()[strip * self.depth() * STRIP..][..(LABEL + self.width) * STRIP]
    }

    /// The lines of one strip's scales, flags and halves at iteration `t`.
    #[inline]
    pub(super) fn lengths(&self, strip: usize, t: usize) -> &[f32] {
        let line = strip * self.depth() + LABEL + self.width + LENGTHS * t;
        &self.numbers.padded()[line * STRIP..][..LENGTHS * STRIP]
    }

    /// The pairs P, Q of the terms P K Q′ of the context, in an order that no other graph in either
    /// pack changes, and how often their sum counts.
    pub(super) fn terms<'a>(&'a self, other: &'a Self) -> (Vec<[&'a Cell; 2]>, f32) {
        let shared = |own: &'a [Cell], others: &'a [Cell]| {
            own.iter().filter_map(|cell| {
                let found = others.binary_search_by_key(&cell.relation, |other| other.relation);
                Some([cell, &others[found.ok()?]])
            })
        };
        let outward = shared(&self.outward, &other.outward);
        if self.inward.is_none() && other.inward.is_none() {
            return (outward.collect(), 2.0);
        }
        let inward = |pack: &'a Self| pack.inward.as_ref().unwrap_or(&pack.outward);
        (outward.chain(shared(inward(self), inward(other))).collect(), 1.0)
    }
}

fn joined<'a>(graphs: impl Iterator<Item = &'a Vec<Cell>>, bounds: &[usize]) -> Vec<Cell> {
    let mut joined = BTreeMap::new();
    for (cells, &first) in graphs.zip(bounds) {
        for cell in cells {
            let all = joined.entry(cell.relation).or_insert_with(|| Cell::new(cell.relation));
            all.append(cell, first as u32);
        }
    }
    joined.into_values().collect()
}
