"""The models of ``setkern train --regress``."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike, fspath

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import column_or_1d

from ._arguments import Doubles, reals
from ._config import watch
from ._items import ItemLike, with_roles
from ._kernels import Embedding, kernel_from, kernel_options
from ._setkern import RegressionModel
from ._stored import Stored
from ._transformers import SetKernel


@dataclass(eq=False, repr=False)
class Regressor(RegressorMixin, Stored):  # type: ignore[misc]
    """A kernel and its ridge regression, in a file that the ``setkern`` command shares.

    It takes any kind of item, and chooses λ by leave-one-out on the training items.

    Parameters
    ----------
    kernel
        A `SetKernel`, or an `Embedding`. The default is `Cdk()`, and for molecules `Soap()`.

    Attributes
    ----------
    lambda_
        The λ that was chosen.
    options_
        The options with the defaults filled in.
    weights_
        With an `Auto` kernel, each part's name and the weight that it learned.
    """

    _model_type = RegressionModel

    kernel: SetKernel | Embedding | None = None

    def fit(self, X: Iterable[ItemLike], y: ArrayLike) -> "Regressor":
        """Train on a finite number for each item."""
        batch, roles = with_roles(X)
        targets = reals("y", column_or_1d(y, warn=True), np.float64, len(batch))
        model = RegressionModel.train(kernel_options(self.kernel), batch, targets, watch())
        self._roles = roles
        return self._adopt(model)

    def predict(self, X: Iterable[ItemLike]) -> Doubles:
        """Return a number for each item."""
        batch = self._new_items(X)
        return self._model.predict(batch, watch())

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, network: str | PathLike[str] | None = None
    ) -> "Regressor":
        """Read a model that `save` or ``setkern train --regress`` wrote. See `Classifier.load`."""
        model = RegressionModel.load(path)
        if network is not None:
            model = model.with_network(fspath(network))
        return cls(kernel_from(model.options()))._adopt(model)

    def _adopt(self, model: RegressionModel) -> "Regressor":
        self._model: RegressionModel = model
        self.lambda_ = model.penalty()
        self.options_ = model.options()
        self.weights_ = dict(model.weights())
        return self
