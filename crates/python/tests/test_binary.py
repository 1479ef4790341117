"""Python and the setkern command give the same numbers and read each other's files."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import setkern
from setkern import Cdk, CdkPaper, Classifier, Combination, Embedding, Match, Nested, Pyramid, Sum


@pytest.mark.parametrize(
    ("name", "kernel", "options"),
    [
        ("cdk", Cdk, {}),
        ("cdk", Cdk, {"features": "shape-context", "max_points": 30, "iterations": 2}),
        ("cdk", Cdk, {"features": "dense-sift", "rank": 16}),
        ("cdk", Cdk, {"features": "dense-sift", "context_norm": "mean", "levels": "all"}),
        ("sum", Sum, {"features": "dense-sift", "rank": 16, "whiten": True}),
        ("pyramid", Pyramid, {"features": "dense-sift", "depth": 2, "whiten": True}),
        ("cdk-paper", CdkPaper, {"features": "dense-sift", "gram_norm": "none"}),
        ("sum", Sum, {"features": "self-similarity", "base": "chi2"}),
        ("match", Match, {"features": "dense-sift", "codebook": 32, "seed": 3}),
        ("pyramid", Pyramid, {"features": "dense-sift", "depth": 2}),
        ("nested", Nested, {"features": "colour", "psi": "tv"}),
    ],
)
@pytest.mark.filterwarnings("ignore:no keypoints")
def test_gram_matrices_are_equal(name, kernel, options, binary, digits_file, tmp_path):
    digits = setkern.load_dataset(digits_file, limit=40, seed=options.get("seed", 0))
    binary("gram", digits_file, limit=40, output=tmp_path / "g.npy", kernel=name, **options)
    assert_array_equal(kernel(**options).fit_transform(digits.items), np.load(tmp_path / "g.npy"))


def test_transform_is_gram_against(binary, sets, tmp_path):
    train, new, output = tmp_path / "train.npz", tmp_path / "new.npz", tmp_path / "g.npy"
    setkern.save_keypoints(train, sets[:18])
    setkern.save_keypoints(new, sets[18:])
    binary("gram", new, against=train, output=output, kernel="cdk-paper")
    assert_array_equal(CdkPaper().fit(sets[:18]).transform(sets[18:]), np.load(output))


def test_extracted_sets_are_equal(binary, digits, digits_file, tmp_path):
    binary("extract", digits_file, limit=40, output=tmp_path / "a.npz", features="shape-context")
    ours = setkern.Extractor(features="shape-context").transform(digits.items)
    setkern.save_keypoints(
        tmp_path / "b.npz", ours, digits.labels, names=digits.names, features="shape-context"
    )
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


@pytest.mark.parametrize(
    ("kernel", "config"),
    [
        (CdkPaper(beta=0.3), 'kernel = "cdk-paper"\nbeta = 0.3'),
        (Cdk(rank=8), "rank = 8"),
        (Cdk(whiten=True), "whiten = true"),
        (Sum(rank=4, whiten=True), 'kernel = "sum"\nrank = 4\nwhiten = true'),
        (Embedding(Cdk(), landmarks=32), "landmarks = 32"),
        (
            Combination([Cdk(), Sum()], weights=[1, 0.5]),
            '[[parts]]\nkernel = "cdk"\n[[parts]]\nkernel = "sum"\nweight = 0.5',
        ),
    ],
)
def test_models_go_both_ways(kernel, config, binary, table, sets, labels, tmp_path):
    data, theirs, ours = tmp_path / "data.npz", tmp_path / "theirs", tmp_path / "ours"
    setkern.save_keypoints(data, sets, labels)
    (tmp_path / "config.toml").write_text(config)
    binary("train", data, output=theirs, config=tmp_path / "config.toml")
    Classifier(kernel).fit(sets, labels).save(ours)
    assert ours.read_bytes() == theirs.read_bytes()

    model, printed = Classifier.load(theirs), table(binary("predict", ours, data))
    assert type(model.kernel) is type(kernel)
    assert_array_equal(model.predict(sets), printed["label"])
    scores = np.transpose([printed[name] for name in model.classes_]).astype(float)
    assert_array_equal(model.decision_function(sets), scores)


def test_several_labels_keep_their_names(binary, table, sets, labels, tmp_path):
    tags = np.column_stack([labels != "s1", labels != "s2"]).astype(int)
    setkern.save_keypoints(tmp_path / "data.npz", sets, tags, classes=["sea", "hill"])
    data = setkern.load_dataset(tmp_path / "data.npz")
    assert_array_equal(data.labels[:, data.classes.index("sea")], tags[:, 0])
    model = Classifier(Cdk(alpha=0.6)).fit(data.items, data.labels, data.classes)
    model.save(tmp_path / "model")
    assert_array_equal(Classifier.load(tmp_path / "model").predict(sets), data.labels)
    printed = table(binary("predict", tmp_path / "model", tmp_path / "data.npz"))
    assert printed["label"][[0, 2]].tolist() == ["sea", "hill"]


@pytest.mark.parametrize("assignment", ["best", "one-to-one"])
def test_links_are_equal(assignment, binary, table, sets, tmp_path):
    part = setkern.Constellation(sets[3].xy[:1:-1], sets[3].descriptors[:1:-1])
    setkern.save_keypoints(tmp_path / "a.npz", [sets[0]])
    setkern.save_keypoints(tmp_path / "b.npz", [part])
    printed = table(binary("match", tmp_path / "a.npz", tmp_path / "b.npz", assignment=assignment))
    links = setkern.match_points(sets[0], part, one_to_one=assignment != "best")
    assert links.b[-4:].tolist() == [3, 2, 1, 0]
    assert_array_equal(links, np.array([printed[k] for k in links._fields], dtype=float))


@pytest.mark.parametrize(
    ("corner", "verdict"),
    [(0.5, "positive-definite"), (1, "positive-semidefinite"), (2, "indefinite")],
)
def test_definiteness_is_check(corner, verdict, binary, tmp_path):
    gram = np.array([[1, corner], [corner, 1]])
    np.save(tmp_path / "g.npy", gram)
    printed = json.loads(binary("check", tmp_path / "g.npy", "--json"))
    found = setkern.definiteness(gram)
    assert found.verdict == printed["verdict"] == verdict
    assert found.min_eigenvalue == printed["min_eigenvalue"]
    assert_allclose(found.max_eigenvalue, 1 + corner)


def test_bad_matrices_and_blocks_are_named(sets):
    with pytest.raises(ValueError, match="not symmetric"):
        setkern.definiteness([[1, 0], [1, 1]])
    with pytest.raises(ValueError, match="must be square"):
        setkern.definiteness(np.ones((2, 3)))
    with pytest.raises(ValueError, match="tolerance must be"):
        setkern.definiteness(np.eye(2), tolerance=-1)
    with pytest.raises(ValueError, match="compare single points"):
        setkern.point_block(sets[0], sets[1], Pyramid())


def test_a_folder_with_a_bad_image(digits, tmp_path):
    for name in ("b/1.png", "a/2.png"):
        (tmp_path / name).parent.mkdir()
        Image.fromarray(digits.items[0]).save(tmp_path / name)
    (tmp_path / "a/3.png").write_bytes(b"\x89PNG")
    with pytest.raises(ValueError, match=r"3\.png"):
        setkern.load_dataset(tmp_path)
    with pytest.warns(setkern.SetkernWarning, match=r"skipped .*3\.png"):
        data = setkern.load_dataset(tmp_path, skip_bad=True)
    assert (data.names, data.labels.tolist()) == (["a/2.png", "b/1.png"], ["a", "b"])
    assert_array_equal(data.items[1], digits.items[0])


def test_keypoint_text_and_bad_arguments(tmp_path):
    (tmp_path / "a.sift").write_text("1 2 3 0.5 7 8\n")
    data = setkern.load_dataset(tmp_path, format="vlfeat")
    assert (data.labels, data.items[0].descriptors.tolist()) == (None, [[7, 8]])
    with pytest.raises(ValueError, match="not a keypoint format"):
        setkern.load_dataset(tmp_path, format="sift")
    with pytest.raises(ValueError, match="limit must be at least 1"):
        setkern.load_dataset(tmp_path, limit=-1)
    with pytest.raises(ValueError, match="cannot read"):
        setkern.load_dataset(tmp_path / "missing")
