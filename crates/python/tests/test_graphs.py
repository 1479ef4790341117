"""Labelled graphs: from arrays, from networkx and from files."""

import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import setkern
from setkern import Cdk, Classifier, Items, Kernel, LabelledGraph, SetkernWarning, Sum, Wl, WlOa


def contents(graph):
    positions = None if graph.positions is None else graph.positions.tolist()
    labels = graph.node_labels, graph.edge_labels
    return graph.edges.tolist(), graph.directed, labels, graph.attributes.tolist(), positions


def write_graphml(folder, graphs, labels):
    folder.mkdir(exist_ok=True)
    for at, graph in enumerate(graphs):
        nx.write_graphml(graph, folder / f"{at}.graphml")
    rows = [f"{at}.graphml,{label}\n" for at, label in enumerate(labels)]
    (folder / "labels.csv").write_text("file,label\n" + "".join(rows))
    return folder


@pytest.mark.parametrize(
    ("name", "kernel", "options"),
    [
        ("cdk", Cdk, {}),
        ("cdk", Cdk, {"hops": 3, "attribute_weight": 0.5, "gram_norm": "brownian"}),
        ("sum", Sum, {}),
        ("wl", Wl, {}),
        ("wl-oa", WlOa, {"iterations": 2}),
    ],
)
def test_every_way_in_gives_the_commands_matrix(
    name, kernel, options, binary, networks, labels, tmp_path
):
    folder = write_graphml(tmp_path / "data", networks, labels)
    binary("gram", folder, output=tmp_path / "g.npy", kernel=name, **options)
    keys = {"node_label": "element", "edge_label": "bond", "attributes": "charge"}
    named = [LabelledGraph.from_networkx(graph, **keys) for graph in networks]
    read = setkern.load_dataset(folder).items
    for items in (networks, named, named[:5] + networks[5:], read, list(read)):
        assert_array_equal(kernel(**options).fit_transform(items), np.load(tmp_path / "g.npy"))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_is_read_as_its_graphml(kind, tmp_path):
    graph = kind()
    graph.add_node("b", Cell_Type=6.0, x=0.5, y=1, f10=True, f2=np.float32(0.1), id=7, name="one")
    graph.add_node(("a", 1), Cell_Type=" T ", x=2, y=3, f10=False, f2=2, id=8, name="two")
    graph.add_node(3, x=4, y=5, f10=True, f2=-1, rare=1)
    graph.add_edges_from([(3, "b", {"order": 1.0}), (3, "b", {"order": 2, "weight": 0.5}), (3, 3)])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    with pytest.warns(SetkernWarning, match="not used") as caught:
        ours, theirs = Items([graph])[0], setkern.load_dataset(tmp_path / "g.graphml").items[0]
    assert [("rare" in str(w.message), "weight" in str(w.message)) for w in caught] == [
        (True, False),
        (False, True),
    ] * 2
    assert contents(ours) == contents(theirs)
    assert (ours.node_labels, ours.directed) == (["6", "T", ""], graph.is_directed())
    assert len(ours.edges) == 2 + graph.is_multigraph()
    assert_allclose(ours.attributes[0], [0.1, 1, 0.5, 1])


def test_vectors_places_and_defaults_of_networkx():
    graph = nx.Graph([(0, 1)], node_default={"label": "C"})
    graph.nodes[0].update(pos=(1, 2), feat=np.arange(12), label="O")
    graph.nodes[1].update(pos=np.array([3, 4]), feat=[0.5] * 12)
    (found,) = Items([graph])
    assert (found.node_labels, found.positions.tolist()) == (["O", "C"], [[1, 2], [3, 4]])
    assert found.attributes[0].tolist() == [*range(12), 1, 2]
    named = LabelledGraph.from_networkx(graph, node_label="pos", attributes="feat", position="pos")
    assert (named.node_labels[0], named.attributes.shape) == ("(1, 2)", (2, 12))
    assert_array_equal(named.positions, found.positions)
    assert contents(LabelledGraph.from_networkx(graph)) == contents(LabelledGraph(2, [[0, 1]]))


def test_new_graphs_are_read_by_the_keys_of_the_training_graphs(networks, labels):
    odd = networks[0].copy()
    nx.set_node_attributes(odd, 1.5, "mass")
    nx.set_node_attributes(odd, "noted", "label")
    for score in (Cdk().fit(networks).transform, Classifier().fit(networks, labels).predict_proba):
        assert_array_equal(score([odd]), score(networks[:1]))
    with pytest.warns(SetkernWarning, match="no node has the key 'element'"):
        Wl().fit(Items([nx.Graph([(0, 1)]), labelled_pair()])).transform([nx.path_graph(2)])


