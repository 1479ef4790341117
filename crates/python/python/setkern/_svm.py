"""setkern's SVMs, on a Gram matrix or on vectors."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from ._arguments import Doubles, Singles, reals, square
from ._config import watch
from ._options import documented, options_of
from ._setkern import Machine
from ._targets import OneVersusAll, Targets


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Svm(OneVersusAll):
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
        if self.kernel not in ("precomputed", "linear"):
            raise ValueError(f"kernel must be 'precomputed' or 'linear', not {self.kernel!r}")
        checked, y = validate_data(self, X, y, multi_output=True, ensure_all_finite=False)
        values: Doubles | Singles
        if self.kernel == "linear":
            values = reals("X", checked, np.float32, "items", "values")
        else:
            if checked.shape[0] != checked.shape[1]:
                assert_all_finite(checked)  # In a square matrix, the Rust side names the entry.
            values = square("the Gram matrix", checked)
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
        check_is_fitted(self, "classes_")
        checked, support = validate_data(self, X, reset=False), self._machine.support()
        values: Doubles | Singles
        if support is None:
            values = reals("X", checked, np.float32, "items", "values")
        else:
            values = reals("X", checked[:, support], np.float64, "items", "support")
        return self._machine.decision_values(values, watch())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
