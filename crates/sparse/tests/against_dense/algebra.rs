//! Stacks made from stacks.

use nalgebra::DVector;
use proptest::prelude::*;
use setkern_sparse::{AdjacencyStack, Block, Direction};

use crate::samples::{Both, Dense, agrees, close, dense, densify, seeded, stacks, stacks_on, wavy};

/// A stack of three cells, and one on the same nodes with three cells or one.
fn pairs() -> impl Strategy<Value = (Both, Both)> {
    (0..10usize, prop::sample::select(vec![1, 3]))
        .prop_flat_map(|(n, cells)| (stacks_on(3, n..n + 1, 80), stacks_on(cells, n..n + 1, 80)))
}

/// A stack of three cells, and its nodes in a random order.
fn shuffled() -> impl Strategy<Value = (Both, Vec<usize>)> {
    (0..12usize)
        .prop_flat_map(|n| (stacks_on(3, n..n + 1, 120), Just(Vec::from_iter(0..n)).prop_shuffle()))
}

fn zipped<'a>(p: &'a [Dense], q: &'a [Dense]) -> impl Iterator<Item = (&'a Dense, &'a Dense)> {
    p.iter().zip(q.iter().cycle())
}

fn nonzero(matrix: &Dense) -> Dense {
    matrix.map(|weight| f64::from(weight != 0.0))
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn sums_powers_and_degrees((stack, cells) in stacks(3, 25), k in 0..6usize) {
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

    #[test]
    fn entries_rebuild_the_stack((stack, cells) in stacks_on(3, 0..10, 80)) {
        let n = stack.nodes();
        prop_assert_eq!(stack.entries().count(), stack.edges());
        prop_assert!(stack.entries().is_sorted_by_key(|(cell, from, to, _)| (cell, from, to)));
        let rebuilt = AdjacencyStack::from_weighted_edges(n, 3, stack.entries()).unwrap();
        prop_assert!(agrees(&rebuilt, cells));
        prop_assert!(agrees(&stack, (0..3).map(|c| Dense::from_fn(n, n, |i, j| stack.weight(c, i, j)))));
        prop_assert_eq!([stack.weight(3, 0, 0), stack.weight(0, n, 0), stack.weight(0, 0, n)], [0.0; 3]);
    }

    #[test]
    fn products(((p, dense_p), (q, dense_q)) in pairs()) {
        let product = p.product(&q).unwrap();
        prop_assert!(agrees(&product, zipped(&dense_p, &dense_q).map(|(p, q)| p * q)));
        let entrywise = p.entrywise_product(&q).unwrap();
        prop_assert!(agrees(&entrywise, zipped(&dense_p, &dense_q).map(|(p, q)| p.component_mul(q))));
        prop_assert!(agrees(&p.product(&p.power(0).unwrap()).unwrap(), dense_p));
        if q.cells() == p.cells() {
            let reversed = q.transposed().product(&p.transposed()).unwrap();
            prop_assert!(agrees(&product.transposed(), densify(&reversed)));
        }
    }

    #[test]
    fn masks(((p, dense_p), (mask, dense_mask)) in pairs()) {
        let inside = p.masked(&mask).unwrap();
        let outside = p.without(&mask).unwrap();
        prop_assert!(agrees(&inside, zipped(&dense_p, &dense_mask).map(|(p, q)| p.component_mul(&nonzero(q)))));
        prop_assert!(agrees(&inside.sum(&outside).unwrap(), dense_p.clone()));
        prop_assert_eq!([inside.is_weighted(), outside.is_weighted()], [p.is_weighted(); 2]);
        prop_assert_eq!(inside.masked(&mask).unwrap(), inside);

        let kept = p.filtered(|cell, from, to, weight| cell != 1 && from <= to && weight > 0.0);
        let expected = |(cell, p): (usize, &Dense)| p.upper_triangle().map(|w| w.max(0.0)) * f64::from(cell != 1);
        prop_assert!(agrees(&kept, dense_p.iter().enumerate().map(expected)));
        prop_assert!(agrees(&p.pattern(), dense_p.iter().map(nonzero)) && !p.pattern().is_weighted());
    }

    #[test]
    fn stored_zeros_are_no_edges((stack, _) in stacks_on(2, 0..10, 80)) {
        let zeros = stack.scale_cells(&[0.0, 0.0]).unwrap();
        prop_assert_eq!(zeros.pattern().edges(), 0);
        prop_assert_eq!(zeros.hops(2).unwrap().edges(), 0);
        prop_assert_eq!(stack.masked(&zeros).unwrap().edges(), 0);
        prop_assert!(zeros.symmetric_normalized().entries().all(|(.., weight)| weight == 0.0));
    }

    #[test]
    fn scaling((stack, cells) in stacks_on(3, 0..10, 80), factors in prop::collection::vec(-3.0..3.0f64, 20)) {
        let n = stack.nodes();
        let scaled = stack.scale_cells(&factors[..3]).unwrap();
        prop_assert!(agrees(&scaled, cells.iter().zip(&factors).map(|(p, &w)| p * w)));

        let [rows, columns] = [&factors[..n], &factors[n..2 * n]];
        let [left, right] = [rows, columns].map(|d| Dense::from_diagonal(&DVector::from_column_slice(d)));
        prop_assert!(agrees(&stack.scale_nodes(rows, columns).unwrap(), cells.iter().map(|p| &left * p * &right)));
    }

    #[test]
    fn symmetric_normalisation((stack, cells) in stacks_on(2, 1..10, 80)) {
        let n = stack.nodes();
        let inverse_root = |degree: f64| if degree > 0.0 { degree.powf(-0.5) } else { 0.0 };
        let expected = |p: &Dense| Dense::from_fn(n, n, |i, j| {
            inverse_root(p.row(i).abs().sum()) * p[(i, j)] * inverse_root(p.column(j).abs().sum())
        });
        let normalised = stack.symmetric_normalized();
        prop_assert!(agrees(&normalised, cells.iter().map(expected)));
        prop_assert!(densify(&normalised).iter().all(|p| p.singular_values().max() < 1.0 + 1e-12));

        let symmetric = stack.sum(&stack.transposed()).unwrap().symmetric_normalized();
        prop_assert_eq!(symmetric.transposed(), symmetric);
    }

    #[test]
    fn selecting_and_permuting_nodes(((stack, cells), order) in shuffled()) {
        let some = &order[..order.len() / 2];
        let among = |nodes: &[usize]| Vec::from_iter(cells.iter().map(|p| p.select_rows(nodes).select_columns(nodes)));
        prop_assert!(agrees(&stack.select_nodes(some).unwrap(), among(some)));

        let permuted = stack.permuted(&order).unwrap();
        prop_assert!(agrees(&permuted, among(&order)));
        let mut inverse = Vec::from_iter(0..order.len());
        inverse.sort_by_key(|&place| order[place]);
        prop_assert_eq!(&permuted.permuted(&inverse).unwrap(), &stack);

        // Renaming the nodes of one side renames the rows of the sandwich.
        let k = wavy::<f64>(order.len(), order.len());
        let renamed = Block::from_fn(k.rows(), k.columns(), |i, j| k[(order[i], j)]);
        let expected = dense(&stack.sandwich(&k, &stack).unwrap()).select_rows(&order);
        prop_assert!(close(&dense(&permuted.sandwich(&renamed, &stack).unwrap()), &expected, 1e-13));
    }

    #[test]
    fn disjoint_unions((p, dense_p) in stacks_on(2, 0..8, 50), (q, dense_q) in stacks_on(2, 0..8, 50)) {
        let (n, m) = (p.nodes(), q.nodes());
        let block_diagonal = |(p, q): (&Dense, &Dense)| {
            Dense::from_fn(n + m, n + m, |i, j| match (i < n, j < n) {
                (true, true) => p[(i, j)],
                (false, false) => q[(i - n, j - n)],
                _ => 0.0,
            })
        };
        let union = p.disjoint_union(&q).unwrap();
        prop_assert!(agrees(&union, zipped(&dense_p, &dense_q).map(block_diagonal)));
        prop_assert_eq!(union.is_weighted(), p.is_weighted() || q.is_weighted());
    }

    #[test]
    fn selecting_and_joining_cells(
        ((p, dense_p), (q, dense_q)) in pairs(),
        groups in prop::collection::vec(prop::collection::vec(0..3usize, 0..4), 0..4),
    ) {
        let n = p.nodes();
        let total = |group: &Vec<usize>| group.iter().fold(Dense::zeros(n, n), |sum, &c| sum + &dense_p[c]);
        prop_assert!(agrees(&p.join_cells(&groups).unwrap(), groups.iter().map(total)));
        let chosen = groups.concat();
        prop_assert!(agrees(&p.select_cells(&chosen).unwrap(), chosen.iter().map(|&c| dense_p[c].clone())));

        // The sandwich is a sum over cells, whether or not both parts have weights.
        let both = p.concatenated(&q).unwrap();
        prop_assert!(agrees(&both, [dense_p, dense_q].concat()));
        let context = |stack: &AdjacencyStack| dense(&stack.sandwich(&wavy::<f64>(n, n), stack).unwrap());
        prop_assert!(close(&context(&both), &(context(&p) + context(&q)), 1e-13));
    }

    #[test]
    fn hops_are_what_each_further_step_first_reaches((stack, cells) in stacks_on(2, 0..14, 20), most in 0..6u8) {
        let identity = Dense::identity(stack.nodes(), stack.nodes());
        let step = &identity + cells[0].abs() + cells[1].abs();
        let mut within_reach = identity;
        let expected = (0..most).map(|_| {
            let further = nonzero(&(&within_reach * &step));
            &further - std::mem::replace(&mut within_reach, further.clone())
        });
        prop_assert!(agrees(&stack.hops(most).unwrap(), expected));
    }
}
