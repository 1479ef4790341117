"""setkern's SVMs, on a Gram matrix or on vectors."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from ._arguments import Doubles, Singles, reals
from ._config import watch
from ._matrices import OnMatrix
from ._options import documented, options_of
from ._setkern import Machine
from ._targets import OneVersusAll, Targets, plain


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Svm(OneVersusAll, OnMatrix):
    """One SVM for each class against the rest, as in ``setkern eval``.

    A Gram matrix whose mean diagonal is below 0.01 or above 1,000 is trained on as if it were 1.
    After a fit on a Gram matrix, ``support_`` lists the training items that some class needs.

    Parameters
    ----------
    kernel : {'precomputed', 'linear'}
        Whether X is a Gram matrix, as from a `SetKernel`, or vectors, as from an `Embedding`.
    """

    kernel: str = "precomputed"
    cost: float | None = None
    balanced: bool | None = None
    seed: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Svm":
        """Train on a label for each row, or on a 0/1 matrix of several labels."""
        values, y = self._training(X, plain(y), multi_output=True)
        targets = Targets.of(y)
        self._machine = Machine.train(options_of(self), values, targets, watch())
        self.classes_, self._multi_label = targets.classes, targets.multi_label
        if (support := self._machine.support()) is not None:
            self.support_ = np.array(support, dtype=np.intp)
        if capped := sum(self._machine.capped()):
            message = f"{capped} SVMs stopped at the iteration cap; lower the cost"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _scores(self, X: ArrayLike) -> Doubles:
        checked = self._rows(X, "classes_")
        support = self._machine.support()
        values: Doubles | Singles
        if support is None:
            values = reals("X", checked, np.float32, "items", "values")
        else:
            values = reals("X", checked[:, support], np.float64, "items", "support")
        return self._machine.decision_values(values, watch())
