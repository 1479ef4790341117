"""setkern's ridge regression, on a Gram matrix or on vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from ._arguments import Doubles, reals
from ._config import watch
from ._matrices import OnMatrix
from ._setkern import RidgeFit


@dataclass(kw_only=True, eq=False, repr=False)
class Ridge(RegressorMixin, OnMatrix):  # type: ignore[misc]
    """Kernel ridge regression with an unpenalised bias, as in ``setkern eval --regress``.

    Parameters
    ----------
    kernel : {'precomputed', 'linear'}
        Whether X is a Gram matrix, as from a `SetKernel`, or vectors, as from an `Embedding`.
    lam
        λ, which is added to the diagonal of the Gram matrix. By default it is chosen by
        leave-one-out on the training items.

    Attributes
    ----------
    lambda_
        The λ that was given or chosen.
    """

    kernel: str = "precomputed"
    lam: float | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Ridge":
        """Train on a finite number for each row."""
        values, y = self._training(X, y, y_numeric=True)
        self._fit = RidgeFit.train(values, reals("y", y, np.float64, "items"), self.lam, watch())
        self.lambda_ = self._fit.penalty()
        return self

    def predict(self, X: ArrayLike) -> Doubles:
        """Return a number for each row: a vector, or kernel values against the training items."""
        rows = reals("X", self._rows(X, "lambda_"), np.float64, "items", "values")
        return self._fit.predict(rows)
