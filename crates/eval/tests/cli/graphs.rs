//! Graphs and molecules in every command.

use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, real, table};
use crate::structures::{Graph, lines, paths_and_stars, waters};

const KERNELS: [&str; 3] = ["cdk", "wl", "wl-oa"];

/// `tu` holds 20 paths and stars.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put_tu("tu", &paths_and_stars(20));
    sandbox
}

#[test]
fn every_graph_kernel_tells_paths_from_stars_with_or_without_node_labels() {
    let sandbox = sandbox();
    sandbox.put_tu("bare", &paths_and_stars(20));
    std::fs::remove_file(sandbox.path("bare/X_node_labels.txt")).unwrap();
    for data in ["tu", "bare"] {
        let results = sandbox.results(&format!("{data} --kernel cdk,wl,wl-oa"));
        assert_eq!(results.len(), 3);
        for result in results {
            assert_eq!(result["options"]["features"], "nodes");
            assert_eq!(real(&result["eer"]), 0.0, "{data}: {result}");
        }
    }
    assert_eq!(sandbox.ok("eval tu --hops 2").err, "");
}

#[test]
fn graphml_files_give_the_matrix_of_the_same_tudataset() {
    let sandbox = sandbox();
    let graphs = paths_and_stars(20);
    for (index, graph) in graphs.iter().enumerate() {
        sandbox.put(&format!("xml/{index}.graphml"), graph.graphml("undirected"));
    }
    let rows = graphs.iter().enumerate().map(|(at, graph)| format!("{at}.graphml,{}", graph.class));
    sandbox.put("xml/labels.csv", lines(rows));
    for kernel in KERNELS {
        let [tu, xml] =
            ["tu", "xml"].map(|data| sandbox.gram(&format!("{data} --kernel {kernel}")));
        assert_close(&tu.values, &xml.values, 1e-6);
    }
    assert_eq!(real(&sandbox.results("xml")[0]["eer"]), 0.0);
}

#[test]
fn a_model_predicts_graphs_as_eval_does_and_labels_it_never_saw_are_all_alike_to_it() {
    let sandbox = sandbox();
    let new = &paths_and_stars(24)[20..];
    sandbox.put_tu("new", new);
    for label in ["Xe", "Kr", "C"] {
        let mut graph = new[0].clone();
        graph.labels[2] = label;
        sandbox.put(&format!("{label}.graphml"), graph.graphml("undirected"));
    }
    for kernel in KERNELS {
        sandbox.ok(&format!("train tu --kernel {kernel} -o model"));
        let predict = |data: &str| table(&sandbox.ok(&format!("predict model {data}")).out);
        let predicted = predict("new");
        let classes = Vec::from_iter(predicted[1..].iter().map(|row| &row[1]));
        assert_eq!(classes, ["path", "star", "path", "star"]);
        let scores = sandbox.scores(&format!("tu --test new --kernel {kernel}"));
        assert_close(&numbers(&predicted[1..]), &numbers(&scores[1..]), 1e-5);

        let [xenon, krypton, carbon] =
            ["Xe", "Kr", "C"].map(|label| numbers(&predict(&format!("{label}.graphml"))[1..]));
        assert_close(&xenon, &krypton, 1e-5);
        assert!((xenon[0] - carbon[0]).abs() > 1e-3, "{kernel}");
    }
}

#[test]
fn shards_of_graphs_and_molecules_merge_into_the_whole_matrix() {
    let sandbox = sandbox();
    sandbox.put("waters.xyz", waters(0..9));
    for data in ["tu", "tu --kernel wl", "tu --kernel wl-oa", "waters.xyz"] {
        for part in 1..=3 {
            sandbox.ok(&format!("gram {data} --shard {part}/3 -o {part}.shard"));
        }
        sandbox.ok("merge 1.shard 2.shard 3.shard -o merged.npy");
        assert_eq!(sandbox.matrix("merged.npy").values, sandbox.gram(data).values, "{data}");
    }
}

#[test]
fn tuning_keeps_groups_of_graphs_together() {
    let sandbox = sandbox();
    sandbox.put("groups.txt", lines((0..20).map(|graph| format!("size{}", graph / 2))));
    let scores = sandbox.scores("tu --groups groups.txt --folds 2 --kernel wl --tune");
    assert!(scores[1..].chunks(2).all(|pair| pair[0][1] == pair[1][1]));
    for result in sandbox.results("tu --groups groups.txt --folds 2 --kernel cdk,wl --tune") {
        assert_eq!(result["chosen"].as_array().unwrap().len(), 2);
        assert_eq!(real(&result["eer"]), 0.0);
    }
}

