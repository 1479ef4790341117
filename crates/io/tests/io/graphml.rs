use std::sync::Arc;

use setkern_geometry::LabelledGraph;
use setkern_io::{Dataset, Error, OpenOptions};

use crate::samples::{Folder, assert_refused, graphml, open};

fn read(text: &str) -> Result<Dataset, Error> {
    open(Folder::new().put("g.graphml", text))
}

fn graph(text: &str) -> Arc<LabelledGraph> {
    read(text).unwrap().items.graph(0).unwrap()
}

fn node(id: &str, values: &[(&str, &str)]) -> String {
    let data = values.iter().map(|(key, value)| format!(r#"<data key="{key}">{value}</data>"#));
    format!(r#"<node id="{id}">{}</node>"#, data.collect::<String>())
}

fn node_labels(graph: &LabelledGraph) -> Vec<&str> {
    graph.node_labels().unwrap().iter().collect()
}

#[test]
fn keys_are_known_by_name_across_files() {
    let folder = Folder::new();
    folder.put(
        "acid/1.graphml",
        r#"<graphml><key id="d0" for="node" attr.name="label" attr.type="long"/>
        <key id="d1" for="node" attr.name="f10" attr.type="double"><default>9</default></key>
        <key id="d2" for="node" attr.name="f2" attr.type="boolean"/>
        <key id="d3" for="edge" attr.name="bond" attr.type="string"/>
        <key id="d4" for="edge" attr.name="weight" attr.type="double"/>
        <graph edgedefault="undirected"><edge source="b" target="a">
        <data key="d3">a &amp; b</data><data key="d4">2</data></edge>
        <node id="a"><data key="d0">6</data><data key="d2">True</data></node>
        <node id="b"><data key="d1"> 0.5 </data><data key="d2">false</data></node></graph></graphml>"#,
    );
    let keys = [("node", "f2", "int"), ("node", "f10", "float"), ("node", "label", "double")];
    let only = node("n", &[("f10", "1"), ("f2", "2"), ("label", "6.0")]);
    folder.put("base/2.GraphML", graphml(&keys, &format!("<graph>{only}</graph>")));
    folder.put("base/3.graphml", graphml(&[], "<graph/>"));

    let data = folder.open().unwrap();
    assert_eq!(data.classes().unwrap().counts(), [1, 2]);
    assert!(matches!(&data.warnings[..], [only] if only.contains("\"weight\"")));
    let [first, second, empty] = [0, 1, 2].map(|index| data.items.graph(index).unwrap());
    assert_eq!(node_labels(&first), ["6", ""]);
    assert_eq!(first.attributes(), [1.0, 9.0, 0.0, 0.5]);
    assert_eq!(first.edges(), [[1, 0]]);
    assert_eq!(first.edge_labels().unwrap().names(), ["a & b"]);
    assert_eq!(node_labels(&second), ["6"]);
    assert_eq!(second.attributes(), [2.0, 1.0]);
    assert!(empty.is_empty() && empty.attribute_width() == 2);
    assert_eq!(data.files().len(), 3);
}

#[test]
fn positions_are_attributes_too_unless_gephi_drew_them() {
    let names = ["x", "y", "r", "g", "b", "size"];
    let mut keys = names.map(|name| ("node", name, "float")).to_vec();
    keys.extend([("node", "label", "string"), ("node", "tissue", "string")]);
    let with = |values: &[(&str, &str)]| {
        graph(&graphml(&keys, &format!("<graph>{}</graph>", node("n7", values))))
    };

    let measured = with(&[("x", "1"), ("y", "2"), ("tissue", "gland")]);
    assert_eq!(measured.attributes(), [1.0, 2.0]);
    assert_eq!(measured.positions().unwrap(), [[1.0, 2.0].into()]);
    assert_eq!(node_labels(&measured), ["gland"]);

    let style = names.map(|name| (name, "3"));
    let drawn = with(&[&style[..], &[("label", "n7")]].concat());
    assert!(drawn.attribute_width() == 0 && drawn.node_labels().is_none());
    assert_eq!(drawn.positions().unwrap(), [[3.0, 3.0].into()]);
    assert_eq!(node_labels(&with(&[&style[..], &[("label", "C")]].concat())), ["C"]);
    assert_eq!(
        node_labels(&with(&[&style[..], &[("label", "C"), ("tissue", "fat")]].concat())),
        ["fat"]
    );
}

#[test]
fn keys_that_may_be_misread_are_named() {
    let warnings = |names: &[&str], kind| {
        let keys = Vec::from_iter(names.iter().map(|&name| ("node", name, kind)));
        let only = node("a", &Vec::from_iter(names.iter().map(|&name| (name, "0.5"))));
        read(&graphml(&keys, &format!("<graph>{only}</graph>"))).unwrap().warnings
    };
    assert!(warnings(&["r", "g", "b", "area"], "float").is_empty());

    let styled = warnings(&["r", "g", "b", "size", "area"], "float");
    assert!(matches!(&styled[..], [only] if only.contains("Gephi")));
    assert!(styled[0].contains(r#": "b", "g", "r", "size"."#));

    let as_text = warnings(&["area"], "string");
    assert!(as_text[0].starts_with(r#"GraphML text key "area" is taken as a label"#));
}

#[test]
fn yed_gives_its_captions_and_centres() {
    let drawn = graph(
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
        <key for="node" id="d6" yfiles.type="nodegraphics"/><key for="edge" id="d9" yfiles.type="edgegraphics"/>
        <key for="node" id="d5" attr.name="description" attr.type="string"/>
        <graph edgedefault="directed"><node id="n0"><data key="d5"/><data key="d6"><y:ShapeNode>
        <y:Geometry height="30.0" width="20.0" x="100.0" y="-5.0"/><y:NodeLabel>N<y:LabelModel/>
        </y:NodeLabel></y:ShapeNode></data></node><edge source="n0" target="n0"><data key="d9">
        <y:PolyLineEdge><y:EdgeLabel>loop</y:EdgeLabel></y:PolyLineEdge></data></edge></graph></graphml>"#,
    );
    assert_eq!(node_labels(&drawn), ["N"]);
    assert_eq!(drawn.edge_labels().unwrap().names(), ["loop"]);
    assert_eq!(drawn.positions().unwrap(), [[110.0, 10.0].into()]);
    assert!(drawn.is_directed() && drawn.attribute_width() == 0);
}

#[test]
fn an_undirected_edge_among_directed_ones_goes_both_ways() {
    let body = r#"<graph edgedefault="undirected"><node id="a"/><node id="b"><graph><node id="c"/></graph></node>
        <edge source="a" target="b"/><edge source="b" target="c" directed="true"/></graph>"#;
    let mixed = graph(&graphml(&[], body));
    assert!(mixed.is_directed());
    assert_eq!(mixed.edges(), [[1, 0], [0, 1], [1, 2]]);
}

#[test]
fn the_graphs_of_one_file_carry_their_own_labels_and_targets() {
    let keys = [("graph", "class", "string"), ("graph", "logP", "double")];
    let one = |class, value| {
        format!(r#"<graph><data key="class">{class}</data><data key="logP">{value}</data></graph>"#)
    };
    let folder = Folder::new();
    let path = folder.put("all.graphml", graphml(&keys, &(one("b", 0.5) + &one("a", -2.0))));
    assert_eq!(open(&path).unwrap().classes().unwrap().single().unwrap(), [1, 0]);
    let data = Dataset::open(&path, &OpenOptions::default().with_regress(true)).unwrap();
    assert_eq!(data.targets.unwrap(), [0.5, -2.0]);
}

#[test]
fn faults_are_placed() {
    let area = [("node", "area", "double")];
    let sized = |value| {
        node("a", &[("area", "1")]) + &node("b", &[("area", "1")]) + &node("c", &[("area", value)])
    };
    let cases = [
        ("<node id='a'/>\n<edge source='a' target='z'/>".into(), "line 3: the edge's target \"z\""),
        ("<node id='a'/><node id='a'/>".into(), "two nodes have the id \"a\""),
        ("<hyperedge/>".into(), "hyperedges"),
        ("<locator/>".into(), "another file"),
        (node("a", &[("mass", "1")]), "no <key> declares \"mass\""),
        (sized("NaN"), "\"area\" of node \"c\" is \"NaN\""),
        (sized(""), "node \"c\" is missing"),
        ("<node>".into(), "not well-formed"),
    ];
    for (body, phrase) in cases {
        assert_refused(
            read(&graphml(&area, &format!("<graph>{body}</graph>"))),
            &["g.graphml", phrase],
        );
    }
    assert_refused(read("<gexf/>"), &["not GraphML"]);
    assert_refused(read("<!DOCTYPE a [<!ENTITY b 'c'>]><graphml/>"), &["entities"]);
    let deep = "<node id='a'><graph>".repeat(50_000) + &"</graph></node>".repeat(50_000);
    assert_refused(read(&graphml(&[], &format!("<graph>{deep}</graph>"))), &["two nodes"]);
}

#[test]
fn a_declared_encoding_is_honoured_and_no_other_is_guessed() {
    let body = format!("<graph>{}</graph>", node("a", &[("label", "é")]));
    let latin = |text: String| Vec::from_iter(text.chars().map(|c| c as u8));
    let text = graphml(&[("node", "label", "string")], &body);
    let folder = Folder::new();
    let declared = latin(format!("<?xml version='1.0' encoding = 'ISO-8859-1'?>{text}"));
    let data = open(folder.put("g.graphml", declared)).unwrap();
    assert_eq!(node_labels(&data.items.graph(0).unwrap()), ["é"]);
    assert_refused(open(folder.put("g.graphml", latin(text))), &["UTF-8"]);
}

#[test]
fn keys_of_nodes_and_of_edges_may_share_an_id() {
    let keys = [("node", "size", "double"), ("edge", "size", "string")];
    let graph = graph(&graphml(&keys, &format!("<graph>{}</graph>", node("a", &[("size", "2")]))));
    assert_eq!((graph.attributes(), graph.node_labels()), (&[2.0][..], None));
}

#[test]
fn an_inner_graph_has_its_own_direction() {
    let inner = "<graph edgedefault='directed'><node id='b'/><edge source='a' target='b'/></graph>";
    let outer = format!("<graph edgedefault='undirected'><node id='a'>{inner}</node></graph>");
    assert!(graph(&graphml(&[], &outer)).is_directed());
}

#[test]
fn a_bad_file_is_named_and_can_be_skipped() {
    let folder = Folder::new();
    folder.put("1.graphml", graphml(&[], "<graph/>"));
    folder.put("2.graphml", "<graphml>");
    folder.put("3.graphml", graphml(&[], "<graph><node id='a'/></graph>"));
    folder.put("labels.csv", "graph,label\n3,c\n2,b\n1,a\n");
    assert_refused(folder.open(), &["2.graphml", "--skip-bad"]);
    let data = Dataset::open(folder.path(), &OpenOptions::default().with_skip_bad(true)).unwrap();
    assert_eq!(data.items.graph(1).unwrap().len(), 1);
    assert_eq!(data.classes().unwrap().classes(), ["a", "c"]);
    assert!(matches!(&data.warnings[..], [only] if only.contains("2.graphml")));
    assert_eq!(data.files().len(), 4);
}
