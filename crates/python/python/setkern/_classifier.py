"""The models of ``setkern train`` and ``setkern predict``."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Doubles
from ._config import watch
from ._explanations import Explanation, explanation_from
from ._items import ItemLike, with_roles
from ._kernels import Embedding, kernel_from, kernel_options
from ._options import Options, documented, options_of, parameters_for
from ._setkern import Model
from ._stored import Stored, as_names
from ._targets import OneVersusAll, Targets, names_of, plain, type_of, typed
from ._transformers import SetKernel


@documented
@dataclass(eq=False, repr=False)
class Classifier(OneVersusAll, Stored):
    """A kernel, its SVMs and their calibration, in a file that the ``setkern`` command shares.

    It takes any kind of item, and keeps only the support sets. Classes that are booleans or numbers
    come back from its file as such, and those of ``setkern train`` as strings. After fitting or
    loading, ``options_`` holds the options with the defaults filled in, and with an `Auto` kernel
    ``weights_`` maps each part's name to the weight that it learned.

    Parameters
    ----------
    kernel
        A `SetKernel`, or an `Embedding` for linear SVMs. The default is `Cdk()`, and for
        molecules `Soap()`.
    thumbnails
        Keep the names and small pictures of the training items, for `write_explanations`.
    """

    _model_type = Model

    kernel: SetKernel | Embedding | None = None
    _: KW_ONLY
    cost: float | None = None
    balanced: bool | None = None
    repair: str | None = None
    loss: str | None = None
    thumbnails: bool = False

    def fit(
        self,
        X: Iterable[ItemLike],
        y: ArrayLike,
        classes: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
    ) -> "Classifier":
        """Train on a label for each item, or on a 0/1 matrix whose columns `classes` names.

        With `thumbnails`, the items are kept under these `names`, by default their indices.
        """
        targets = Targets.of(y, classes)
        options = self._options()
        batch, roles = with_roles(X)
        model = Model.train(options, batch, targets, type_of(targets.classes), watch())
        if self.thumbnails:
            model = model.with_thumbnails(batch, as_names(names), watch())
        self._roles = roles
        return self._adopt(model, targets.classes if targets.multi_label else np.unique(plain(y)))

    def predict(self, X: Iterable[ItemLike], *, reject: float | None = None) -> NDArray[Any]:
        """Return each item's best class, or for multi-label data a 0/1 matrix.

        With `reject`, items unlike any class get `None`, or a row of zeros, and so does about that
        share of the items of known classes.
        """
        if reject is None:
            return super().predict(X)
        batch = self._new_items(X)
        scores, _, refused = self._model.judge(batch, reject, watch())
        scores = scores[:, self._columns]
        kept = ~np.array(refused, dtype=bool)
        if self._multi_label:
            return np.asarray((scores > 0) & kept[:, None], dtype=np.int64)
        labels = np.full(len(scores), None, dtype=object)
        labels[kept] = self.classes_[scores[kept].argmax(axis=1)]
        return labels

    def predict_proba(self, X: Iterable[ItemLike]) -> Doubles:
        """Return a column of calibrated probabilities for each of `classes_`.

        An item without features gets a warning, and the same probability for every class.
        """
        batch = self._new_items(X)
        return self._model.probabilities(batch, watch())[:, self._columns]

    def familiarity(self, X: Iterable[ItemLike]) -> Doubles:
        """Return the share of held-out training items that fitted their class less well than each.

        ``predict(X, reject=rate)`` refuses the items for which it is below `rate`.
        """
        batch = self._new_items(X)
        return np.array(self._model.judge(batch, 0.0, watch())[1])

    def explain(self, X: Iterable[ItemLike]) -> list[Explanation]:
        """Return for each item its nearest training items, and the terms of its decision values."""
        batch = self._new_items(X)
        labels = dict(zip(self._columns, self.classes_.tolist(), strict=True))
        return [explanation_from(one, labels) for one in self._model.explain(batch, watch())]

    def write_explanations(
        self,
        X: Iterable[ItemLike],
        path: str | PathLike[str],
        *,
        names: Iterable[object] | None = None,
        reject: float | None = None,
    ) -> None:
        """Write the page of ``setkern predict --explain``, for the first 500 items."""
        batch = self._new_items(X)
        self._model.write_explanations(batch, path, as_names(names), reject, watch())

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
        options = model.options()
        classes = typed(model.classes(), model.class_type())
        made = cls(kernel_from(options), **parameters_for(cls, options))
        return made._adopt(model, classes if model.is_multi_label() else np.sort(classes))

    def _options(self) -> Options:
        given = {name: own for name, own in options_of(self).items() if own is not None}
        return {**kernel_options(self.kernel), **given}

    def _adopt(self, model: Model, classes: NDArray[Any]) -> "Classifier":
        # scikit-learn sorts classes, where a model puts s2 before s10.
        column = {name: index for index, name in enumerate(model.classes())}
        self._model: Model = model
        self._columns = [column[name] for name in names_of(classes)]
        self.classes_, self._multi_label = classes, model.is_multi_label()
        self.options_ = model.options()
        self.weights_ = dict(model.weights())
        return self

    def _scores(self, X: Iterable[ItemLike]) -> Doubles:
        batch = self._new_items(X)
        return self._model.decision_values(batch, watch())[:, self._columns]