#[test]
fn odd_graphs_are_neither_dropped_nor_nan() {
    let sandbox = Sandbox::new();
    let graph =
        |nodes, edges: &[_]| Graph { class: "", labels: vec!["C"; nodes], edges: edges.into() };
    let odd = [
        graph(0, &[]),
        graph(3, &[]),
        graph(1, &[(0, 0)]),
        graph(2, &[(0, 1), (0, 1), (1, 0)]),
        graph(3, &[(0, 1), (1, 2)]),
    ];
    for direction in ["directed", "undirected"] {
        for (index, graph) in odd.iter().enumerate() {
            sandbox.put(&format!("odd/{direction}/{index}.graphml"), graph.graphml(direction));
        }
    }
    for kernel in KERNELS {
        let gram = sandbox.gram(&format!("odd --kernel {kernel}"));
        assert_eq!(gram.rows, 10);
        assert!(gram.values.iter().all(|value| value.is_finite()), "{kernel}");
        sandbox.ok(&format!("eval odd --kernel {kernel} --report odd.html"));
    }
}

#[test]
fn tudataset_files_that_disagree_are_named_with_the_line() {
    let sandbox = sandbox();
    let edges = sandbox.text("tu/X_A.txt");
    sandbox.put("tu/X_A.txt", format!("1, 2\n5, 6\n{edges}"));
    sandbox.refuses(1, "eval tu", &["X_A.txt, line 2", "joins two graphs"]);
    sandbox.put("tu/X_A.txt", edges);
    let expected = sandbox.gram("tu").values;
    let indicator = sandbox.text("tu/X_graph_indicator.txt");
    sandbox.put("tu/X_graph_indicator.txt", indicator.replacen('1', "n/a", 1));
    sandbox.refuses(1, "eval tu", &["X_graph_indicator.txt, line 1", "n/a"]);
    sandbox.put("tu/X_graph_indicator.txt", indicator.replace('\n', "E+00\n"));
    assert_eq!(sandbox.gram("tu").values, expected);
    sandbox.put("tu/X_node_labels.txt", "C\nC\nC\n");
    sandbox.refuses(1, "eval tu", &["X_node_labels.txt, line 3", "190 nodes"]);
}

