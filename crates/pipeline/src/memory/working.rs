//! The memory that work on some sets takes beside the sets and the result.

use std::cmp::Reverse;

use setkern_geometry::{Constellation, Partition};
use setkern_kernels::{Base, PointSet, Soap};

use crate::Options;
use crate::error::Result;
use crate::items::Set;

/// The most that the bands of prepared sets take, unless single sets are larger.
const BANDS: u64 = 112 << 20;
/// Building one edge of an adjacency and its transpose, for an approximation.
const EDGE: u64 = 10;
/// Sets up to this size are taken to have all the edges that they can.
const SMALL: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Work {
    /// Fitting, and then a matrix or the approximation's vectors.
    Fit,
    Compare,
    /// One block in `f64`.
    Block,
}

/// What decides the memory that a set of points takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) points: u64,
    pub(crate) dim: u64,
    pub(crate) cells: u64,
    pub(crate) edges: u64,
}

/// Bytes that an exact kernel needs for a set of some [`Shape`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Needs {
    /// For each pair of one of its points and one of the set that it is compared with.
    pub(crate) per_pair: u64,
    /// Once it is prepared.
    pub(crate) prepared: u64,
}

/// From the neighbours of a few points.
fn edges(set: &Constellation, partition: &Partition) -> usize {
    if set.len() <= SMALL {
        return set.len() * partition.neighbours().map_or(set.len(), |k| k.min(set.len()));
    }
    let centres = Vec::from_iter(set.keypoints().iter().step_by(set.len() / 32).copied());
    let cells = partition.neighbours_around(set, &centres).into_iter();
    cells.map(|cell| cell.into_csr().1.len()).sum::<usize>() * set.len() / centres.len()
}

/// `None` for a histogram or a vector, which takes next to nothing to compare.
fn shape(set: &Set, partition: Option<&Partition>) -> Option<Shape> {
    let (cells, edges) = match (set, partition) {
        (Set::Constellation(set), Some(partition)) => (partition.cells(), edges(set, partition)),
        (Set::Graph(graph), Some(partition)) => {
            graph.adjacency(partition).map(|stack| (stack.cells(), stack.edges())).ok()?
        }
        (Set::Constellation(_) | Set::Graph(_), None) | (Set::Nodes(..) | Set::Labelled(_), _) => {
            (0, 0)
        }
        // A molecule becomes one vector of `i32`, whatever its number of atoms.
        (Set::Molecule(molecule), _) => {
            let dim = (Soap::footprint(molecule) / 4) as u64;
            return Some(Shape { points: 1, dim, cells: 0, edges: 0 });
        }
        _ => return None,
    };
    let (points, dim) = set.shape();
    Some(Shape { points: points as u64, dim: dim as u64, cells: cells as u64, edges: edges as u64 })
}

/// Whether the block of two large sets needs each one's block with itself, to fit or for the lengths
/// of its contexts.
fn needs_own_blocks(part: &Options) -> bool {
    let is_explicit = part.base == Some(Base::Linear) && part.iterations == Some(1);
    (part.method().learns)(part) || part.reads("iterations") && !is_explicit
}

/// The peak comes when every thread has one of the largest sets, or pairs, in hand.
pub(crate) fn working_bytes(part: &Options, work: Work, sets: &[Set]) -> Result<u64> {
    let threads = if work == Work::Block { 1 } else { rayon::current_num_threads() };
    let partition = part.reads("sectors").then(|| part.partition()).transpose()?;
    let mut largest = Vec::from_iter(sets);
    largest.sort_by_cached_key(|set| match set {
        Set::Molecule(molecule) => Reverse(Soap::footprint(molecule)),
        set => Reverse(set.len()),
    });
    let shapes = largest.iter().take(2 * threads).filter_map(|set| shape(set, partition.as_ref()));
    let shapes = Vec::from_iter(shapes);
    let Some(&first) = shapes.first() else { return Ok(0) };

    if let Some(memory) = part.learner()?.memory {
        let of =
            |shape: Shape| memory(shape.dim as usize, shape.cells as usize, shape.points as usize);
        let held =
            shapes.iter().take(threads).map(|&shape| of(shape).per_thread + EDGE * shape.edges);
        return Ok(held.sum::<u64>() + if work == Work::Fit { of(first).fit } else { 0 });
    }
    let needs = |shape| (part.method().needs)(part, shape);
    let first_other = usize::from(work == Work::Block && !needs_own_blocks(part));
    let pairs = shapes.iter().enumerate();
    let pairs = pairs.flat_map(|(at, &a)| shapes[at + first_other..].iter().map(move |&b| (a, b)));
    let mut blocks = Vec::from_iter(pairs.map(|(a, b)| needs(a).per_pair * a.points * b.points));
    blocks.sort_by_key(|&bytes| Reverse(bytes));
    let prepared = Vec::from_iter(shapes.iter().map(|&shape| needs(shape).prepared));
    let rest = prepared[prepared.len() - 1] * (sets.len() - shapes.len()) as u64;
    let held = prepared.iter().sum::<u64>();
    let bytes = blocks.iter().take(threads).sum::<u64>() + held.max(BANDS.min(held + rest));
    // The block is returned as a copy, and its links are found in another.
    let copies = 16 * shapes.iter().take(2).map(|shape| shape.points).product::<u64>();
    Ok(if work == Work::Block { 2 * bytes + copies } else { bytes })
}
