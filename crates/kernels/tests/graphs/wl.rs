//! The Weisfeiler-Lehman kernels against trees that are written out.

use setkern_geometry::LabelledGraph;
use setkern_kernels::{FittedKernel, Wl, WlOa};

use crate::literal;
use crate::samples::{Kind, RICH, graphs, reversed};

#[test]
fn hashed_colours_count_as_trees_do() {
    let kinds = [RICH, Kind::default(), Kind { node_labels: 2, edge_labels: 2, ..Kind::default() }];
    for seed in 0..12 {
        let graphs = graphs(seed, &[0, 1, 2, 8, 15, 30, 22, 3], kinds[seed as usize % 3]);
        let turned = Vec::from_iter(graphs.iter().map(reversed));
        let iterations = seed as usize / 3;
        let wl = Wl::new(iterations).unwrap().gram_against(&graphs, &turned).unwrap();
        assert_eq!(wl.values(), literal::wl(&graphs, iterations, |a, b| a * b));

        let gram = WlOa::new(iterations).unwrap().gram(&graphs).unwrap();
        assert_eq!(gram.values(), literal::wl(&graphs, iterations, f64::min));
        assert!(gram.definiteness().unwrap().is_positive_semidefinite());
    }
}

#[test]
fn limits_are_refused() {
    assert!(Wl::new(101).is_err() && WlOa::new(usize::MAX).is_err());
    let huge = [LabelledGraph::new(4_000_000_000, Vec::new()).unwrap()];
    let error = Wl::new(1).unwrap().gram(&huge).unwrap_err().to_string();
    assert!(error.starts_with("set 0: the number of nodes must be"), "{error}");
}
