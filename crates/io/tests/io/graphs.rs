//! TUDataset folders, and `.npz` files with edges.

use setkern_geometry::{LabelledGraph, Molecule};
use setkern_io::{Dataset, Item, ItemKind, Items, OpenOptions, limits};
use zip::CompressionMethod::Stored;

use crate::samples::{Folder, assert_refused, floats, npy, npz, open, points, scan, tu_dataset};

fn read_npz(arrays: &[(&str, Vec<u8>)]) -> Dataset {
    open(Folder::new().put("sets.npz", npz(Stored, arrays))).unwrap()
}

#[test]
fn a_tu_dataset_is_cut_into_its_graphs() {
    let folder = tu_dataset(&[]);
    let data = folder.open().unwrap();
    assert_eq!(data.items.kind(), ItemKind::Graphs);
    assert_eq!(data.items.names(), ["0", "1", "2"]);
    assert_eq!(data.classes().unwrap().single().unwrap(), [1, 0, 1]);
    assert!(data.warnings.is_empty() && data.items.graph(1).unwrap().is_empty());
    assert_eq!(data.files().len(), 6);

    let last = LabelledGraph::new(2, vec![[0, 1], [1, 1]]).unwrap();
    let last = last.with_node_labels(["2", "2"]).unwrap().with_edge_labels(["7", "9"]).unwrap();
    let last = last.with_attributes(vec![3.5, 4.0, 4.5, 5.0], 2).unwrap();
    assert_eq!(*data.items.graph(2).unwrap(), last);
    assert_eq!(*open(folder.path().join("T_A.txt")).unwrap().items.graph(2).unwrap(), last);
    assert_eq!(scan(&data.items).digests[2], Items::from_graphs([last]).digest(0).unwrap());
    assert_refused(data.items.load(0), &["item 0", "holds graphs"]);
    assert_refused(data.items.molecule(0), &["molecules are needed"]);
}

#[test]
fn a_tu_dataset_may_be_saved_in_other_ways() {
    let usual = scan(&tu_dataset(&[]).open().unwrap().items).digests;
    let changes = [
        ("A", "from\tto\r\n1\t2\r\n2\t1\r\n2\t3\r\n3\t2\r\n4\t5\r\n5\t4\r\n5\t5\r\n\r\n"),
        ("A", "1 2\n2 1\n2 3\n3 2\n4 5\n5 4\n5.0e+00 5"),
        ("node_labels", "label\n0.0\n1.0\n0.0\n2.0\n2.0\n"),
        ("node_attributes", "0,5;1\n1,5;2\n2,5;3\n3,5;4\n4,5;5\n"),
    ];
    for change in changes {
        assert_eq!(scan(&tu_dataset(&[change]).open().unwrap().items).digests, usual, "{change:?}");
    }
}

#[test]
fn positions_are_never_guessed() {
    let folder = tu_dataset(&[]);
    let at =
        |columns| Dataset::open(folder.path(), &OpenOptions::default().with_positions(columns));
    assert!(folder.open().unwrap().items.graph(0).unwrap().positions().is_none());
    assert_eq!(
        at([1, 0]).unwrap().items.graph(2).unwrap().positions().unwrap()[1],
        [5.0, 4.5].into()
    );
    assert_refused(at([1, 2]), &["T_node_attributes.txt", "a node has 2"]);
}

#[test]
fn an_edge_without_its_reverse_makes_the_graphs_directed() {
    let data =
        tu_dataset(&[("A", "1,2\n2,1\n2,3\n"), ("edge_labels", "1\n1\n1\n")]).open().unwrap();
    let first = data.items.graph(0).unwrap();
    assert!(first.is_directed() && data.warnings[0].contains("directed"));
    assert_eq!(first.edges(), [[0, 1], [1, 0], [1, 2]]);
}

#[test]
fn a_tu_dataset_without_edges_is_read_with_a_warning() {
    let data = tu_dataset(&[("A", ""), ("edge_labels", "")]).open().unwrap();
    assert_eq!(data.items.graph(0).unwrap().len(), 3);
    assert!(matches!(&data.warnings[..], [only] if only.contains("T_A.txt: lists no edges")));
}

