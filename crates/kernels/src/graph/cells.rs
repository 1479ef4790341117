//! The cells of one graph. Only cells and rows that hold an edge take room, so any number of edge
//! labels will do.

use std::ops::Range;

use setkern_geometry::{Constellation, Keypoint, LabelledGraph, Partition};
use setkern_sparse::for_each_hop;

use super::keys::Link;
use crate::error::{Error, Result};

/// The most pairs of a node and a neighbour in one graph, beyond its own edges.
const MOST_NEIGHBOURS: usize = 1 << 25;

/// What the neighbours in a cell have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// An edge with the label of this key.
    Edge(u64),
    /// The length of the shortest path.
    Distance(u8),
    /// A cell of the (θ, ρ) partition.
    Place(usize),
}

/// One adjacency matrix.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cell {
    pub(crate) relation: Relation,
    /// The nodes that have neighbours, in order, each with its range of `neighbours`.
    rows: Vec<(u32, Range<u32>)>,
    neighbours: Vec<u32>,
}

impl Cell {
    pub(crate) fn new(relation: Relation) -> Self {
        Self { relation, rows: Vec::new(), neighbours: Vec::new() }
    }

    /// From pairs that are ordered by their first node.
    fn from_pairs(relation: Relation, pairs: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let mut cell = Self::new(relation);
        for [from, to] in pairs {
            let end = cell.neighbours.len() as u32;
            cell.neighbours.push(to);
            match cell.rows.last_mut() {
                Some((node, range)) if *node == from => range.end += 1,
                _ => cell.rows.push((from, end..end + 1)),
            }
        }
        cell
    }

    fn push_row(&mut self, node: u32, neighbours: &[u32]) {
        let start = self.neighbours.len() as u32;
        self.neighbours.extend(neighbours);
        self.rows.push((node, start..self.neighbours.len() as u32));
    }

    /// Adds the cell of another graph, whose nodes are numbered from `first`.
    pub(crate) fn append(&mut self, other: &Self, first: u32) {
        let start = self.neighbours.len() as u32;
        let shifted = |(node, range): &(u32, Range<u32>)| {
            (first + node, start + range.start..start + range.end)
        };
        self.rows.extend(other.rows.iter().map(shifted));
        self.neighbours.extend(other.neighbours.iter().map(|node| first + node));
    }

    /// Those of `nodes` that have neighbours, each with them.
    #[inline]
    pub(crate) fn rows(
        &self,
        nodes: Range<usize>,
    ) -> impl ExactSizeIterator<Item = (usize, &[u32])> {
        let place = |bound| self.rows.partition_point(|row| (row.0 as usize) < bound);
        self.rows[place(nodes.start)..place(nodes.end)].iter().map(|(node, range)| {
            (*node as usize, &self.neighbours[range.start as usize..range.end as usize])
        })
    }

    /// Every node with each of its neighbours.
    pub(super) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.rows(0..usize::MAX)
            .flat_map(|(from, row)| row.iter().map(move |&to| [from as u32, to]))
    }

    pub(super) fn transposed(&self) -> Self {
        let mut pairs = Vec::from_iter(self.pairs().map(|[from, to]| [to, from]));
        pairs.sort_unstable();
        Self::from_pairs(self.relation, pairs)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.rows[..]) + size_of_val(&self.neighbours[..])
    }
}

/// A cell for each label among `links`.
pub(super) fn by_label(links: &[Link]) -> impl Iterator<Item = Cell> {
    links.chunk_by(|a, b| a.label == b.label).map(|same| {
        Cell::from_pairs(
            Relation::Edge(same[0].label),
            same.iter().map(|link| [link.from, link.to]),
        )
    })
}

/// A cell for each distance from 2 to `hops` that occurs, by a breadth-first search from each node.
pub(super) fn by_distance(nodes: usize, links: &[Link], hops: u8) -> Result<Vec<Cell>> {
    if hops < 2 {
        return Ok(Vec::new());
    }
    let mut next = vec![Vec::new(); nodes];
    links.iter().for_each(|link| next[link.from as usize].push(link.to));
    let mut cells = Vec::from_iter((2..=hops).map(|hop| Cell::new(Relation::Distance(hop))));
    let mut total = 0;
    for_each_hop(&next, 2..=hops, |source, hop, reached| {
        total += reached.len();
        if total > MOST_NEIGHBOURS {
            return Err(Error::Unsupported(
                "more than 2²⁵ pairs of its nodes lie within reach of each other; lower hops",
            ));
        }
        cells[usize::from(hop - 2)].push_row(source, reached);
        Ok(())
    })?;
    cells.retain(|cell| !cell.rows.is_empty());
    Ok(cells)
}

/// The cells of `partition` that hold a neighbour.
pub(super) fn by_place(graph: &LabelledGraph, partition: &Partition) -> Result<Vec<Cell>> {
    if graph.is_empty() {
        return Ok(Vec::new());
    }
    let positions =
        graph.positions().ok_or(Error::Unsupported("a partition needs nodes with positions; a TUDataset has them only if --positions names their columns"))?;
    let keypoints = positions.iter().map(|at| Keypoint::new(at.x, at.y)).collect();
    let points = Constellation::new(keypoints, vec![0.0; graph.len()], 1)?;
    let cells =
        partition.neighbours_by_cell(&points).into_iter().enumerate().map(|(index, near)| {
            let row = |from: usize| near.of(from).iter().map(move |&to| [from as u32, to]);
            Cell::from_pairs(Relation::Place(index), (0..graph.len()).flat_map(row))
        });
    Ok(cells.filter(|cell| !cell.rows.is_empty()).collect())
}
