import json
import pickle
import shutil

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import setkern

# SIFT finds nothing on some digits.
pytestmark = pytest.mark.filterwarnings("ignore:no keypoints")


@pytest.fixture
def tiny(root):
    return root / "crates/network/tests/fixtures/tiny"


def test_auto_gives_the_commands_model_and_matrix(digits, digits_file, binary, tiny, tmp_path):
    kernel = setkern.Auto(network=tiny, max_points=16)
    flags = {"auto": True, "network": tiny, "max_points": 16, "limit": 40}
    ours = setkern.Classifier(kernel).fit(digits.items, digits.labels)
    binary("train", digits_file, output=tmp_path / "model", **flags)
    shutil.copytree(tiny, tmp_path / "moved")
    theirs = setkern.Classifier.load(tmp_path / "model", network=tmp_path / "moved")
    assert ours.weights_ == theirs.weights_
    assert sum(ours.weights_.values()) == pytest.approx(1)
    scores = ours.decision_function(digits.items)
    assert scores.tolist() == theirs.decision_function(digits.items).tolist()
    again = clone(theirs).fit(digits.items, digits.labels)
    np.testing.assert_allclose(again.decision_function(digits.items), scores, atol=1e-6)

    binary("gram", digits_file, output=tmp_path / "gram.npy", **flags)
    assert kernel.fit_transform(digits.items).tolist() == np.load(tmp_path / "gram.npy").tolist()
    (row,) = json.loads(binary("eval", digits_file, json=True, folds=2, **flags))["results"]
    assert list(row["weights"]) == list(ours.weights_)


def test_vectors_are_a_part_whose_weight_follows_their_worth(digits):
    noise = np.random.default_rng(0).normal(size=(40, 10))
    telling = np.eye(10)[digits.labels.astype(int)] + 0.1 * noise
    model = setkern.Classifier(setkern.Auto(max_points=16))
    for vectors, least, most in [(noise, 0, 0.02), (telling, 0.7, 1)]:
        items = setkern.Items(digits.items, vectors=vectors)
        assert least <= model.fit(items, digits.labels).weights_["sum(vectors)"] <= most
    copy = pickle.loads(pickle.dumps(items))
    assert model.decision_function(copy).tolist() == model.decision_function(items).tolist()
    assert cross_val_score(model, items, digits.labels, cv=2).min() == 1

    with pytest.raises(ValueError, match="these items have none"):
        model.predict(digits.items)
    with pytest.raises(ValueError, match="expected 10 values"):
        model.predict(setkern.Items(digits.items, vectors=noise[:, :4]))
    with pytest.raises(ValueError, match=r"shape \(40, dim\)"):
        setkern.Items(digits.items, vectors=noise[:5])


def test_graphs_with_classes_or_numbers():
    graphs = [nx.gnm_random_graph(15, 26, seed=seed) for seed in range(60)]
    graphs += [nx.barabasi_albert_graph(15, 2, seed=seed) for seed in range(60)]
    kinds = [0] * 60 + [1] * 60
    assert cross_val_score(setkern.Classifier(setkern.Auto()), graphs, kinds, cv=3).mean() > 0.75

    hubs = np.array([max(degree for _, degree in graph.degree) for graph in graphs], float)
    items = setkern.Items(graphs, vectors=np.column_stack([hubs, np.full(120, 8)]))
    regressor = setkern.Regressor(setkern.Auto()).fit(items[::2], hubs[::2])
    assert regressor.weights_["sum(vectors)"] > 0.7
    assert regressor.score(items[1::2], hubs[1::2]) > 0.9
