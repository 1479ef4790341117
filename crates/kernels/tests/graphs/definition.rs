//! `cdk` on graphs, by both routes, against its definition and its theory.

use serde::Deserialize;
use setkern_geometry::LabelledGraph;
use setkern_kernels::{Cdk, ContextNorm, Distance, FittedKernel, Levels, Wl};

use crate::literal::{self, Options};
use crate::samples::{Kind, RICH, assert_close, encoded, explicit, gram, graphs, reversed};

#[derive(Deserialize)]
struct Vectors {
    graphs: Vec<Given>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Given {
    labels: Vec<u32>,
    edges: Vec<[u32; 3]>,
}

#[derive(Debug, Deserialize)]
struct Case {
    alpha: f64,
    beta: f64,
    iterations: usize,
    hops: usize,
    levels: Levels,
    gram: Vec<Vec<f64>>,
}

#[test]
fn both_routes_give_the_expected_matrices() {
    let vectors: Vectors =
        serde_json::from_str(include_str!("../fixtures/graph-kernels.json")).unwrap();
    let graph = |Given { labels, edges }: &Given| {
        LabelledGraph::new(labels.len(), edges.iter().map(|&[a, b, _]| [a, b]).collect())?
            .with_node_labels(labels.iter().map(u32::to_string))?
            .with_edge_labels(edges.iter().map(|edge| edge[2].to_string()))
    };
    let graphs: Vec<_> = vectors.graphs.iter().map(graph).collect::<Result<_, _>>().unwrap();
    assert_eq!(vectors.cases.len(), 3);
    for case in &vectors.cases {
        let options = Cdk::for_graphs().alpha(case.alpha).beta(case.beta);
        let options = options.iterations(case.iterations).levels(case.levels);
        let sets = encoded(&graphs, case.hops);
        assert_close(gram(&options, &sets).values(), &case.gram.concat(), case);
        assert_close(gram(&options, &explicit(&sets)).values(), &case.gram.concat(), case);
    }
}

/// The sizes make packs of one graph and of several, which end within and on a strip.
#[test]
fn both_routes_follow_the_definition() {
    use {ContextNorm::*, Distance::*, Levels::*};
    let labelled = Kind { node_labels: 4, edge_labels: 3, ..Kind::default() };
    let cases: [(_, _, _, _, _, _, &[usize]); 7] = [
        (Mean, All, Squared, 3, 2, RICH, &[5, 0, 17, 1, 63, 9]),
        (Mean, All, Squared, 2, 2, labelled, &[30, 34, 0, 70, 16, 200, 3]),
        (Mean, Last, Euclidean, 2, 4, RICH, &[12, 7, 20, 2]),
        (Mean, Last, Squared, 1, 1, Kind::default(), &[12, 7, 20, 2]),
        (Mean, All, Squared, 0, 1, RICH, &[12, 7, 20, 2]),
        (Point, All, Squared, 3, 3, RICH, &[12, 7, 70, 2]),
        (Point, Last, Squared, 2, 1, labelled, &[12, 7, 20, 2]),
    ];
    for (seed, (norm, levels, distance, iterations, hops, kind, sizes)) in (0..).zip(cases) {
        let case = Options { norm, levels, distance, iterations, hops };
        let graphs = graphs(seed, sizes, kind);
        let expected = literal::cdk(&graphs, case);
        let options = Cdk::for_graphs().context_norm(norm).levels(levels);
        let options = options.distance(distance).iterations(iterations);
        let sets = encoded(&graphs, hops);
        assert_close(gram(&options, &sets).values(), &expected, case);
        assert_close(gram(&options, &explicit(&sets)).values(), &expected, case);
    }
}

#[test]
fn the_limit_is_the_weisfeiler_lehman_kernel() {
    let graphs = graphs(7, &[9, 14, 0, 25, 3, 40], Kind { node_labels: 2, ..Kind::default() });
    let sets = encoded(&graphs, 1);
    let wl = |iterations| Wl::new(iterations).unwrap().gram(&graphs).unwrap();
    for iterations in 1..5 {
        let options = Cdk::for_graphs().beta(1e-4).iterations(iterations);
        assert_close(gram(&options, &sets).values(), wl(iterations).values(), iterations);
        assert_close(
            gram(&options, &explicit(&sets)).values(),
            wl(iterations).values(),
            iterations,
        );

        let [all, earlier] = [iterations, iterations - 1].map(wl);
        let last = Vec::from_iter(all.values().iter().zip(earlier.values()).map(|(a, b)| a - b));
        assert_close(gram(&options.levels(Levels::Last), &sets).values(), &last, iterations);
    }
}

#[test]
fn it_is_semidefinite_and_blind_to_the_order_of_nodes() {
    for seed in 0..8 {
        let sizes = Vec::from_iter((0..24).map(|i| (7 * i + seed as usize) % 13));
        let kind = if seed % 2 == 0 { RICH } else { Kind { directed: true, ..Kind::default() } };
        let graphs = graphs(seed, &sizes, kind);
        let matrix = gram(&Cdk::for_graphs(), &encoded(&graphs, 2));
        assert!(matrix.definiteness().unwrap().is_positive_semidefinite());
        let turned = Vec::from_iter(graphs.iter().map(reversed));
        assert_close(
            gram(&Cdk::for_graphs(), &encoded(&turned, 2)).values(),
            matrix.values(),
            seed,
        );
    }
}

#[test]
fn the_brownian_norm_follows_its_formula_and_stays_semidefinite_with_equal_graphs() {
    let mut graphs = graphs(9, &[0, 0, 1, 4, 9, 20, 7, 13, 30], RICH);
    graphs.extend(Vec::from_iter(graphs.iter().map(reversed)));
    let raw = gram(&Cdk::for_graphs(), &encoded(&graphs, 2));
    let found = raw.clone().brownian();
    assert!(found.definiteness().unwrap().is_positive_semidefinite());
    assert_eq!(found.row(0)[..3], [1.0, 1.0, 0.0]);

    let motion = |i: usize, j: usize| {
        let [a, b] = [raw[(i, i)], raw[(j, j)]];
        a.sqrt() + b.sqrt() - (a + b - 2.0 * 0.9999 * raw[(i, j)]).sqrt()
    };
    for i in 2..9 {
        let expected = (2..9).map(|j| motion(i, j) / (motion(i, i) * motion(j, j)).sqrt());
        assert_close(&found.row(i)[2..9], &Vec::from_iter(expected), i);
        assert_eq!(found[(i, i)], 1.0);
    }
    assert_eq!(raw.select(&[3, 8], &[5]).brownian(), found.select(&[3, 8], &[5]));
}
