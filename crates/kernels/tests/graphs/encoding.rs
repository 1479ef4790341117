//! What `Nodes` makes of the graphs that users bring.

use setkern_geometry::nalgebra::Point2;
use setkern_geometry::{LabelledGraph, Partition};
use setkern_kernels::{
    Cdk, FittedKernel, FittedNodes, Gram, Match, NodeSet, Nodes, PointSet, Pyramid, SetKernel, Sum,
};

use crate::literal::{self, Options};
use crate::samples::{Kind, RICH, assert_close, encoded, explicit, gram, graphs};

fn pair(nodes: [&str; 2], edge: &str) -> LabelledGraph {
    let graph = LabelledGraph::new(2, vec![[0, 1]]).unwrap();
    graph.with_node_labels(nodes).unwrap().with_edge_labels([edge]).unwrap()
}

fn measured(values: &[f32], width: usize) -> LabelledGraph {
    let graph = LabelledGraph::new(values.len() / width, Vec::new()).unwrap();
    graph.with_attributes(values.to_vec(), width).unwrap()
}

#[test]
fn an_unseen_label_is_its_own_value() {
    let training = [pair(["a", "a"], "-"), pair(["b", "b"], "-"), pair(["a", "a"], "=")];
    let nodes = Nodes::new(2).unwrap().fit(&training).unwrap();
    let sets = nodes.encode_all(&training).unwrap();
    let kernel = Cdk::for_graphs().build().unwrap().fit(&sets).unwrap();
    let known = kernel.gram(&sets).unwrap();
    let texts = Vec::from_iter((0..40).map(|i| format!("new {i}")));
    let by_node = Vec::from_iter(texts.iter().map(|text| pair([text, text], "-")));
    let by_edge = Vec::from_iter(texts.iter().map(|text| pair(["a", "a"], text)));
    for (new, unlike) in [(by_node, known[(1, 0)]), (by_edge, known[(2, 0)])] {
        let [rows, columns] = [0, 1].map(|_| nodes.encode_all(&new).unwrap());
        let gram = kernel.gram_against(&rows, &columns).unwrap();
        for (i, j) in (0..40).flat_map(|i| (0..40).map(move |j| (i, j))) {
            assert_eq!(gram[(i, j)], if i == j { known[(0, 0)] } else { unlike });
        }
        // The explicit form keeps a new label equal to itself and unlike the known ones.
        let general = kernel.gram_against(&explicit(&rows), &explicit(&sets[..1])).unwrap();
        assert_close(general.values(), &[unlike; 40], "unlike");
        assert_close(general.own_values(), &[known[(0, 0)]; 40], "own");
    }
}

#[test]
fn thousands_of_labels_stay_exact_and_small() {
    let kind = Kind { node_labels: 3000, edge_labels: 3000, ..Kind::default() };
    let many = graphs(5, &[30; 200], kind);
    let nodes = Nodes::new(2).unwrap().fit(&many).unwrap();
    assert!(serde_json::to_string(&nodes).unwrap().len() < 10_000);
    let sets = nodes.encode_all(&many[..6]).unwrap();
    assert!(sets[0].descriptors().dim() <= 320);
    let options = Options {
        norm: setkern_kernels::ContextNorm::Mean,
        levels: setkern_kernels::Levels::All,
        distance: Default::default(),
        iterations: 3,
        hops: 2,
    };
    assert_close(gram(&Cdk::for_graphs(), &sets).values(), &literal::cdk(&many[..6], options), "");
}

#[test]
fn repeats_count_once_and_an_edge_both_ways_is_undirected() {
    let graph = |edges: &[[u32; 2]]| LabelledGraph::new(3, edges.to_vec()).unwrap();
    let graphs = [
        graph(&[[0, 1], [1, 2]]),
        graph(&[[0, 1], [1, 0], [2, 1], [0, 1]]),
        graph(&[[0, 1], [1, 0], [2, 1], [1, 2]]).with_directed(true),
        graph(&[[0, 1], [1, 2]]).with_directed(true),
        graph(&[[0, 1], [1, 2], [2, 2]]),
    ];
    let gram = gram(&Cdk::for_graphs(), &encoded(&graphs, 2)).normalized();
    assert_eq!(gram.row(0)[..3], [1.0; 3]);
    assert!(gram.row(0)[3..].iter().all(|&value| value < 0.99));
}