def labelled_pair():
    pair = nx.path_graph(2)
    nx.set_node_attributes(pair, "C", "element")
    return pair


def test_a_tudataset_with_positions(binary, tmp_path):
    files = {
        "A": "1,2\n2,1\n2,3\n3,2\n4,5\n5,4",
        "graph_indicator": "1\n1\n1\n2\n2",
        "graph_labels": "1\n-1",
        "graph_attributes": "0.5\n2.25",
        "node_labels": "0\n1\n0\n0\n2",
        "node_attributes": "9,0,0\n8,1,0\n7,1,1\n6,0,0\n5,2,2",
    }
    folder = tmp_path / "cells"
    folder.mkdir()
    for name, text in files.items():
        (folder / f"cells_{name}.txt").write_text(text)
    data = setkern.load_dataset(folder, positions=(1, 2))
    assert (data.labels.tolist(), repr(data.items)) == (["1", "-1"], "<Items: 2 labelled graphs>")
    assert data.items[1].positions.tolist() == [[0, 0], [2, 2]]
    assert setkern.load_dataset(folder, regress=True).labels.tolist() == [0.5, 2.25]
    binary("gram", folder, output=tmp_path / "g.npy", positions="1,2", sectors=4)
    for items in (data.items, pickle.loads(pickle.dumps(data.items))):
        assert_array_equal(Cdk(sectors=4).fit_transform(items), np.load(tmp_path / "g.npy"))
    with pytest.raises(ValueError, match="two columns"):
        setkern.load_dataset(folder, positions=3)


@pytest.mark.parametrize(("name", "kernel"), [("cdk", Cdk()), ("wl", Wl()), ("wl-oa", WlOa())])
def test_models_go_both_ways(name, kernel, binary, table, networks, labels, tmp_path):
    folder = write_graphml(tmp_path / "data", networks, labels)
    binary("train", folder, output=tmp_path / "theirs", kernel=name)
    Classifier(kernel).fit(networks, labels).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    model = Classifier.load(tmp_path / "theirs")
    assert type(model.kernel) is type(kernel)
    assert clone(model).fit(networks, labels).options_ == model.options_
    printed = table(binary("predict", tmp_path / "ours", folder))
    scores = np.transpose([printed[name] for name in model.classes_]).astype(float)
    assert_array_equal(model.decision_function(networks), scores)


@pytest.mark.parametrize(
    "template", [Cdk(), Sum(), Wl(), WlOa(), setkern.Combination([Cdk(), Wl()])], ids=repr
)
@pytest.mark.filterwarnings("ignore:no nodes in 1 of 6 items")
def test_the_transformer_contract_on_odd_graphs(template):
    odd = [
        nx.Graph(),
        nx.empty_graph(3),
        nx.Graph([(0, 0), (0, 1)]),
        nx.MultiGraph([(0, 1), (0, 1), (1, 2)]),
        nx.DiGraph([(0, 1), (1, 2)]),
        labelled_pair(),
    ]
    kernel = clone(template)
    gram = kernel.fit_transform(odd)
    assert setkern.definiteness(gram).verdict != "indefinite"
    restored = pickle.loads(pickle.dumps(kernel))
    assert_allclose(restored.transform(odd), gram, rtol=1e-5)
    assert_array_equal(restored.transform(odd[-1:]), kernel.transform(odd)[-1:])


def test_the_defaults_follow_the_kind_of_graph(graphs):
    shapes = [nx.path_graph(6), nx.star_graph(5), nx.cycle_graph(6)]
    kernel = Cdk().fit(shapes)
    assert [kernel.options_[name] for name in ("features", "context_norm")] == ["nodes", "mean"]
    assert Kernel().fit(shapes).options_ == kernel.options_
    assert (
        cross_val_score(make_pipeline(Cdk(), setkern.Svm()), shapes * 5, [0, 1, 2] * 5).min() == 1
    )
    released = Cdk().fit(graphs).options_
    assert [released[name] for name in ("alpha", "beta", "iterations")] == [0.6, 0.2, 1]
    assert "features" not in released


def test_wl_counts_equal_subtrees():
    path, star = LabelledGraph(4, [[0, 1], [1, 2], [2, 3]]), nx.star_graph(3)
    # All nodes are alike at first. Then the degrees are 1, 2, 2, 1 and 3, 1, 1, 1.
    for kind, expected in ((Wl, [[24, 22], [22, 26]]), (WlOa, [[8, 6], [6, 8]])):
        assert kind(iterations=1, gram_norm="none").fit_transform([path, star]).tolist() == expected


