"""The equal error rate, and the paired difference between two classifiers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _setkern
from ._arguments import Doubles, reals
from ._config import watch
from ._targets import Targets


class Interval(NamedTuple):
    """An estimate and the ends of its 95% confidence interval."""

    estimate: float
    low: float
    high: float


class Difference(NamedTuple):
    """One classifier's figures less another's, as fractions."""

    eer: Interval
    accuracy: Interval


def eer(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    lower_is_better: bool = False,
) -> float:
    """Return the equal error rate, from 0 to 1. Tied scores are grouped and the ROC interpolated.

    Parameters
    ----------
    y_true
        A label for each item, or a 0/1 matrix of several labels.
    y_score
        For two classes, a score for each item that is higher for the positive one. Or a column for
        each class: the result is then the mean over classes, each against the rest, leaving out
        those that `y_true` gives to no item or to all.
    classes
        The classes in order; of two, the second is the positive one. The default is the sorted
        labels of `y_true`, but names that say which is positive, such as ``genuine`` and
        ``impostor``, mean what they do to ``setkern eer``.
    lower_is_better
        Whether the scores are lower for the positives, as distances are.
    """
    if np.ndim(y_score) == 1:
        return _two_sided(y_true, y_score, classes, lower_is_better)[0]
    targets = Targets.of(y_true, classes)
    shape = len(targets.per_item), len(targets.classes)
    scores = reals("y_score", y_score, np.float64, *shape)
    return _setkern.mean_eer(-scores if lower_is_better else scores, targets)


def eer_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    lower_is_better: bool = False,
) -> float:
    """Return the score at which two classes' error rates are equal. See `eer`."""
    return _two_sided(y_true, y_score, classes, lower_is_better)[1]


def eer_scorer(estimator: Any, X: Any, y: ArrayLike) -> float:
    """Return minus a classifier's EER, so that greater is better: pass it as ``scoring``.

    It reads ``decision_function``, or else ``predict_proba``. With more than two classes
    scikit-learn's ``SVC`` gives little more than votes; `Svm` gives one-versus-all scores.
    """
    method = getattr(estimator, "decision_function", None) or estimator.predict_proba
    return -eer(y, method(X), classes=estimator.classes_)


def difference(
    y_true: ArrayLike,
    y_score: ArrayLike,
    baseline: ArrayLike,
    *,
    classes: ArrayLike | None = None,
) -> Difference:
    """Compare two classifiers of any kind on the same test items, with paired intervals.

    `y_score` and `baseline` are their decision values: a column for each of `classes`, or of two
    classes one value that is positive for the second. The intervals cover the luck of the test
    items, and not that of the training items.
    """
    targets = Targets.of(y_true, classes)

    def columns(name: str, scores: ArrayLike) -> Doubles:
        if np.ndim(scores) == 1 and len(targets.classes) == 2 and not targets.multi_label:
            return np.outer(reals(name, scores, np.float64, len(targets.per_item)), [-1.0, 1.0])
        return reals(name, scores, np.float64, len(targets.per_item), len(targets.classes))

    own, other = columns("y_score", y_score), columns("baseline", baseline)
    rate, accuracy = _setkern.difference(own, other, targets, watch())
    return Difference(Interval(*rate), Interval(*accuracy))


def _two_sided(
    y_true: ArrayLike, y_score: ArrayLike, classes: ArrayLike | None, lower_is_better: bool
) -> tuple[float, float]:
    targets = Targets.of(y_true, classes)
    if targets.multi_label or len(targets.classes) != 2:
        raise ValueError(
            f"one score an item tells two classes apart, but there are {len(targets.classes)}"
            + " that may overlap" * targets.multi_label
        )
    sign = -1 if lower_is_better else 1
    scores = sign * reals("y_score", y_score, np.float64, len(targets.per_item))
    rate, threshold = _setkern.eer(scores, targets, classes is None)
    return rate, sign * threshold
