//! The nested kernel against the explicit mean over all partitions.

use proptest::prelude::*;
use rand::RngExt;
use setkern_geometry::{Constellation, Keypoint};
use setkern_kernels::{
    FittedKernel, Grid, Histograms, LabelTree, Nested, NestedWords, Psi, SetKernel,
};

use crate::samples::{assert_close, rng, seeded};

pub const PSIS: [Psi; 5] = [Psi::H1, Psi::H2, Psi::Tv, Psi::Chi2, Psi::Jensen];
const BINS: usize = 6;
const LAMBDA: f64 = 0.7;

pub fn histograms(seed: u64, entries: usize, labels: usize) -> Histograms {
    let rng = &mut rng(seed);
    let entry =
        |_| (rng.random_range(0..labels), rng.random_range(0..BINS), rng.random_range(0.1..5.0));
    Histograms::new((0..entries).map(entry)).unwrap()
}

fn divergence(psi: Psi, a: [f64; BINS], b: [f64; BINS]) -> f64 {
    let entropy = |p: f64| if p > 0.0 { -p * p.ln() } else { 0.0 };
    let term = |(a, b): (f64, f64)| match psi {
        Psi::H1 => (a.sqrt() - b.sqrt()).abs(),
        Psi::H2 => (a.sqrt() - b.sqrt()).powi(2),
        Psi::Tv => (a - b).abs(),
        Psi::Chi2 if a + b == 0.0 => 0.0,
        Psi::Chi2 => (a - b).powi(2) / (a + b),
        Psi::Jensen => entropy((a + b) / 2.0) - (entropy(a) + entropy(b)) / 2.0,
        other => unreachable!("{other:?}"),
    };
    a.into_iter().zip(b).map(term).sum()
}

/// k_T for the labels T that `inside` accepts.
fn local(psi: Psi, pair: &[Histograms; 2], inside: impl Fn(usize) -> bool) -> f64 {
    let [a, b] = pair.each_ref().map(|set| {
        let (total, mut bins) = (set.entries().map(|entry| entry.2).sum::<f64>(), [0.0; BINS]);
        for (_, bin, weight) in set.entries().filter(|entry| inside(entry.0)) {
            bins[bin] += weight / total;
        }
        bins
    });
    (-divergence(psi, a, b) / LAMBDA).exp()
}

/// Every partition of the labels under `node` into nodes, with its prior probability.
fn partitions(parents: &[usize], epsilons: &[f64], node: usize) -> Vec<(f64, Vec<usize>)> {
    if !parents.contains(&node) {
        return vec![(1.0, vec![node])];
    }
    let mut split = vec![(epsilons[node], Vec::new())];
    for child in (1..=parents.len()).filter(|child| parents[child - 1] == node) {
        let below = partitions(parents, epsilons, child);
        let extended = |(p, nodes): &(f64, Vec<usize>)| -> Vec<_> {
            below.iter().map(|(q, more)| (p * q, [&nodes[..], more].concat())).collect()
        };
        split = split.iter().flat_map(extended).collect();
    }
    split.push((1.0 - epsilons[node], vec![node]));
    split
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn it_is_the_mean_over_all_partitions(nodes in 1..14usize, seed: u64, sizes in [0..30usize, 0..30]) {
        let rng = &mut rng(seed);
        let parents: Vec<usize> = (1..nodes).map(|node| rng.random_range(0..node)).collect();
        let epsilons: Vec<f64> = (0..nodes).map(|_| rng.random_range(-0.1f64..1.1).clamp(0.0, 1.0)).collect();
        let leaves: Vec<usize> = (0..nodes).filter(|node| !parents.contains(node)).collect();
        let tree = LabelTree::new(parents.clone(), epsilons.clone())?;
        let pair = sizes.map(|size| histograms(rng.random(), size, leaves.len()));
        let under = |label: usize, node: usize| {
            let up = |&child: &usize| Some(parents[child.checked_sub(1)?]);
            std::iter::successors(Some(leaves[label]), up).any(|ancestor| ancestor == node)
        };
        for psi in PSIS {
            let value = |tree| Nested::new(tree, psi, LAMBDA)?.value(&pair[0], &pair[1]);
            let mut mean = 0.0;
            for (prior, nodes) in partitions(&parents, &epsilons, 0) {
                let factors = nodes.iter().map(|&node| local(psi, &pair, |label| under(label, node)));
                let product: f64 = factors.product();
                assert_close(&[value(tree.clone().with_partition(&nodes)?)?], &[product], 1e-12, psi);
                mean += prior * product;
            }
            assert_close(&[value(tree.clone())?], &[mean], 1e-12, psi);
        }
    }
}

#[test]
fn a_grid_nests_squares_of_the_picture() {
    /// K_T for the square of `span` cells whose first is at `corner`.
    fn square(pair: &[Histograms; 2], cuts: usize, corner: [usize; 2], span: usize) -> f64 {
        let (side, [top, left], step) = (cuts.pow(3), corner, span / cuts);
        let own = local(Psi::Chi2, pair, |label| {
            (top..top + span).contains(&(label / side))
                && (left..left + span).contains(&(label % side))
        });
        let child = |k| square(pair, cuts, [top + k / cuts * step, left + k % cuts * step], step);
        if span == 1 { own } else { 0.7 * own + 0.3 * (0..cuts * cuts).map(child).product::<f64>() }
    }
    for cuts in [2usize, 3] {
        let (grid, side) = (Grid::new(cuts * cuts, 3).unwrap(), cuts.pow(3));
        assert_eq!(grid.side(), side);
        let pair = [1, 2].map(|seed| histograms(seed, 400, side * side));
        let kernel = Nested::new(grid.tree(0.3).unwrap(), Psi::Chi2, LAMBDA).unwrap();
        let found = kernel.value(&pair[0], &pair[1]).unwrap();
        assert_close(&[found], &[square(&pair, cuts, [0, 0], side)], 1e-12, cuts);
    }
}

#[test]
fn words_are_counted_in_the_cells_of_the_image_or_of_the_bounding_box() {
    let points = [(0.0, 0.0), (49.0, 10.0), (50.0, 10.0), (10.0, 30.0)];
    let points = points.map(|(x, y)| Keypoint::new(x, y)).to_vec();
    let set = Constellation::new(points, vec![1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0], 2).unwrap();
    let kernel = NestedWords::new(Grid::new(4, 1).unwrap(), 0.5, Psi::H2, 1.0, 2).unwrap();
    let kernel = kernel.fit(&[&set]).unwrap();
    let column = |set: &Constellation, pick: fn((usize, usize, f64)) -> usize| -> Vec<usize> {
        kernel.histograms(set).unwrap().entries().map(pick).collect()
    };
    let words = column(&set, |entry| entry.1);
    assert!(words == [0, 1, 1, 0] || words == [1, 0, 0, 1]);
    assert_eq!(column(&set, |entry| entry.0), [0, 1, 1, 2]);
    assert_eq!(column(&set.with_image_size(100.0, 40.0).unwrap(), |entry| entry.0), [0, 0, 1, 2]);
}
