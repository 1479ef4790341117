import json
import pickle

import networkx as nx
import numpy as np
import pytest

import setkern

KERNEL = {"features": "dense-sift", "beta": 0.3, "rank": 16}
FLAGS = {**KERNEL, "kernel": "sum", "limit": 40}


def test_a_gallery_is_the_commands(digits, digits_file, binary, tmp_path):
    ours = setkern.Gallery(setkern.Sum(**KERNEL))
    ours.fit(digits.items, digits.labels, names=digits.names)
    found = ours.search(top=3, report=tmp_path / "hits.html")
    theirs = json.loads(binary("search", digits_file, top=3, json=True, **FLAGS))
    assert found.similarities.ravel().tolist() == [hit["similarity"] for hit in theirs["hits"]]
    assert [ours.names_[at] for at in found.indices.flat] == [hit["name"] for hit in theirs["hits"]]
    assert found.mean_average_precision == theirs["mean_average_precision"]
    assert (tmp_path / "hits.html").read_text().count("<image") == 40

    binary("search", digits_file, save=tmp_path / "saved", **FLAGS)
    for gallery in (setkern.Gallery.load(tmp_path / "saved"), pickle.loads(pickle.dumps(ours))):
        again = gallery.search(digits.items[:5], digits.labels[:5], top=99)
        assert again.indices.shape == (5, 40)
        assert again.indices[:, 0].tolist() == [0, 1, 2, 3, 4]
        assert again.similarities[:, 1:4].tolist() == found.similarities[:5].tolist()
        assert again.precision_at_1 == 1


def test_graphs_are_searched_too():
    graphs = [make(size) for make in (nx.path_graph, nx.star_graph) for size in range(5, 9)]
    found = setkern.Gallery().fit(graphs).search([nx.star_graph(6)], top=1)
    assert found.indices.tolist() == [[5]]
    assert found.mean_average_precision is None


def test_pairs_are_the_commands(digits, digits_file, binary):
    ours = setkern.verify_pairs(digits.items, digits.labels, setkern.Sum(**KERNEL))
    (theirs,) = json.loads(binary("eval", digits_file, pairs=True, json=True, **FLAGS))["results"]
    assert (ours.eer, ours.threshold) == (theirs["eer"], theirs["threshold"])
    assert ours.eer == setkern.eer(ours.same, ours.similarities)
    first, second = np.asarray(digits.labels)[ours.pairs.T]
    assert ours.same.tolist() == (first == second).tolist()
    assert ours.det[1:, 1].tolist() == [point["far"] for point in theirs["det"]]


def test_a_flat_picture_among_pairs_is_named(digits):
    pictures = [*digits.items[:39], np.zeros((28, 28), np.uint8)]
    with pytest.warns(setkern.SetkernWarning, match="no features in 1 of 40 items"):
        setkern.verify_pairs(pictures, digits.labels, setkern.Sum(**KERNEL))


@pytest.mark.parametrize("kind", [setkern.Sum, setkern.Cdk])
def test_a_centred_kernel_keeps_its_centre(digits, kind):
    train, new = digits.items[:30], digits.items[30:]
    raw = kind(gram_norm="none", **KERNEL).fit_transform(train)
    centring = np.eye(30) - 1 / 30
    expected = centring @ raw @ centring
    lengths = np.sqrt(np.diag(expected))
    kernel = kind(gram_norm="centred", **KERNEL)
    found = kernel.fit_transform(train)
    np.testing.assert_allclose(found, expected / np.outer(lengths, lengths), atol=1e-9)
    again = pickle.loads(pickle.dumps(kernel))
    assert again.transform(new).tolist() == kernel.transform(new).tolist()


def test_a_classifier_refuses_and_explains(digits, digits_file, binary, table, tmp_path):
    labels = np.asarray(digits.labels).astype(int)
    model = setkern.Classifier(setkern.Sum(**KERNEL), thumbnails=True)
    model.fit(digits.items, labels, names=digits.names).save(tmp_path / "model")
    new = setkern.load_dataset(digits_file, limit=60)
    theirs = table(binary("predict", tmp_path / "model", digits_file, limit=60, reject=0.3))
    ours = model.predict(new.items, reject=0.3)
    assert ["" if label is None else str(label) for label in ours] == theirs["label"].tolist()
    refused = model.familiarity(new.items) < 0.3
    assert 0 < refused.sum() < 60
    assert refused.tolist() == [label is None for label in ours]

    (why,) = model.explain(digits.items[7:8])
    (part,) = why.winner.parts.values()
    score = model.decision_function(digits.items[7:8]).max()
    assert why.winner.bias + part.points.sum() + part.rest == pytest.approx(score, abs=1e-4)
    assert part.xy.shape == (len(part.points), 2)
    assert why.nearest[0] == setkern.Neighbour(7, digits.names[7], [labels[7]], pytest.approx(1))
    model.write_explanations(new.items[:2], tmp_path / "why.html", names=["<a>", "b"])
    assert "&lt;a&gt;" in (tmp_path / "why.html").read_text()

    with pytest.warns(setkern.SetkernWarning, match="no features"):
        assert model.predict_proba([np.zeros((28, 28), np.uint8)]).tolist() == [[0.1] * 10]
