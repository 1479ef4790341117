import contextlib
import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import setkern
from setkern import Cdk, CdkPaper, Combination, Embedding, Kernel, Match, Nested, Pyramid, Sum, Svm

KERNELS = [
    Cdk(),
    CdkPaper(iterations=2),
    Sum(codebook=8),
    Cdk(rank=8),
    Cdk(whiten=True),
    Sum(rank=4, whiten=True),
    Cdk(context_norm="mean", levels="all"),
    Match(),
    Pyramid(depth=2, branching=3),
    Nested(codebook=8, lam=2),
    Combination([Cdk(), Sum()], weights=[1, 2], combine="product"),
]


@pytest.mark.parametrize("template", [*KERNELS, Kernel("nested", codebook=8, lam=2)], ids=repr)
def test_the_transformer_contract(template, sets):
    kernel = clone(template)
    assert repr(kernel) == repr(template)
    with pytest.raises(NotFittedError):
        kernel.transform(sets)
    gram = kernel.fit_transform(sets[:18])
    assert_array_equal(gram, gram.T)
    assert_allclose(kernel.transform(sets[:18]), gram, rtol=1e-5)
    new = kernel.transform(sets[18:])
    assert new.shape == (6, 18)
    assert_array_equal(kernel.transform(sets[20:21]), new[2:3])
    assert_array_equal(clone(kernel).fit(iter(sets[:18])).transform(sets[18:]), new)
    assert_array_equal(pickle.loads(pickle.dumps(kernel)).transform(sets[18:]), new)
    assert_array_equal(kernel.transform(sets[18:]), new)


def test_a_grid_search_finds_that_context_matters(sets, labels):
    pipeline = make_pipeline(Cdk(beta=0.2), SVC(kernel="precomputed"))
    search = GridSearchCV(pipeline, {"cdk__alpha": [0, 0.6]}, cv=4, n_jobs=2, error_score="raise")
    without, with_context = search.fit(sets, labels).cv_results_["mean_test_score"]
    assert without < 0.7
    assert with_context == 1
    assert_array_equal(search.predict(sets), labels)


def test_a_data_set_is_split_and_extracted_inside_a_pipeline(digits):
    def scores(items, *steps):
        return cross_val_score(make_pipeline(*steps, Svm()), items, digits.labels, cv=2)

    direct = scores(digits.items, Cdk(features="dense-sift"))
    staged = scores(list(digits.items), setkern.Extractor(features="dense-sift"), Cdk())
    assert_array_equal(direct, staged)
    assert direct.mean() > 0.3


