//! Random stacks with their dense twins, and comparisons of the two.

use std::ops::Range;

use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setkern_sparse::{AdjacencyStack, Block, Real};

pub type Dense = DMatrix<f64>;
pub type Both = (AdjacencyStack, Vec<Dense>);

#[derive(Debug, Clone, Copy)]
enum Symmetry {
    None,
    Symmetric,
    Opposite,
}

/// A stack, and its cells built densely from the same edges.
pub fn stacks(cells: usize, largest: usize) -> impl Strategy<Value = Both> {
    stacks_on(cells, 0..largest, 900)
}

/// The same, with a number of nodes from `nodes` and fewer than `most` drawn edges.
pub fn stacks_on(cells: usize, nodes: Range<usize>, most: usize) -> impl Strategy<Value = Both> {
    let symmetry = prop::sample::select(vec![
        Symmetry::None,
        Symmetry::None,
        Symmetry::Symmetric,
        Symmetry::Opposite,
    ]);
    let edges = prop::collection::vec((0..cells, 0..999usize, 0..999usize, -2.0..2.0), 0..most);
    (nodes, edges, any::<bool>(), symmetry).prop_map(move |(n, drawn, weighted, symmetry)| {
        let mut edges = Vec::new();
        for (c, i, j, w) in drawn.into_iter().take(n * n) {
            edges.push((c, i % n, j % n, w));
            match symmetry {
                Symmetry::None => {}
                Symmetry::Symmetric => edges.push((c, j % n, i % n, w)),
                Symmetry::Opposite => edges.push(((c + cells / 2) % cells, j % n, i % n, w)),
            }
        }
        let mut dense = vec![Dense::zeros(n, n); cells];
        for &(c, i, j, w) in &edges {
            dense[c][(i, j)] = if weighted { dense[c][(i, j)] + w } else { 1.0 };
        }
        let stack = if weighted {
            AdjacencyStack::from_weighted_edges(n, cells, edges)
        } else {
            AdjacencyStack::from_edges(n, cells, edges.iter().map(|&(c, i, j, _)| (c, i, j)))
        };
        (stack.unwrap(), dense)
    })
}

pub fn densify(stack: &AdjacencyStack) -> Vec<Dense> {
    let n = stack.nodes();
    stack
        .matrices()
        .map(|p| Dense::from_fn(n, n, |i, j| p.get(i, j).copied().unwrap_or(0.0)))
        .collect()
}

pub fn wavy<T: Real>(n: usize, m: usize) -> Block<T> {
    let mut block = Block::from_fn(n, m, |i, j| T::from_f64(((i * 57 + j * 3) as f64).sin()));
    (0..n).for_each(|i| block.padded_row_mut(i)[m..].fill(T::from_f64(f64::NAN)));
    block
}

pub fn dense<T: Real>(block: &Block<T>) -> Dense {
    Dense::from_fn(block.rows(), block.columns(), |i, j| block[(i, j)].into())
}

pub fn close(a: &Dense, b: &Dense, tolerance: f64) -> bool {
    a.shape() == b.shape() && (a - b).norm() <= tolerance * (1.0 + b.norm())
}

/// Points on a line, some at one place, whose cells depend on their distance and on a random turn.
pub fn fans(cells: usize) -> impl Strategy<Value = Both> {
    prop::collection::vec((0..40usize, 0..cells), 1..60).prop_map(move |points| {
        let n = points.len();
        let pairs = (0..n * n).map(|e| (e / n, e % n)).filter(|&(i, j)| points[i].0 != points[j].0);
        let cell =
            |i: usize, j: usize| (points[i].0.abs_diff(points[j].0) / 6 + points[i].1) % cells;
        let stack =
            AdjacencyStack::from_edges(n, cells, pairs.map(|(i, j)| (cell(i, j), i, j))).unwrap();
        let dense = densify(&stack);
        (stack, dense)
    })
}

/// Whether `stack` has the `expected` cells.
pub fn agrees(stack: &AdjacencyStack, expected: impl IntoIterator<Item = Dense>) -> bool {
    let expected = Vec::from_iter(expected);
    stack.cells() == expected.len()
        && densify(stack).iter().zip(&expected).all(|(a, b)| close(a, b, 1e-13))
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    }
}
