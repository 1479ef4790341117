"""scikit-learn's own checks, on the estimators that take items.

It skips nearly all of them for an estimator that takes no table of numbers, so they are named here,
and each row of its tables becomes a constellation. Left out are those about the table itself: its
type, its width, NaN and sparse input.
"""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils import estimator_checks

import setkern
from setkern import Cdk, Classifier, Combination, Embedding, Gallery, Kernel, Regressor, Sum

SMALL = Sum(descriptor_norm="none", beta=2.0)
UNFITTED = [
    *(
        kind()
        for kind in map(vars(setkern).get, setkern.__all__)
        if hasattr(kind, "get_params") and kind not in (Combination, setkern.SetKernel)
    ),
    Combination((Cdk(), Sum())),
]
FITTED = [
    Cdk(),
    setkern.CdkPaper(base="gaussian"),
    Kernel("match"),
    Embedding(SMALL, landmarks=8),
    Classifier(SMALL),
    Regressor(SMALL),
]


def run(check, estimator):
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, clone(estimator))


@pytest.fixture
def rows_as_sets(monkeypatch):
    listed = setkern._items._listed

    def convert(items):
        if isinstance(items, setkern.Items) or np.asarray(items).dtype == object:
            return listed(items)
        return [setkern.Constellation([[0, 0]], [row]) for row in np.asarray(items)]

    monkeypatch.setattr(setkern._items, "_listed", convert)


@pytest.mark.parametrize("estimator", UNFITTED, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "estimator_cloneable",
        "estimator_repr",
        "estimator_tags_renamed",
        "valid_tag_types",
        "mixin_order",
        "no_attributes_set_in_init",
        "do_not_raise_errors_in_init_or_set_params",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
    ],
)
def test_parameters_follow_the_conventions(check, estimator):
    run(check, estimator)


@pytest.mark.usefixtures("rows_as_sets")
@pytest.mark.filterwarnings("ignore::setkern.SetkernWarning")
@pytest.mark.parametrize("estimator", [*FITTED, Gallery(SMALL)], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "dont_overwrite_parameters",
        "estimators_unfitted",
        "fit_check_is_fitted",
        "fit_score_takes_y",
        "fit_idempotent",
        "dict_unchanged",
        "estimators_pickle",
        "pipeline_consistency",
        "methods_subset_invariance",
        "methods_sample_order_invariance",
        "readonly_memmap_input",
    ],
)
def test_fitting_follows_the_conventions(check, estimator):
    run(check, estimator)


@pytest.mark.usefixtures("rows_as_sets")
@pytest.mark.filterwarnings("ignore::setkern.SetkernWarning")
@pytest.mark.parametrize(
    ("check", "estimator"),
    [
        ("classifiers_classes", Classifier(SMALL)),
        ("classifiers_one_label", Classifier(SMALL)),
        ("classifiers_regression_target", Classifier(SMALL)),
        ("supervised_y_2d", Classifier(SMALL)),
        ("supervised_y_no_nan", Classifier(SMALL)),
        ("supervised_y_2d", Regressor(SMALL)),
        ("regressors_int", Regressor(SMALL)),
        ("regressors_no_decision_function", Regressor(SMALL)),
    ],
    ids=repr,
)
def test_targets_follow_the_conventions(check, estimator):
    run(check, estimator)
