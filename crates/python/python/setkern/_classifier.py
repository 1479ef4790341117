"""The models of ``setkern train`` and ``setkern predict``."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Doubles
from ._config import watch
from ._items import ItemLike, with_roles
from ._kernels import Embedding, kernel_from, kernel_options
from ._options import documented, options_of, parameters_for
from ._setkern import Model
from ._stored import Stored
from ._targets import OneVersusAll, Targets
from ._transformers import SetKernel


@documented
@dataclass(eq=False, repr=False)
class Classifier(OneVersusAll, Stored):
    """A kernel, its SVMs and their calibration, in a file that the ``setkern`` command shares.

    It takes any kind of item, and keeps only the support sets. Its file holds the classes as
    strings. After fitting or loading, ``options_`` holds the options with the defaults filled in,
    and with an `Auto` kernel ``weights_`` maps each part's name to the weight that it learned.

    Parameters
    ----------
    kernel
        A `SetKernel`, or an `Embedding` for linear SVMs. The default is `Cdk()`, and for
        molecules `Soap()`.
    """

    _model_type = Model

    kernel: SetKernel | Embedding | None = None
    _: KW_ONLY
    cost: float | None = None
    balanced: bool | None = None
    repair: str | None = None
    loss: str | None = None

    def fit(
        self, X: Iterable[ItemLike], y: ArrayLike, classes: ArrayLike | None = None
    ) -> "Classifier":
        """Train on a label for each item, or on a 0/1 matrix whose columns `classes` names."""
        targets = Targets.of(y, classes)
        options = {**kernel_options(self.kernel), **options_of(self)}
        batch, roles = with_roles(X)
        model = Model.train(options, batch, targets, watch())
        self._roles = roles
        return self._adopt(model, targets.classes if targets.multi_label else np.unique(y))

    def predict_proba(self, X: Iterable[ItemLike]) -> Doubles:
        """Return a column of calibrated probabilities for each of `classes_`."""
        scores = self._model_scores(X)
        return self._model.probabilities(scores)[:, self._columns]

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, network: str | PathLike[str] | None = None
    ) -> "Classifier":
        """Read a model that `save` or ``setkern train`` wrote.

        `network` is the folder or the hub name of the model's network, if that has moved.
        """
        model = Model.load(path)
        if network is not None:
            model = model.with_network(fspath(network))
        options, classes = model.options(), np.array(model.classes())
        made = cls(kernel_from(options), **parameters_for(cls, options))
        return made._adopt(model, classes if model.is_multi_label() else np.sort(classes))

    def _adopt(self, model: Model, classes: NDArray[Any]) -> "Classifier":
        # scikit-learn sorts classes, where a model puts s2 before s10.
        column = {name: index for index, name in enumerate(model.classes())}
        self._model: Model = model
        self._columns = [column[str(name)] for name in classes]
        self.classes_, self._multi_label = classes, model.is_multi_label()
        self.options_ = model.options()
        self.weights_ = dict(model.weights())
        return self

    def _model_scores(self, items: Iterable[ItemLike]) -> Doubles:
        batch = self._new_items(items)
        return self._model.decision_values(batch, watch())

    def _scores(self, X: Iterable[ItemLike]) -> Doubles:
        return self._model_scores(X)[:, self._columns]