def test_a_pickle_holds_features_and_no_pictures():
    ramp = np.linspace(0, 255, 600 * 600 * 3).reshape(600, 600, 3).astype(np.uint8)
    pictures = [ramp, ramp // 2]
    for kernel in (Sum(features="colour"), Nested(features="colour")):
        pickled = pickle.dumps(kernel.fit(pictures))
        assert len(pickled) < ramp.nbytes / 10
        assert_array_equal(pickle.loads(pickled).transform(pictures), kernel.transform(pictures))


def test_an_embedding_approximates_its_kernel(sets, labels):
    kernel = Cdk(beta=0.2, alpha=0.6, base="linear", iterations=1)
    embedding = Embedding(kernel, landmarks=144)  # One for each point, which is nearly exact.
    vectors = embedding.fit_transform(sets)
    assert (vectors.shape, vectors.dtype) == ((24, 144), np.float32)
    assert_allclose(vectors @ vectors.T, kernel.fit_transform(sets), atol=1e-3)
    assert_array_equal(pickle.loads(pickle.dumps(embedding)).transform(sets), vectors)
    pipeline = make_pipeline(embedding, Svm(kernel="linear"))
    search = GridSearchCV(pipeline, {"embedding__kernel__alpha": [0, 0.6]}, cv=4).fit(sets, labels)
    assert (search.best_index_, search.best_score_) == (1, 1)


def test_graphs_are_embedded_too(graphs, networks):
    for kernel, items in ((Cdk(), graphs), (Sum(), networks)):
        vectors = Embedding(kernel).fit_transform(items)
        assert_allclose(vectors @ vectors.T, kernel.fit_transform(items), atol=0.01)


@pytest.mark.parametrize("kind", [Cdk, Sum])
def test_more_directions_come_closer_to_the_exact_kernel(kind, digits):
    def gram(rank):
        return kind(features="dense-sift", beta=0.5, rank=rank).fit_transform(digits.items)

    few, many = (np.median(np.abs(gram(rank) / gram(None) - 1)) for rank in (4, 128))
    assert 0 < many < 0.01 < few
    assert setkern.definiteness(gram(4)).verdict != "indefinite"


def test_whitening_undoes_a_shift_of_the_descriptors(sets):
    shifted = [setkern.Constellation(made.xy, 3 * made.descriptors + 1) for made in sets]

    def gap(whiten):
        kernel = Sum(whiten=whiten, descriptor_norm="none", beta=2, gram_norm="none")
        return np.abs(kernel.fit_transform(shifted) / kernel.fit_transform(sets) - 1).max()

    assert gap(True) < 1e-3 < 0.1 < gap(False)


def test_any_registered_kernel_is_taken_by_its_name(sets, networks, molecules):
    (names,) = (words for name, _, words in setkern._setkern.option_help() if name == "kernel")
    taken = set()
    for name in names:
        for items in (sets, networks, molecules):
            with contextlib.suppress(ValueError):
                gram = Kernel(name).fit_transform(items[:9])
                taken.add((name, gram.shape))
    assert taken == {(name, (9, 9)) for name in names}


def test_a_classifier_takes_an_svm_option_of_its_kernel_unless_it_has_its_own(sets, labels):
    for own, expected in [(None, 3), (5, 5)]:
        model = setkern.Classifier(Kernel("sum", cost=3), cost=own).fit(sets, labels)
        assert model.options_["cost"] == expected


def test_a_kernel_without_a_class_is_searched_saved_and_loaded(sets, labels, tmp_path, monkeypatch):
    monkeypatch.delitem(setkern._kernels._CLASSES, "cdk")
    model = setkern.Classifier(Kernel("cdk", beta=0.2), cost=3)
    search = GridSearchCV(model, {"kernel__alpha": [0, 0.6]}, cv=4, error_score="raise")
    search.fit(sets, labels).best_estimator_.save(tmp_path / "model")
    loaded = setkern.Classifier.load(tmp_path / "model")
    assert (type(loaded.kernel), loaded.kernel.get_params()["alpha"]) == (Kernel, 0.6)
    assert clone(loaded).fit(sets, labels).options_ == loaded.options_
    assert_array_equal(loaded.decision_function(sets), search.decision_function(sets))


def test_graphs_follow_the_definition(graphs):
    def context(g, h):
        pairs = zip(g.adjacency, h.adjacency, strict=True)
        base = g.descriptors.astype(float) @ h.descriptors.T
        return sum(p @ base @ q.T + p.T @ base @ q for p, q in pairs)

    a, b = graphs[-2:]
    unit = context(a, b) / np.sqrt(np.outer(context(a, a).diagonal(), context(b, b).diagonal()))
    distance = ((a.descriptors[:, None].astype(float) - b.descriptors) ** 2).sum(axis=2)
    expected = np.exp(-distance / 0.5 - 2 * (1 - unit))
    kernel = Cdk(beta=0.5, alpha=1, base="linear", iterations=1, distance="squared")
    kernel.set_params(descriptor_norm="none", gram_norm="none")
    assert_allclose(setkern.point_block(a, b, kernel), expected, rtol=1e-6)
    assert_allclose(kernel.fit_transform(graphs)[-2, -1], expected.sum(), rtol=1e-4)
    restored = pickle.loads(pickle.dumps(kernel))
    assert_array_equal(restored.transform(graphs[:2]), kernel.transform(graphs[:2]))


def test_every_option_is_a_documented_parameter():
    estimators = [*map(type, KERNELS), Embedding, setkern.Classifier, setkern.Extractor, Svm]
    estimators += [setkern.Wl, setkern.WlOa, setkern.Soap, setkern.Regressor]
    taken = set()
    for estimator in estimators:
        for name in inspect.signature(estimator).parameters:
            assert name in [line.split(" :")[0] for line in inspect.getdoc(estimator).splitlines()]
            taken.add({"lam": "lambda", "weights": "weight"}.get(name, name))
    taken -= {"kernels", "named", "thumbnails"}
    assert taken == {name for name, *_ in setkern._setkern.option_help()}


def test_numpy_scalars_are_parameters_too(sets):
    kernel = Cdk(beta=np.float64(0.1 + 0.2), sectors=np.int64(4)).fit(sets)
    assert (kernel.options_["beta"], kernel.options_["sectors"]) == (0.1 + 0.2, 4)
    assert isinstance(kernel.options_["alpha"], float)


@pytest.mark.parametrize(
    ("estimator", "error", "message"),
    [
        (Cdk(beta=-1), ValueError, "beta must be from"),
        (Cdk(beta=np.nan), ValueError, "beta must be a finite number"),
        (Cdk(beta=[1, 2]), ValueError, "beta must be a finite number"),
        (Cdk(sectors=2.5), ValueError, "sectors must be a whole number"),
        (Cdk(sectors=10**12), ValueError, "sectors"),
        (Sum(base="gausian"), ValueError, "did you mean 'gaussian'"),
        (Cdk(radius=1, radius_px=9), ValueError, "not both"),
        (Nested(features="colour"), ValueError, "needs pictures"),
        (Cdk(rank=8, iterations=2), ValueError, "rank"),
        (Sum(base="hi", whiten=True), ValueError, "whitened descriptors have negative"),
        (Cdk(whiten="yes"), ValueError, "whiten must be true or false"),
        (Kernel("sums"), ValueError, "did you mean 'sum'"),
        (Kernel(betta=1), ValueError, "did you mean 'beta'"),
        (setkern.Wl(), ValueError, "graphs"),
        (setkern.Soap(), ValueError, "molecules"),
        (Embedding(Match()), ValueError, "landmarks approximate only"),
        (Embedding(landmarks=0), ValueError, "at least one landmark"),
        (Embedding("cdk"), TypeError, "expected a kernel"),
        (Combination([Cdk()], weights=[1, 2]), ValueError, "1 kernels and 2 weights"),
        (Combination([]), ValueError, "at least one kernel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_parameters_are_named(estimator, error, message, sets):
    with pytest.raises(error, match=message):
        estimator.fit(sets)


def test_items_that_do_not_go_together_are_named(sets, graphs, digits):
    negative = setkern.Constellation([[0, 0]], [[-1] * 6])
    with pytest.raises(ValueError, match=r"item 24: .*negative"):
        Sum(base="hi").fit_transform([*sets, negative])
    kernel = Cdk().fit(sets)
    with pytest.raises(ValueError, match="values in a descriptor"):
        kernel.transform([setkern.Constellation([[0, 0]], [[1, 2]])])
    with pytest.raises(ValueError, match="it is a picture"):
        kernel.transform(digits.items)
    with pytest.raises(ValueError, match="only with graphs"):
        kernel.transform(graphs)
    with pytest.raises(ValueError, match="cells"):
        Cdk().fit_transform([graphs[0], setkern.Graph(np.eye(2), np.ones((2, 3)))])
    with pytest.raises(ValueError, match="does not take this kind of item"):
        Nested().fit(graphs)


def test_a_damaged_pickle_is_refused(sets):
    pickled = pickle.dumps(Cdk(beta=0.125).fit(sets))
    with pytest.raises(ValueError, match="checksum"):
        pickle.loads(pickled.replace(b"0.125", b"0.126"))
