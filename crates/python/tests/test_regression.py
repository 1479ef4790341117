import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import setkern
from setkern import Cdk, Classifier, Embedding, Regressor, Ridge, Soap, Wl


@parametrize_with_checks([Ridge(), Ridge(kernel="linear")])
def test_the_ridge_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_given_lambda_is_scikit_learns_alpha():
    rng = np.random.default_rng(0)
    train, new = rng.normal(size=(2, 40, 3))
    y = 100 + train @ [1, 2, 3] + rng.normal(size=40)
    expected = linear_model.Ridge(alpha=5).fit(train, y).predict(new)
    assert_allclose(Ridge(lam=5).fit(train @ train.T, y).predict(new @ train.T), expected)
    assert_allclose(Ridge(kernel="linear", lam=5).fit(train, y).predict(new), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="lambda must be"):
        Ridge(kernel="linear", lam=-1).fit(train, y)


def test_energies_are_learned_in_one_step_or_two(molecules, energies):
    whole = cross_val_score(Regressor(), molecules, energies, cv=3, error_score="raise")
    staged = cross_val_score(make_pipeline(Soap(), Ridge()), molecules, energies, cv=3)
    assert whole.min() > 0.95
    assert_allclose(staged, whole, rtol=1e-6)


def test_models_go_both_ways(binary, table, molecules, energies, xyz_file, tmp_path):
    data = setkern.load_dataset(xyz_file, regress=True, target="energy")
    assert_array_equal(data.labels, energies)
    binary("train", xyz_file, output=tmp_path / "theirs", regress=True, target="energy")
    Regressor().fit(molecules, energies).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    model = Regressor.load(tmp_path / "theirs")
    assert type(model.kernel) is Soap
    printed = table(binary("predict", tmp_path / "ours", xyz_file))
    assert_array_equal(model.predict(molecules), printed["value"].astype(float))


def test_a_sample_is_the_commands(binary, xyz_file, tmp_path):
    reading = {"regress": True, "target": "energy", "limit": 20, "seed": 4}
    binary("train", xyz_file, output=tmp_path / "theirs", **reading)
    data = setkern.load_dataset(xyz_file, **reading)
    Regressor(Soap(seed=4)).fit(data.items, data.labels).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


@pytest.mark.parametrize(
    ("kernel", "kind"),
    [
        (None, "sets"),
        (Cdk(rank=16, whiten=True), "sets"),
        (Embedding(landmarks=32), "sets"),
        (Cdk(attribute_weight=0), "networks"),
        (Wl(), "networks"),
    ],
    ids=repr,
)
def test_a_regressor_is_cloned_pickled_saved_and_loaded(kernel, kind, request, tmp_path):
    items = request.getfixturevalue(kind)
    # The second of every three is a star, or has an order of its own.
    y = np.array([1.5, 7, 1.5] * 8)
    model = clone(Regressor(kernel)).fit(items[:18], y[:18])
    assert model.score(items[18:], y[18:]) > 0.5
    model.save(tmp_path / "model")
    loaded = Regressor.load(tmp_path / "model")
    retrained = clone(loaded).fit(items[:18], y[:18])
    for twin in (loaded, retrained, pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict(items), model.predict(items))
        assert twin.lambda_ == model.lambda_


def test_bad_targets_and_models_are_named(sets, labels, xyz_file, tmp_path):
    y = np.arange(24.0)
    with pytest.raises(NotFittedError):
        Regressor().predict(sets)
    with pytest.raises(ValueError, match=r"y must have shape \(24,\)"):
        Regressor().fit(sets, y[1:])
    with pytest.raises(ValueError, match="item 3"):
        Regressor().fit(sets, np.where(y == 3, np.nan, y))
    with pytest.raises(TypeError, match="real numbers"):
        Regressor().fit(sets, labels)
    with pytest.raises(ValueError, match="Regressor"):
        Classifier().fit(sets, y / 7)
    with pytest.raises(ValueError, match=r"energy.*dipole"):
        setkern.load_dataset(xyz_file, regress=True)
    Regressor().fit(sets, y).save(tmp_path / "numbers")
    Classifier().fit(sets, labels).save(tmp_path / "classes")
    with pytest.raises(ValueError, match="holds a regressor"):
        Classifier.load(tmp_path / "numbers")
    with pytest.raises(ValueError, match="classif"):
        Regressor.load(tmp_path / "classes")
