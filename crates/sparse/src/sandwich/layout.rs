//! A stack cut into the small matrices that the two stages multiply by.

use super::pairs;
use super::sums::{Rows, Sums};
use super::twins::Classes;
use crate::AdjacencyStack;
use crate::lanes::LANES;
use crate::stack::Cell;

/// The most terms that go through the stages together. Their tiles take 16 KiB in `f32`.
pub(super) const GROUP: usize = 16;

/// One half of the sandwich, the P_c or the P_c′, as its left factor and as its right.
#[derive(Debug)]
pub(super) struct Half {
    /// What the terms' rows and columns stand for.
    pub(super) rows: Classes,
    pub(super) columns: Classes,
    /// A panel has a zero line, a line for each column, and then the sum of each of these pairs.
    pub(super) pairs: Vec<[u16; 2]>,
    /// For each strip of 16 rows and each group: from a panel's lines to a tile for each term. The
    /// tiles start one tile late, so that each can be transposed into the place before it.
    pub(super) left: Sums,
    /// For each panel of 16 columns and each group: from the transposed tiles to a line for each row.
    pub(super) right: Sums,
}

impl Half {
    /// Both halves, with twins merged.
    pub(super) fn both(stack: &AdjacencyStack, transposed: &AdjacencyStack) -> [Self; 2] {
        let (nodes, weighted) = (stack.nodes(), stack.is_weighted());
        let singles = || Classes::singles(nodes);
        let twins = || if weighted { singles() } else { Classes::twins(nodes, &transposed.cells) };
        [
            Self::new(&stack.cells, singles(), twins()),
            Self::new(&transposed.cells, twins(), singles()),
        ]
    }

    fn new(terms: &[Cell], rows: Classes, columns: Classes) -> Self {
        let weighted = matches!(terms.first(), Some(Cell::Weighted(_)));
        let (mut by_strip, mut by_panel) = (Vec::new(), Vec::new());
        let groups = terms.len().div_ceil(GROUP);
        by_panel.resize_with(columns.len().div_ceil(LANES) * groups, Rows::default);
        for (strip, nodes) in rows.leaders.chunks(LANES).enumerate() {
            for (group, members) in terms.chunks(GROUP).enumerate() {
                let mut matrix = Rows::default();
                for (lane, &node) in nodes.iter().enumerate() {
                    for panel in by_panel[group..].iter_mut().step_by(groups) {
                        panel.begin(strip * LANES + lane);
                    }
                    for (member, term) in members.iter().enumerate() {
                        matrix.begin((member + 1) * LANES + lane);
                        let (others, weights) = term.row(node.into());
                        for (k, &other) in others.iter().enumerate() {
                            if let Some(column) = columns.led_by(other) {
                                let weight = weights.get(k).copied();
                                matrix.add(column, weight);
                                by_panel[column / LANES * groups + group]
                                    .add(member * LANES + column % LANES, weight);
                            }
                        }
                    }
                }
                by_strip.push(matrix);
            }
        }
        by_panel.iter_mut().for_each(Rows::drop_empty);
        let pairs = if weighted { Vec::new() } else { pairs::share(&mut by_strip, columns.len()) };
        let (left, right) = (Sums::new(by_strip, weighted), Sums::new(by_panel, weighted));
        Self { rows, columns, pairs, left, right }
    }
}
