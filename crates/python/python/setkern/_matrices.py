"""What the learners on a Gram matrix or on vectors share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from ._arguments import Doubles, Singles, reals, square


class OnMatrix(BaseEstimator):  # type: ignore[misc]
    """A learner on a Gram matrix, in double precision, or on vectors, in single."""

    kernel: str

    def _training(
        self, X: ArrayLike, y: ArrayLike, **checks: bool
    ) -> tuple[Doubles | Singles, NDArray[Any]]:
        """Check the training data. `checks` go to scikit-learn's ``validate_data``."""
        if self.kernel not in ("precomputed", "linear"):
            raise ValueError(f"kernel must be 'precomputed' or 'linear', not {self.kernel!r}")
        checked, targets = validate_data(self, X, y, ensure_all_finite=False, **checks)
        if self.kernel == "linear":
            return reals("X", checked, np.float32, "items", "values"), targets
        if checked.shape[0] != checked.shape[1]:
            assert_all_finite(checked)  # In a square matrix, the Rust side names the entry.
        return square("the Gram matrix", checked), targets

    def _rows(self, X: ArrayLike, fitted: str) -> NDArray[Any]:
        """Check new rows, if the attribute `fitted` shows that there is a model for them."""
        check_is_fitted(self, fitted)
        checked: NDArray[Any] = validate_data(self, X, reset=False)
        return checked

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
