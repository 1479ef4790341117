"""The equal error rate."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _setkern
from ._arguments import reals
from ._targets import Targets


def eer(y_true: ArrayLike, y_score: ArrayLike, *, classes: ArrayLike | None = None) -> float:
    """Return the equal error rate, from 0 to 1. Tied scores are grouped and the ROC interpolated.

    Parameters
    ----------
    y_true
        A label for each item, or a 0/1 matrix of several labels.
    y_score
        For two classes, a score for each item that is higher for the second. Or a column for each
        class: the result is then the mean over classes, each against the rest, leaving out those
        that `y_true` gives to no item or to all.
    classes
        The classes in order. The default is the sorted labels of `y_true`.
    """
    if np.ndim(y_score) == 1:
        return _two_sided(y_true, y_score, classes)[0]
    targets = Targets.of(y_true, classes)
    shape = len(targets.per_item), len(targets.classes)
    return _setkern.mean_eer(reals("y_score", y_score, np.float64, *shape), targets)


def eer_threshold(
    y_true: ArrayLike, y_score: ArrayLike, *, classes: ArrayLike | None = None
) -> float:
    """Return the score at which two classes' error rates are equal. See `eer`."""
    return _two_sided(y_true, y_score, classes)[1]


def eer_scorer(estimator: Any, X: Any, y: ArrayLike) -> float:
    """Return minus a classifier's EER, so that greater is better: pass it as ``scoring``.

    It reads ``decision_function``, or else ``predict_proba``. With more than two classes
    scikit-learn's ``SVC`` gives little more than votes; `Svm` gives one-versus-all scores.
    """
    method = getattr(estimator, "decision_function", None) or estimator.predict_proba
    return -eer(y, method(X), classes=estimator.classes_)


def _two_sided(
    y_true: ArrayLike, y_score: ArrayLike, classes: ArrayLike | None
) -> tuple[float, float]:
    targets = Targets.of(y_true, classes)
    if targets.multi_label or len(targets.classes) != 2:
        raise ValueError(
            f"one score an item tells two classes apart, but there are {len(targets.classes)}"
            + " that may overlap" * targets.multi_label
        )
    is_second = np.array([own == [1] for own in targets.per_item], dtype=np.bool_)
    return _setkern.eer(reals("y_score", y_score, np.float64, len(is_second)), is_second)