#[test]
fn every_kernel_takes_graphs_without_nodes_edges_or_labels() {
    fn of(kernel: impl SetKernel<NodeSet>, sets: &[NodeSet]) -> Gram {
        kernel.fit(sets).unwrap().gram(sets).unwrap().normalized()
    }
    let bare = |nodes| LabelledGraph::new(nodes, Vec::new()).unwrap();
    let cdk = Cdk::for_graphs().build().unwrap();
    for graphs in [vec![bare(0), bare(1), bare(4)], vec![bare(0), bare(2), pair(["a", "b"], "-")]] {
        let sets = encoded(&graphs, 3);
        let grams = [
            of(cdk.clone(), &sets),
            of(Cdk::default(), &sets),
            of(Sum::default(), &sets),
            of(Match::default(), &sets),
            of(Pyramid::default(), &sets),
        ];
        for gram in grams {
            assert_eq!(gram.row(0), [1.0, 0.0, 0.0]);
            assert!(gram[(1, 2)] > 0.0 && gram[(1, 2)] < 1.0001);
        }
    }
    assert_eq!(of(cdk.clone(), &encoded(&[bare(0)], 2)).values(), [1.0]);
    assert_eq!(of(cdk, &encoded(&[], 2)).rows(), 0);
}

#[test]
fn attributes_have_a_total_variance_of_one_whatever_their_scale() {
    let graphs = [measured(&[0.1, -3e38, 1e-30, 0.1, 3e38, 3e-30], 3)];
    let nodes = Nodes::new(1).unwrap().fit(&graphs).unwrap();
    let nodes: FittedNodes = serde_json::from_str(&serde_json::to_string(&nodes).unwrap()).unwrap();
    let set = nodes.encode(&graphs[0]).unwrap();
    let row =
        Vec::from_iter(set.descriptors().row(1).iter().filter(|&&v| v != 0.0).map(|&v| v.into()));
    assert_close(&row, &[0.5f64.sqrt(); 2], "the constant is left out");

    let sets = [set, nodes.encode(&measured(&[7.0, 0.0, 3e38], 3)).unwrap()];
    let far = gram(&Cdk::for_graphs(), &sets);
    assert_eq!(far.row(1), [0.0, 4.0]);
    assert_close(gram(&Cdk::for_graphs(), &explicit(&sets)).values(), far.values(), "far");
}

#[test]
fn a_weight_of_zero_leaves_the_attributes_out() {
    let with = graphs(4, &[5, 9, 7], RICH);
    let without = Vec::from_iter(
        with.iter().map(|graph| graph.clone().with_attributes(Vec::new(), 0).unwrap()),
    );
    let nodes = Nodes::new(2).unwrap().with_attribute_weight(0.0).unwrap();
    let sets = nodes.fit(&with).unwrap().encode_all(&with).unwrap();
    assert_eq!(gram(&Cdk::for_graphs(), &sets), gram(&Cdk::for_graphs(), &encoded(&without, 2)));
}

#[test]
fn a_partition_tells_layouts_apart() {
    let placed = |places: [[f64; 2]; 3]| {
        let graph = LabelledGraph::new(3, vec![[0, 1]]).unwrap();
        graph.with_positions(places.map(Point2::from).to_vec()).unwrap()
    };
    let graphs = [
        placed([[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]]),
        placed([[5.0, 1.0], [8.0, 1.0], [11.0, 1.0]]),
        placed([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]),
    ];
    let nodes = Nodes::new(1).unwrap().with_partition(Partition::default()).fit(&graphs).unwrap();
    let sets = nodes.encode_all(&graphs).unwrap();
    let found = gram(&Cdk::for_graphs(), &sets);
    assert_close(gram(&Cdk::for_graphs(), &explicit(&sets)).values(), found.values(), "routes");
    let cosines = found.normalized();
    assert!(cosines[(0, 1)] == 1.0 && cosines[(0, 2)] < 0.95);
    let error = nodes.encode(&LabelledGraph::new(1, Vec::new()).unwrap()).unwrap_err();
    assert!(error.to_string().contains("positions"));
}

#[test]
fn errors_name_the_graph() {
    let nodes = Nodes::new(2).unwrap();
    let empty = LabelledGraph::new(0, Vec::new()).unwrap();
    let graphs = [empty, measured(&[1.0, 2.0], 2), measured(&[1.0, 2.0], 1)];
    let expected = "set 2: expected 2 attributes of a node, found 1";
    assert_eq!(nodes.fit(&graphs).unwrap_err().to_string(), expected);
    let fitted = nodes.fit(&graphs[..2]).unwrap();
    assert_eq!(fitted.encode_all(&graphs).unwrap_err().to_string(), expected);

    let huge = [LabelledGraph::new(4_000_000_000, Vec::new()).unwrap()];
    assert!(nodes.fit(&huge).unwrap_err().to_string().starts_with("set 0: the number of nodes"));
    assert!(Nodes::new(0).is_err() && Nodes::new(65).is_err());
    assert!(nodes.with_attribute_weight(f64::NAN).is_err());
}