#[test]
fn tu_files_that_disagree_are_named_with_the_line() {
    let most = limits::ITEMS.to_string();
    let cases = [
        ("A", "1,2\n3,4\n", "line 2", "joins two graphs"),
        ("A", "1,2\n\n5,6\n", "line 3", "no node 6"),
        ("A", "0,1\n", "line 1", "numbered from 1"),
        ("A", "1,2\n2\n", "line 2", "has 1 values"),
        ("node_labels", "0\n1\n", "line 2", "2 rows, but T_graph_indicator.txt has 5 nodes"),
        ("edge_labels", "1\n1\n1\n1\n1\n1\n1\n1\n1\n", "line 8", "T_A.txt has 7 edges"),
        ("graph_labels", "1\n1\n1\n1\n", "line 4", "3 graphs"),
        ("node_attributes", "1\n2\n3\n4\n", "line 4", "5 nodes"),
        ("node_attributes", "1\n2\nnan\n4\n5\n", "line 3", "NaN"),
        ("graph_indicator", "1\n4000000000\n", "line 2", &most),
    ];
    for (part, text, line, phrase) in cases {
        assert_refused(
            tu_dataset(&[(part, text)]).open(),
            &[&format!("T_{part}.txt, {line}"), phrase],
        );
    }
    let bare = Folder::new();
    bare.put("T_A.txt", "");
    bare.put("T_graph_indicator.txt", "40000000\n");
    assert_refused(bare.open(), &["only 1 nodes"]);
    bare.put("T_graph_indicator.txt", "1\n2\n");
    assert_eq!(bare.open().unwrap().items.len(), 2);
    bare.put("U_A.txt", "");
    bare.put("U_graph_indicator.txt", "1\n");
    assert_refused(bare.open(), &["several", "U_A.txt"]);
}

#[test]
fn an_npz_with_edges_holds_graphs_and_still_gives_its_keypoints() {
    let plain = read_npz(&[]);
    let edges = ("edges", npy("|u1", false, "2, 2", [2, 2, 1, 0]));
    let data = read_npz(&[edges, ("edge_labels", npy("|S1", false, "2,", *b"ab"))]);
    assert_eq!(data.items.kind(), ItemKind::Graphs);
    let last = data.items.graph(2).unwrap();
    assert_eq!(last.edges(), [[0, 0]]);
    assert_eq!(last.positions().unwrap(), [[5.0, 6.0].into()]);
    let first = data.items.graph(0).unwrap();
    assert_eq!(first.edge_labels().unwrap().names(), ["b"]);
    assert_eq!(first.attributes(), [10.0, 11.0, 20.0, 21.0]);

    assert_eq!(points(&data.items, 0), points(&plain.items, 0));
    assert_ne!(scan(&data.items).digests, scan(&plain.items).digests);
    assert_eq!(scan(&data.items.as_keypoints().unwrap()).digests, scan(&plain.items).digests);

    let crossing = read_npz(&[("edges", npy("|u1", false, "1, 2", [1, 2]))]);
    assert_refused(scan(&crossing.items).all_good(), &["set 0", "row 0 of `edges`"]);
    assert!(matches!(crossing.items.load(0), Ok(Item::Points(_))));
}

#[test]
fn an_array_that_only_shares_the_name_edges_is_passed_over() {
    for edges in [floats("3,", &[0.0, 1.0, 2.0]), floats("1, 2", &[0.5, 1.5])] {
        let data = read_npz(&[("edges", edges)]);
        assert_eq!(data.items.kind(), ItemKind::Keypoints);
        assert!(data.warnings[0].contains("edges are not used"));
    }
}

#[test]
fn three_coordinates_make_molecules() {
    let data = read_npz(&[("xy", floats("3, 3", &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]))]);
    assert_eq!(data.items.kind(), ItemKind::Molecules);
    let last = Molecule::from_descriptors(vec![[6.0, 7.0, 8.0].into()], vec![0.0, 0.0], 2).unwrap();
    assert_eq!(*data.items.molecule(2).unwrap(), last);
    assert_eq!(scan(&data.items).digests[2], Items::from_molecules([last]).digest(0).unwrap());
    assert_refused(data.items.load(0), &["holds molecules"]);
}

#[test]
fn every_part_of_a_graph_is_in_its_digest() {
    let plain = LabelledGraph::new(2, vec![[0, 1]]).unwrap();
    let graphs = [
        LabelledGraph::new(2, vec![[0, 0]]).unwrap(),
        plain.clone().with_directed(true),
        plain.clone().with_node_labels(["a", "bc"]).unwrap(),
        plain.clone().with_node_labels(["ab", "c"]).unwrap(),
        plain.clone().with_edge_labels(["a"]).unwrap(),
        plain.clone().with_positions(vec![[0.0, 0.0].into(); 2]).unwrap(),
        plain,
    ];
    let digests = scan(&Items::from_graphs(graphs)).digests;
    assert_eq!(digests.iter().collect::<std::collections::HashSet<_>>().len(), 7);
}
