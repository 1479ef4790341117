//! Every sparse operation against the same one on dense matrices.

use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setkern_sparse::{AdjacencyStack, Block, Direction, Error, Plan, Real, Scratch};

type Dense = DMatrix<f64>;
type Both = (AdjacencyStack, Vec<Dense>);

#[derive(Debug, Clone, Copy)]
enum Symmetry {
    None,
    Symmetric,
    Opposite,
}

/// A stack, and its cells built densely from the same edges.
fn stacks(cells: usize, largest: usize) -> impl Strategy<Value = Both> {
    let symmetry = prop::sample::select(vec![
        Symmetry::None,
        Symmetry::None,
        Symmetry::Symmetric,
        Symmetry::Opposite,
    ]);
    let edges = prop::collection::vec((0..cells, 0..999usize, 0..999usize, -2.0..2.0), 0..900);
    (0..largest, edges, any::<bool>(), symmetry).prop_map(move |(n, drawn, weighted, symmetry)| {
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

fn densify(stack: &AdjacencyStack) -> Vec<Dense> {
    let n = stack.nodes();
    stack
        .matrices()
        .map(|p| Dense::from_fn(n, n, |i, j| p.get(i, j).copied().unwrap_or(0.0)))
        .collect()
}

fn wavy<T: Real>(n: usize, m: usize) -> Block<T> {
    let mut block = Block::from_fn(n, m, |i, j| T::from_f64(((i * 57 + j * 3) as f64).sin()));
    (0..n).for_each(|i| block.padded_row_mut(i)[m..].fill(T::from_f64(f64::NAN)));
    block
}

fn dense<T: Real>(block: &Block<T>) -> Dense {
    Dense::from_fn(block.rows(), block.columns(), |i, j| block[(i, j)].into())
}

fn close(a: &Dense, b: &Dense, tolerance: f64) -> bool {
    a.shape() == b.shape() && (a - b).norm() <= tolerance * (1.0 + b.norm())
}

/// Points on a line, some at one place, whose cells depend on their distance and on a random turn.
fn fans(cells: usize) -> impl Strategy<Value = Both> {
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

fn check_sandwich((p, dense_p): Both, (q, dense_q): Both) -> Result<(), TestCaseError> {
    let (n, m) = (p.nodes(), q.nodes());
    let k = dense(&wavy::<f64>(n, m));
    let expected = dense_p.iter().zip(&dense_q).fold(Dense::zeros(n, m), |sum, (p, q)| {
        sum + p * &k * q.transpose() + p.transpose() * &k * q
    });
    prop_assert!(close(&dense(&p.sandwich(&wavy::<f64>(n, m), &q).unwrap()), &expected, 1e-13));

    // Scratch that another product has used must not matter.
    let (p, q) = (Plan::new(p).unwrap(), Plan::new(q).unwrap());
    let (mut out, mut scratch) = (Block::default(), Scratch::default());
    q.sandwich(&wavy::<f32>(m, m), &q, &mut out, &mut scratch).unwrap();
    p.sandwich(&wavy::<f32>(n, m), &q, &mut out, &mut scratch).unwrap();
    prop_assert!(close(&dense(&out), &expected, 1e-5));
    prop_assert!((0..n).all(|i| out.padded_row(i)[m..].iter().all(|&v| v == 0.0)));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn sandwich((p, q) in (1..9usize).prop_flat_map(|c| (stacks(c, 50), stacks(c, 170)))) {
        check_sandwich(p, q)?;
    }

    #[test]
    fn sandwich_with_twins_and_shared_sums((p, q) in (1..40usize).prop_flat_map(|c| (fans(c), fans(c)))) {
        check_sandwich(p, q)?;
    }

    #[test]
    fn products((stack, cells) in stacks(2, 40), columns in 0..100usize) {
        let x = wavy::<f32>(stack.nodes(), columns);
        let mut out = Block::default();
        stack.multiply(1, Direction::Out, &x, &mut out).unwrap();
        prop_assert!(close(&dense(&out), &(&cells[1] * dense(&x)), 1e-5));
        stack.multiply(0, Direction::In, &x, &mut out).unwrap();
        prop_assert!(close(&dense(&out), &(cells[0].transpose() * dense(&x)), 1e-5));
    }

    #[test]
    fn algebra((stack, cells) in stacks(3, 25), k in 0..6usize) {
        let n = stack.nodes();
        let transposed = densify(&stack.transposed());
        let sum = densify(&stack.sum(&stack.transposed()).unwrap());
        let power = densify(&stack.power(k).unwrap());
        let walk = densify(&stack.row_normalized());
        let (outgoing, incoming) = (stack.degrees(Direction::Out), stack.degrees(Direction::In));
        for (c, p) in cells.iter().enumerate() {
            prop_assert!(close(&transposed[c], &p.transpose(), 1e-14));
            prop_assert!(close(&sum[c], &(p + p.transpose()), 1e-14));
            prop_assert!(close(&power[c], &(0..k).fold(Dense::identity(n, n), |a, _| a * p), 1e-11));
            for i in 0..n {
                let total = p.row(i).abs().sum();
                prop_assert!((outgoing[c][i] - total).abs() < 1e-11);
                prop_assert!((incoming[c][i] - p.column(i).abs().sum()).abs() < 1e-11);
                prop_assert!((walk[c].row(i) * total - p.row(i)).norm() < 1e-11);
            }
        }
        prop_assert!(close(&densify(&stack.merged())[0], &(&cells[0] + &cells[1] + &cells[2]), 1e-14));
    }
}

#[test]
fn misfits_are_errors() {
    assert_eq!(
        AdjacencyStack::from_edges(2, 1, [(0, 0, 2)]),
        Err(Error::EdgeOutOfRange { cell: 0, from: 0, to: 2 })
    );
    assert!(AdjacencyStack::from_weighted_edges(2, 1, [(0, 0, 1, f64::NAN)]).is_err());
    assert!(AdjacencyStack::from_csr(2, [(vec![0, 2, 2], vec![1, 0])]).is_err());
    assert!(AdjacencyStack::from_csr(2, [(vec![], vec![])]).is_err());
    let (one, two) = (
        AdjacencyStack::from_edges(2, 1, []).unwrap(),
        AdjacencyStack::from_edges(2, 2, []).unwrap(),
    );
    assert!(one.sandwich(&Block::<f32>::zeros(2, 2), &two).is_err());
    assert!(one.sandwich(&Block::<f32>::zeros(2, 3), &one).is_err());
    assert!(Plan::new(AdjacencyStack::from_edges(70_000, 1, []).unwrap()).is_err());
}
