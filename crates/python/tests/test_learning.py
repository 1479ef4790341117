import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from setkern import Cdk, Classifier, Embedding, Svm, eer, eer_scorer, eer_threshold

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
X = RNG.normal(size=(60, 3)) + 2 * np.eye(3)[Y]
GRAM = X @ X.T


@parametrize_with_checks([Svm(), Svm(kernel="linear")])
def test_the_svm_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("balanced", "weight"), [(False, None), (True, "balanced")])
def test_both_svms_agree_with_libsvm(balanced, weight):
    theirs = SVC(kernel="precomputed", C=2, class_weight=weight, tol=1e-6).fit(GRAM, Y == 0)
    for kernel, values, gap in (("precomputed", GRAM, 0.01), ("linear", X, 0.1)):
        ours = Svm(kernel=kernel, cost=2, balanced=balanced).fit(values, Y == 0)
        assert_allclose(ours.decision_function(values), theirs.decision_function(GRAM), atol=gap)


def test_several_labels_are_separate_problems():
    tags = np.column_stack([Y == 0, Y < 2]).astype(int)
    svm = Svm().fit(GRAM, tags)
    alone = [Svm().fit(GRAM, column).decision_function(GRAM) for column in tags.T]
    assert_allclose(svm.decision_function(GRAM), np.transpose(alone), atol=0.02)
    assert_array_equal(svm.predict(GRAM), svm.decision_function(GRAM) > 0)


@pytest.mark.parametrize(
    ("svm", "values", "y", "message"),
    [
        (Svm(), X, Y, "must be square"),
        (Svm(), np.triu(GRAM), Y, "not symmetric"),
        (Svm(), np.where(GRAM[4, 4] == GRAM, np.nan, GRAM), Y, r"\(4, 4\)"),
        (Svm(), GRAM, Y * 0, "one class"),
        (Svm(), GRAM, Y[1:], "inconsistent numbers"),
        (Svm(cost=0), GRAM, Y, "cost must be positive"),
        (Svm(kernel="rbf"), GRAM, Y, "'precomputed' or 'linear'"),
    ],
)
def test_bad_training_input_is_named(svm, values, y, message):
    with pytest.raises(ValueError, match=message):
        svm.fit(values, y)


@pytest.mark.parametrize(
    ("positives", "negatives", "expected"),
    [
        ([1, 1], [1, 1], 1 / 2),
        ([3], [0, 1, 2, 4], 1 / 4),
        ([2, 3, 5], [1, 4], 1 / 2),
        ([2, 2, 3], [1, 2], 2 / 7),
        ([1, 2], [3, 4], 1),
    ],
)
def test_eer_of_worked_cases(positives, negatives, expected):
    truth = [1] * len(positives) + [-1] * len(negatives)
    assert eer(truth, positives + negatives) == pytest.approx(expected)


def test_eer_of_several_classes_is_their_mean():
    each = [eer(column == Y, X[:, column]) for column in range(3)]
    assert eer(Y, X) == pytest.approx(np.mean(each))
    assert eer(np.eye(3)[Y], X) == eer(Y, X)
    assert eer(Y, X[:, ::-1], classes=[2, 1, 0]) == pytest.approx(eer(Y, X))
    assert eer(Y, np.column_stack([X, Y]), classes=range(4)) == eer(Y, X)
    assert eer_threshold(["no", "yes"], [1, 3]) == 2


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        ([0, 1], [0, np.nan], "NaN"),
        ([1, 1], [0, 1], "there are 1"),
        ([0, 1], [0, 1, 2], r"shape \(2,\)"),
        (Y, X[:, :2], r"shape \(60, 3\)"),
        ([0.5, 1.5], [0, 1], "must hold classes"),
    ],
)
def test_bad_scores_are_named(truth, scores, message):
    with pytest.raises(ValueError, match=message):
        eer(truth, scores)


@pytest.mark.parametrize("estimator", [Svm(kernel="linear"), LogisticRegression(), GaussianNB()])
@pytest.mark.parametrize("y", [Y, Y == 1])
def test_the_scorer_is_minus_the_eer(estimator, y):
    scores = cross_val_score(estimator, X, y, cv=2, scoring=eer_scorer, error_score="raise")
    assert -0.3 < scores.mean() < 0


@pytest.mark.parametrize(
    "kernel",
    [Cdk(alpha=0.6), Cdk(rank=16), Cdk(whiten=True), Embedding(Cdk(alpha=0.6), landmarks=32)],
)
def test_a_classifier_is_cloned_pickled_saved_and_loaded(kernel, sets, labels, tmp_path):
    model = clone(Classifier(kernel, cost=3)).fit(sets[:18], labels[:18])
    assert model.classes_.tolist() == ["s1", "s10", "s2"]
    assert_array_equal(model.predict(sets[18:]), labels[18:])
    chances = model.predict_proba(sets[18:])
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(model.classes_[chances.argmax(axis=1)], labels[18:])
    model.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    retrained = clone(loaded).fit(sets[:18], labels[:18])
    for twin in (loaded, retrained, pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.decision_function(sets), model.decision_function(sets))


def test_a_classifier_keeps_the_type_of_its_labels(sets):
    y = np.array([7, 42, 1] * 8)
    assert Classifier().fit(sets, y).predict(sets).tolist() == y.tolist()


def test_bad_models_are_refused(sets, labels, tmp_path):
    with pytest.raises(ValueError, match="cannot read"):
        Classifier.load(tmp_path / "model")
    (tmp_path / "model").write_text("name,label")
    with pytest.raises(ValueError, match="not a setkern model"):
        Classifier.load(tmp_path / "model")
    with pytest.raises(ValueError, match="23 labels for 24 items"):
        Classifier().fit(sets, labels[1:])


def test_a_classifier_takes_graphs_of_matrices(graphs, labels):
    model = Classifier(Cdk(beta=0.05)).fit(graphs, labels[:9])
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(graphs), labels[:9])
