//! The second stage: the lines of U′ added into the columns of C.
//!
//! Several terms form a group, whose B matrices stand side by side so that rows get long. The
//! rows are sorted by length and walked four at a time, the shorter ones padded with line 0,
//! which is zero. That gives four independent chains of additions and few branches.

use std::ops::Range;

use crate::Real;
use crate::lanes::{LANES, Lanes, Line, Routine};
use crate::stack::Cell;

const ROWS: usize = 4;
/// A group's lines should take about this many cache lines.
const GROUP_LINES: usize = 320;

#[derive(Debug)]
pub(super) struct Group {
    pub(super) terms: Range<usize>,
    slices: Range<usize>,
    first_edge: usize,
}

#[derive(Debug)]
struct Slice {
    rows: [u16; ROWS],
    length: u32,
}

/// A stack laid out as the right factor.
#[derive(Debug, Default)]
pub(super) struct Right {
    lines: usize,
    /// The groups of the P_c, then as many of the P_c′.
    groups: Vec<Group>,
    slices: Vec<Slice>,
    edges: Vec<[u16; ROWS]>,
    weights: Vec<[f64; ROWS]>,
}

impl Right {
    pub(super) fn new(nodes: usize, terms: &[&Cell]) -> Self {
        let (padded, cells) = (nodes.next_multiple_of(LANES), terms.len() / 2);
        let size = (GROUP_LINES / padded.max(1)).max(1);
        let mut right = Self { lines: 1 + size * padded, ..Self::default() };
        for half in [0, cells] {
            for first in (0..cells).step_by(size) {
                right.push_group(nodes, terms, half + first..half + cells.min(first + size));
            }
        }
        right.edges.shrink_to_fit();
        right
    }

    fn push_group(&mut self, nodes: usize, all: &[&Cell], terms: Range<usize>) {
        let (members, padded) = (&all[terms.clone()], nodes.next_multiple_of(LANES));
        let weighted = matches!(members[0], Cell::Weighted(_));
        let length = |node| members.iter().map(|term| term.row(node).0.len()).sum::<usize>();
        let mut rows: Vec<_> =
            (0..nodes).map(|node| (length(node), node)).filter(|row| row.0 > 0).collect();
        rows.sort_unstable();

        let (first_slice, first_edge) = (self.slices.len(), self.edges.len());
        for chunk in rows.rchunks(ROWS) {
            let (start, longest) = (self.edges.len(), chunk[chunk.len() - 1].0);
            self.edges.resize(start + longest, [0; ROWS]);
            if weighted {
                self.weights.resize(start + longest, [0.0; ROWS]);
            }
            // A slice with fewer than four rows adds nothing but zeros to row 0.
            let mut slice = Slice { rows: [0; ROWS], length: longest as u32 };
            for (lane, &(_, node)) in chunk.iter().enumerate() {
                slice.rows[lane] = node as u16;
                let mut at = start;
                for (member, term) in members.iter().enumerate() {
                    let (columns, weights) = term.row(node);
                    for (edge, &column) in self.edges[at..].iter_mut().zip(columns) {
                        edge[lane] = (1 + member * padded + column as usize) as u16;
                    }
                    for (k, &weight) in weights.iter().enumerate() {
                        self.weights[at + k][lane] = weight;
                    }
                    at += columns.len();
                }
            }
            self.slices.push(slice);
        }
        self.groups.push(Group { terms, slices: first_slice..self.slices.len(), first_edge });
    }

    /// How many lines a group reads from, the zero line included.
    pub(super) fn lines(&self) -> usize {
        self.lines
    }

    /// All groups, or only those of the P_c.
    pub(super) fn groups(&self, first_half: bool) -> &[Group] {
        &self.groups[..self.groups.len() / if first_half { 2 } else { 1 }]
    }

    #[inline(always)]
    pub(super) fn accumulate<'a, T: Real>(
        &'a self,
        group: &'a Group,
        turned: &'a [Line<T>],
        sums: &'a mut [Line<T>],
    ) -> impl Routine<T> + 'a {
        Accumulate { right: self, group, turned, sums }
    }
}

struct Accumulate<'a, T> {
    right: &'a Right,
    group: &'a Group,
    turned: &'a [Line<T>],
    sums: &'a mut [Line<T>],
}

impl<T: Real> Routine<T> for Accumulate<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { right, group, turned, sums } = self;
        let mut edge = group.first_edge;
        for slice in &right.slices[group.slices.clone()] {
            let span = edge..edge + slice.length as usize;
            edge = span.end;
            let mut totals = [lanes.zero(); ROWS];
            if right.weights.is_empty() {
                for lines in &right.edges[span] {
                    for r in 0..ROWS {
                        totals[r] =
                            lanes.add(totals[r], lanes.load(&turned[usize::from(lines[r])]));
                    }
                }
            } else {
                for (lines, weights) in right.edges[span.clone()].iter().zip(&right.weights[span]) {
                    for r in 0..ROWS {
                        let line = lanes.load(&turned[usize::from(lines[r])]);
                        totals[r] =
                            lanes.add(totals[r], lanes.scale(line, T::from_f64(weights[r])));
                    }
                }
            }
            for (&row, total) in slice.rows.iter().zip(totals) {
                let sum = &mut sums[usize::from(row)];
                *sum = lanes.store(lanes.add(lanes.load(sum), total));
            }
        }
    }
}