#[test]
fn the_report_draws_a_mislabelled_graph() {
    let sandbox = Sandbox::new();
    let mut graphs = paths_and_stars(20);
    graphs[4].class = "star";
    graphs[4].labels[1] = "<b>";
    sandbox.put_tu("tu", &graphs);
    sandbox.ok("eval tu --report report.html");
    let page = sandbox.text("report.html");
    assert_mentions(
        &page,
        &["Worst mistakes", r#"<p class="item"><bdi>4</bdi>"#, r##"<use href="#t0"/>"##],
    );
    assert!(!page.contains("><b></text>"));
}

#[test]
fn match_links_the_nodes_of_a_graph_to_their_renumbered_selves() {
    let sandbox = sandbox();
    // No two nodes have the same surroundings.
    let labels = vec!["O", "C", "C", "C", "N"];
    let forward = Graph { class: "", labels, edges: vec![(0, 1), (1, 2), (2, 3), (3, 4)] };
    let mut backward = forward.clone();
    backward.labels.reverse();
    sandbox.put("a.graphml", forward.graphml("undirected"));
    sandbox.put("b.graphml", backward.graphml("undirected"));
    let printed = sandbox.ok("match a.graphml b.graphml --assignment one-to-one -o links.svg");
    let links = table(&printed.out);
    assert_eq!(links.len(), 6);
    for (node, link) in links[1..].iter().enumerate() {
        assert_eq!(link[..6], [&node.to_string(), &(4 - node).to_string(), "", "", "", ""]);
    }
    assert_mentions(&sandbox.text("links.svg"), &["Context-free", "Context-dependent", "5 links"]);

    sandbox.refuses(2, "match a.graphml b.graphml --features sift", &["no keypoints"]);
    sandbox.refuses(1, "match tu a.graphml", &["20 items", "--item-a 0"]);
    sandbox.refuses(1, "match a.graphml tu --item-b 20", &["no item '20'"]);
    assert_eq!(table(&sandbox.ok("match tu tu --item-a 2 --item-b 9").out).len(), 1 + 6);
}

#[test]
fn positions_give_nodes_their_coordinates() {
    let sandbox = sandbox();
    sandbox.put(
        "tu/X_node_attributes.txt",
        lines((0..190).map(|node| format!("7, {node}, {}", node % 2))),
    );
    sandbox.put("placed.toml", "positions = [1, 2]");
    for flag in ["--positions 1,2", "--config placed.toml"] {
        let links = table(&sandbox.ok(&format!("match tu tu --item-a 1 --item-b 1 {flag}")).out);
        assert_eq!(links[1][2..4], ["5.0", "1.0"]);
    }
    sandbox.refuses(1, "eval tu --positions 0,3", &["X_node_attributes.txt", "a node has 3"]);
    sandbox.refuses(2, "eval tu --positions 1", &["two different columns"]);
}

#[test]
fn extract_draws_a_graph_and_refuses_the_rest() {
    let sandbox = sandbox();
    sandbox.put("water.xyz", waters(0..1));
    sandbox.ok("extract tu --draw graph.svg --item 3");
    assert_mentions(&sandbox.text("graph.svg"), &["6 nodes, 5 edges"]);
    sandbox.refuses(1, "extract tu -o sets.npz", &["holds graphs", "--draw"]);
    sandbox.refuses(1, "extract water.xyz --draw water.svg", &["holds molecules"]);
    sandbox.refuses(1, "match water.xyz water.xyz", &["holds molecules"]);
}

#[test]
fn molecules_are_classified_by_a_key_and_spelling_changes_nothing() {
    let sandbox = Sandbox::new();
    let plain = waters(0..40);
    sandbox.put("plain.xyz", &plain);
    let result = &sandbox.results("plain.xyz --target shape")[0];
    assert_eq!(result["options"]["features"], "atoms");
    assert!(real(&result["auc"]) > 0.9, "{result}");

    let expected = sandbox.gram("plain.xyz").values;
    for other in [
        plain.replace("\nO ", "\n8 ").replace("\nH ", "\n1 "),
        plain.replace("\nO ", "\no ").replace(" 0\n", " 0 -0.4 x\n") + "\n\n",
    ] {
        sandbox.put("other.xyz", other);
        assert_eq!(sandbox.gram("other.xyz").values, expected);
    }
    sandbox.put("cell.xyz", plain.replacen("name=w1 ", r#"Lattice="9 0 0 0 9 0 0 0 9" "#, 1));
    sandbox.refuses(1, "gram cell.xyz -o cell.npy", &["line 7", "periodic"]);
}

#[test]
fn a_model_refuses_items_of_another_kind() {
    let sandbox = sandbox();
    sandbox.put("water.xyz", waters(0..1));
    sandbox.ok("train tu -o model");
    sandbox.refuses(1, "predict model water.xyz", &["molecules", "graphs"]);
}

#[test]
fn a_model_refuses_attributes_of_other_names() {
    let sandbox = Sandbox::new();
    for (folder, key) in [("old", "area"), ("renamed", "size")] {
        for index in 0..6 {
            let text = format!(
                r#"<graphml><key id="a" for="node" attr.name="{key}" attr.type="double"/>
<key id="b" for="node" attr.name="perimeter" attr.type="double"/><graph edgedefault="undirected">
<node id="0"><data key="a">{index}</data><data key="b">1{index}</data></node></graph></graphml>"#
            );
            sandbox.put(&format!("{folder}/{}/{index}.graphml", index / 3), text);
        }
    }
    sandbox.ok("train old -o m.model");
    sandbox.ok("predict m.model old");
    sandbox.refuses(1, "predict m.model renamed", &["0.graphml", "\"size\"", "\"area\""]);
}

#[test]
fn a_model_refuses_other_columns_as_positions() {
    let sandbox = sandbox();
    let nodes = sandbox.text("tu/X_graph_indicator.txt").lines().count();
    let places = (0..nodes).map(|node| format!("{}, {}", node % 7, node % 5));
    sandbox.put("tu/X_node_attributes.txt", lines(places));
    sandbox.ok("train tu --positions 0,1 --sectors 4 -o m.model");
    sandbox.ok("predict m.model tu --positions 0,1");
    sandbox.refuses(1, "predict m.model tu", &["--positions"]);
    sandbox.refuses(1, "predict m.model tu --positions 1,0", &[r#"["y", "x"]"#]);
}
