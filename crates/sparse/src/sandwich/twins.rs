//! Nodes that every cell lists together or not at all, such as keypoints at one location.
//!
//! With S the 0/1 matrix that merges such twins, P_c = P̃_c S, and likewise Q_c = Q̃_c R. Then
//! P_c K Q_c′ = P̃_c (S K R′) Q̃_c′ and P_c′ K Q_c = S′ (P̃_c′ K Q̃_c) R, so either half of the
//! sandwich can work on smaller matrices.

use crate::lanes::{LANES, Lanes, Line, Routine, Tile};
use crate::stack::Cell;
use crate::{Block, Real};

/// A division of the nodes into classes, numbered in the order of their first members.
#[derive(Debug)]
pub(super) struct Classes {
    /// Each node's class.
    of: Vec<u16>,
    /// Each class's first member.
    pub(super) leaders: Vec<u16>,
}

impl Classes {
    /// A class for each node.
    pub(super) fn singles(nodes: usize) -> Self {
        let all = Vec::from_iter(0..nodes as u16);
        Self { of: all.clone(), leaders: all }
    }

    /// Joins the nodes that have equal rows in every one of the unweighted `transposed` cells.
    pub(super) fn twins(nodes: usize, transposed: &[Cell]) -> Self {
        let rows = |node: u16| transposed.iter().map(move |cell| cell.row(node.into()).0);
        let mut order = Vec::from_iter(0..nodes as u16);
        order.sort_by(|&a, &b| rows(a).cmp(rows(b)));
        let mut classes: Vec<&[u16]> = order.chunk_by(|&a, &b| rows(a).eq(rows(b))).collect();
        classes.sort_unstable();
        let mut of = vec![0; nodes];
        for (class, members) in classes.iter().enumerate() {
            members.iter().for_each(|&node| of[usize::from(node)] = class as u16);
        }
        Self { of, leaders: classes.iter().map(|members| members[0]).collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.leaders.len()
    }

    /// The class of `node`, if it is the first member.
    pub(super) fn led_by(&self, node: u32) -> Option<usize> {
        let class = usize::from(self.of[node as usize]);
        (u32::from(self.leaders[class]) == node).then_some(class)
    }
}

#[inline(always)]
fn add_to<T: Real>(lanes: impl Lanes<T>, target: &mut Line<T>, line: &Line<T>) {
    *target = lanes.store(lanes.add(lanes.load(target), lanes.load(line)));
}

#[inline(always)]
fn two_tiles<T>(lines: &mut [Line<T>]) -> (&mut [Tile<T>; 2], &mut [Line<T>]) {
    let (tiles, rest) =
        lines.as_chunks_mut().0.split_first_chunk_mut().expect("room for two tiles");
    (tiles, rest.as_flattened_mut())
}

/// Adds up the rows and the columns of K by class, into panels one line wide. Each panel starts
/// with a zero line.
pub(super) struct Merge<'a, T> {
    pub(super) k: &'a Block<T>,
    pub(super) classes: [&'a Classes; 2],
    pub(super) panels: &'a mut [Line<T>],
    pub(super) height: usize,
    /// Two tiles, and a line for each padded column.
    pub(super) spare: &'a mut [Line<T>],
}

impl<T: Real> Routine<T> for Merge<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { k, classes: [rows, columns], panels, height, spare } = self;
        let ([picked, tile], spare) = two_tiles(spare);
        let (zero, width) = ([T::default(); LANES], k.stride() / LANES);
        panels.chunks_exact_mut(height).for_each(|panel| panel[..=rows.len()].fill(zero));
        for (strip, owners) in k.lines().chunks(LANES * width).zip(rows.of.chunks(LANES)) {
            if columns.len() == k.columns() {
                for (row, &owner) in strip.chunks_exact(width).zip(owners) {
                    for (panel, line) in row.iter().enumerate() {
                        add_to(lanes, &mut panels[panel * height + 1 + usize::from(owner)], line);
                    }
                }
                continue;
            }
            spare.fill(zero);
            for (at, classes) in columns.of.chunks(LANES).enumerate() {
                for (line, row) in picked.iter_mut().zip(strip.chunks_exact(width)) {
                    *line = row[at];
                }
                lanes.transpose(picked, tile);
                for (&class, line) in classes.iter().zip(&*tile) {
                    add_to(lanes, &mut spare[usize::from(class)], line);
                }
            }
            for (panel, lines) in panels.chunks_exact_mut(height).zip(spare.as_chunks().0) {
                lanes.transpose(lines, tile);
                for (&owner, line) in owners.iter().zip(&*tile) {
                    add_to(lanes, &mut panel[1 + usize::from(owner)], line);
                }
            }
        }
    }
}

/// Adds a strip of 16 classes' rows, given as a zero line and a line for each class of columns, to
/// the rows and columns of all their members.
pub(super) struct Spread<'a, T> {
    pub(super) strip: usize,
    pub(super) sums: &'a [Line<T>],
    pub(super) classes: [&'a Classes; 2],
    pub(super) out: &'a mut Block<T>,
    /// Two tiles, and a line for each padded column.
    pub(super) spare: &'a mut [Line<T>],
}

impl<T: Real> Routine<T> for Spread<'_, T> {
    #[inline(always)]
    fn run<L: Lanes<T>>(self, lanes: L) {
        let Self { strip, sums, classes: [rows, columns], out, spare } = self;
        let ([picked, _], spare) = two_tiles(spare);
        let tiles = spare.as_chunks_mut::<LANES>().0;
        for (tile, classes) in tiles.iter_mut().zip(columns.of.chunks(LANES)) {
            for (line, &class) in picked.iter_mut().zip(classes) {
                *line = sums[1 + usize::from(class)];
            }
            picked[classes.len()..].fill([T::default(); LANES]);
            lanes.transpose(picked, tile);
        }
        for (row, &class) in out.lines_mut().chunks_exact_mut(tiles.len()).zip(&rows.of) {
            if usize::from(class) / LANES == strip {
                for (line, tile) in row.iter_mut().zip(&*tiles) {
                    add_to(lanes, line, &tile[usize::from(class) % LANES]);
                }
            }
        }
    }
}
