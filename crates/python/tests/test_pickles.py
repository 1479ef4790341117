"""What setkern 0.1.0 pickled still loads, and gives that release's answers.

Run with that release and NumPy 1.24 installed, this file wrote fixtures/pickles-0.1.0.zip. Never
write it again: add a file for a new release instead.
"""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import setkern

RELEASED = Path(__file__).parent / "fixtures/pickles-0.1.0.zip"
LABELS = np.array([10, 2, 1] * 3)
DENSE = {"features": "dense-sift", "max_points": 4}
# Each estimator, and the kind of item that it is fitted to.
CASES = {
    "cdk": (lambda: setkern.Cdk(), "sets"),
    "cdk on graphs": (lambda: setkern.Cdk(), "graphs"),
    "cdk on items": (lambda: setkern.Cdk(), "items"),
    "cdk on pictures": (lambda: setkern.Cdk(**DENSE), "pictures"),
    "cdk-paper": (lambda: setkern.CdkPaper(), "sets"),
    "sum": (lambda: setkern.Sum(beta=0.3), "sets"),
    "match": (lambda: setkern.Match(), "sets"),
    "pyramid": (lambda: setkern.Pyramid(), "sets"),
    "nested": (lambda: setkern.Nested(codebook=4), "sets"),
    "nested on pictures": (lambda: setkern.Nested(features="colour", depth=1), "pictures"),
    "combination": (lambda: setkern.Combination([setkern.Cdk(), setkern.Sum()]), "sets"),
    "embedding": (lambda: setkern.Embedding(setkern.Sum(), landmarks=8), "sets"),
    "classifier": (lambda: setkern.Classifier(setkern.Cdk(), cost=3), "sets"),
    "pipeline": (
        lambda: make_pipeline(setkern.Extractor(**DENSE), setkern.Sum(), setkern.Svm()),
        "pictures",
    ),
}


def made(kind):
    rng = np.random.default_rng(0)
    if kind == "pictures":
        return list(rng.integers(0, 256, (len(LABELS), 12, 12, 3), np.uint8))
    if kind == "graphs":
        return [setkern.Graph([rng.random((4, 4)) < 0.5], rng.random((4, 3))) for _ in LABELS]
    sets = [setkern.Constellation(rng.random((6, 2)), rng.random((6, 4))) for _ in LABELS]
    return setkern.Items(sets) if kind == "items" else sets


def answers(estimator, items):
    return (getattr(estimator, "decision_function", None) or estimator.transform)(items[:4])


def released(name):
    with zipfile.ZipFile(RELEASED) as archive:
        return pickle.loads(archive.read(name))


@pytest.mark.parametrize("name", CASES)
def test_a_released_pickle_answers_as_it_did(name):
    estimator, items, expected = released(name)
    for one in (estimator, pickle.loads(pickle.dumps(estimator))):
        assert_allclose(answers(one, items), expected, rtol=1e-4, atol=1e-5)
    if hasattr(estimator, "predict"):
        assert_array_equal(estimator.predict(items[:4]), estimator.classes_[expected.argmax(1)])
    assert repr(estimator) == repr(CASES[name][0]())
    assert answers(clone(estimator).fit(items, LABELS), items).shape == expected.shape


def test_a_released_kernel_knows_what_it_was_fitted_to():
    for name, others in [("cdk", "graphs"), ("cdk on graphs", "sets")]:
        with pytest.raises(ValueError, match="only with graphs"):
            released(name)[0].transform(made(others))


if __name__ == "__main__":
    with zipfile.ZipFile(RELEASED, "x", zipfile.ZIP_DEFLATED) as archive:
        for name, (make, kind) in CASES.items():
            items = made(kind)
            estimator = make().fit(items, LABELS)
            archive.writestr(name, pickle.dumps((estimator, items, answers(estimator, items))))
