"""The models of ``setkern train`` and ``setkern predict``."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from ._arguments import Doubles
from ._config import watch
from ._items import Item, as_batch
from ._kernels import Embedding, kernel_from, kernel_options
from ._options import documented, options_of, parameters_for
from ._setkern import Model
from ._targets import OneVersusAll, Targets
from ._transformers import SetKernel


@documented
@dataclass(eq=False, repr=False)
class Classifier(OneVersusAll):
    """A kernel, its SVMs and their calibration, in a file that the ``setkern`` command shares.

    It takes pictures or constellations, and keeps only the support sets. After fitting or loading,
    ``options_`` holds the options with the defaults filled in.

    Parameters
    ----------
    kernel
        A `SetKernel`, or an `Embedding` for linear SVMs. The default is `Cdk()`.
    """

    kernel: SetKernel | Embedding | None = None
    _: KW_ONLY
    cost: float | None = None
    balanced: bool | None = None
    repair: str | None = None

    def fit(
        self, X: Iterable[Item], y: ArrayLike, classes: ArrayLike | None = None
    ) -> "Classifier":
        """Train on a label for each item, or on a 0/1 matrix whose columns `classes` names."""
        targets = Targets.of(y, classes)
        options = {**kernel_options(self.kernel), **options_of(self)}
        model = Model.train(options, as_batch(X), targets, watch())
        return self._adopt(model, targets.classes if targets.multi_label else np.unique(y))

    def predict_proba(self, X: Iterable[Item]) -> Doubles:
        """Return a column of calibrated probabilities for each of `classes_`."""
        scores = self._model_scores(X)
        return self._model.probabilities(scores)[:, self._columns]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model atomically. The file holds the classes as strings."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Classifier":
        """Read a model that `save` or ``setkern train`` wrote."""
        model = Model.load(path)
        options, classes = model.options(), np.array(model.classes())
        made = cls(kernel_from(options), **parameters_for(cls, options))
        return made._adopt(model, classes if model.is_multi_label() else np.sort(classes))

    def _adopt(self, model: Model, classes: NDArray[Any]) -> "Classifier":
        # scikit-learn sorts classes, where a model puts s2 before s10.
        column = {name: index for index, name in enumerate(model.classes())}
        self._model, self._columns = model, [column[str(name)] for name in classes]
        self.classes_, self._multi_label = classes, model.is_multi_label()
        self.options_ = model.options()
        return self

    def _model_scores(self, items: Iterable[Item]) -> Doubles:
        check_is_fitted(self)
        return self._model.decision_values(as_batch(items), watch())

    def _scores(self, X: Iterable[Item]) -> Doubles:
        return self._model_scores(X)[:, self._columns]

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            with TemporaryDirectory() as folder:
                self.save(Path(folder, "model"))
                state["_model"] = Path(folder, "model").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            with TemporaryDirectory() as folder:
                Path(folder, "model").write_bytes(state["_model"])
                self._model = Model.load(Path(folder, "model"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