def test_nodes_are_matched(binary, table, networks, tmp_path):
    graph = networks[0]
    turned = nx.Graph()
    turned.add_nodes_from(reversed(list(graph.nodes(data=True))))
    turned.add_edges_from(graph.edges(data=True))
    links = setkern.match_points(graph, turned)
    assert links.b.tolist() == list(range(len(graph)))[::-1]
    write_graphml(tmp_path, [graph, turned], "ab")
    printed = table(binary("match", tmp_path / "0.graphml", tmp_path / "1.graphml"))
    assert_array_equal(links, np.array([printed[k] for k in links._fields], dtype=float))


def test_arrays_survive_pickling():
    made = LabelledGraph(
        3,
        np.array([[0, 1], [2, 2]], np.uint8),
        node_labels=np.array([6.0, 7.5, 6.0]),
        edge_labels=("<b>", None),
        attributes=[[1], [2], [3]],
        positions=np.eye(3)[:, :2],
        directed=True,
    )
    labels = ["6", "7.5", "6"], ["<b>", "None"]
    expected = [[0, 1], [2, 2]], True, labels, [[1], [2], [3]], [[1, 0], [0, 1], [0, 0]]
    for twin in (
        made,
        pickle.loads(pickle.dumps(made)),
        pickle.loads(pickle.dumps(Items([made])))[0],
    ):
        assert contents(twin) == expected


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"nodes": -1}, ValueError, "nodes must be at least 0"),
        ({"nodes": ["a", "b"]}, TypeError, "nodes must be a whole number"),
        ({"edges": [[0, 1], [1, 2]]}, ValueError, "edge 1 ends at 2,"),
        ({"edges": [[0, -1]]}, ValueError, "edge 0 ends at -1,"),
        ({"edges": [[0, 0.5]]}, ValueError, "edge 0 ends at 0.5,"),
        ({"edges": [[0, np.nan]]}, ValueError, "edge 0 ends at nan,"),
        ({"edges": [[0, 1, 1]]}, ValueError, r"edges must have shape \(e, 2\)"),
        ({"node_labels": ["a"]}, ValueError, "node labels"),
        ({"node_labels": "ab"}, TypeError, "must be a list, not str"),
        ({"node_labels": {0: "a", 1: "b"}}, TypeError, "must be a list, not dict"),
        ({"edge_labels": [1, 2]}, ValueError, "edge labels"),
        ({"attributes": [[1], [np.inf]]}, ValueError, "infinite"),
        ({"positions": np.ones((2, 3))}, ValueError, r"positions must have shape \(2, 2\)"),
    ],
)
def test_bad_arrays_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        LabelledGraph(**{"nodes": 2, "edges": [[0, 1]], **arguments})


def test_bad_networkx_graphs_are_named(networks, sets, graphs):
    gapped = networks[0].copy()
    del gapped.nodes[2]["charge"]
    with pytest.raises(ValueError, match=r"item 1: .*charge.* of node .2. is missing"):
        Items([networks[0], gapped])
    for keys, message in (
        ({"attributes": "charge"}, "is missing"),
        ({"attributes": "element"}, "not a finite number"),
        ({"node_label": "atom"}, r"no node has a value for 'atom'.*'element'"),
        ({"edge_label": "element"}, "no edge has"),
        ({"position": "charge"}, "two numbers"),
    ):
        with pytest.raises(ValueError, match=message):
            LabelledGraph.from_networkx(gapped, **keys)
    with pytest.raises(TypeError, match="not one Graph"):
        Cdk().fit(gapped)
    with pytest.raises(TypeError, match="expected a networkx graph"):
        LabelledGraph.from_networkx(graphs[0])
    with pytest.raises(TypeError, match="one kind"):
        Items([networks[0], graphs[0]])
    for train, new in ((networks, sets), (sets, networks), (networks, graphs), (graphs, networks)):
        with pytest.raises(ValueError, match="graph"):
            Cdk().fit(train).transform(new)
    with pytest.raises(ValueError, match="positions"):
        Cdk(sectors=4).fit(networks)
    with pytest.raises(ValueError, match="attribute"):
        Cdk().fit(networks).transform([LabelledGraph(1, attributes=[[1, 2]])])
    with pytest.raises(ValueError, match="graph"):
        setkern.Extractor().transform(networks)


def test_networkx_is_not_needed():
    script = """if True:
        import sys, setkern
        graph = setkern.LabelledGraph(2, [[0, 1]])
        print(setkern.Wl(gram_norm="cosine").fit_transform([graph]), "networkx" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[[1.]] False\n"
