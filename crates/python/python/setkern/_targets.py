"""Labels in scikit-learn's forms, and the decisions that scores make."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from ._arguments import Doubles
from ._setkern import as_labels


@dataclass(frozen=True)
class Targets:
    """Classes, and each item's indices into them."""

    classes: NDArray[Any]
    per_item: list[list[int]]
    multi_label: bool

    @property
    def names(self) -> list[str]:
        """The classes as the Rust side names them."""
        return names_of(self.classes)

    @classmethod
    def of(cls, y: Any, classes: ArrayLike | None = None) -> "Targets":
        """Read a label for each item, or a 0/1 matrix whose columns `classes` names."""
        y = plain(y)
        kind = type_of_target(y, input_name="y")
        if kind == "multilabel-indicator":
            matrix = y.toarray() if sparse.issparse(y) else np.asarray(y)
            named = np.arange(matrix.shape[1]) if classes is None else np.asarray(classes)
            if named.shape != matrix.shape[1:]:
                raise ValueError(f"there are {named.size} classes for {matrix.shape[1]} columns")
            return cls(named, [np.flatnonzero(row > 0).tolist() for row in matrix], True)
        if kind not in ("binary", "multiclass"):
            advice = "; for numbers, use Regressor or Ridge" * (kind == "continuous")
            raise ValueError(f"Unknown label type: y must hold classes, but it is {kind}{advice}")
        labels = column_or_1d(y, warn=True)
        named = np.unique(labels) if classes is None else np.asarray(classes)
        index = {name: at for at, name in enumerate(named.tolist())}
        try:
            return cls(named, [[index[label]] for label in labels.tolist()], False)
        except KeyError as error:
            raise ValueError(f"the label {error} is not among the classes") from None


def names_of(classes: NDArray[Any]) -> list[str]:
    """Name classes as a file of labels would, in which the number ``1.0`` is the class ``1``."""
    names = [str(name) for name in classes]
    return as_labels(names) if classes.dtype.kind == "f" else names


def type_of(classes: NDArray[Any]) -> str | None:
    """Name the type of classes that are booleans or numbers."""
    return classes.dtype.name if classes.dtype.kind in "biuf" else None


def typed(names: list[str], name: str | None) -> NDArray[Any]:
    """Return the classes that have these `names_of`, and this `type_of`."""
    texts = np.array(names)
    return np.asarray(texts == "True") if name == "bool" else texts.astype(name or str)


def plain(y: Any) -> Any:
    """Return labels as an array of a plain type, from a pandas column of any type too."""
    if sparse.issparse(y) or not hasattr(y, "__array__"):
        return y
    # NumPy would make floats or objects of nullable integers and booleans.
    labels = np.asarray(y, dtype=object if hasattr(y, "isna") else None)
    if labels.dtype != object:
        return labels
    if hasattr(y, "isna"):
        missing = np.asarray(y.isna())
    else:
        missing = np.vectorize(_is_missing, otypes=[bool])(labels)
    if missing.any():
        raise ValueError(f"the label of item {np.argwhere(missing)[0][0]} is missing (None or NaN)")
    if labels.size and all(isinstance(label, Real | np.bool_) for label in labels.flat):
        return np.array(labels.tolist())
    return labels


def _is_missing(label: object) -> bool:
    return label is None or (isinstance(label, float) and math.isnan(label))


def indicators(per_item: Iterable[list[int]], classes: int) -> NDArray[np.int64]:
    """Return a 0/1 matrix with a row for each item."""
    return np.array([np.bincount(own, minlength=classes) for own in per_item], dtype=np.int64)


class OneVersusAll(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier with one SVM for each class."""

    classes_: NDArray[Any]
    _multi_label: bool

    def _scores(self, X: Any) -> Doubles:
        """Return a column of decision values for each of `classes_`."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> Doubles:
        """Return a column for each of `classes_`; of two exclusive classes, only the second's."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 and not self._multi_label else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each item's best class, or for multi-label data a 0/1 matrix."""
        scores = self._scores(X)
        if self._multi_label:
            return (scores > 0).astype(np.int64)
        best: NDArray[Any] = self.classes_[scores.argmax(axis=1)]
        return best

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
