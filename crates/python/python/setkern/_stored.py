"""What the estimators that share their files with the ``setkern`` command have in common."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ._items import ItemLike, as_batch
from ._networkx import Roles
from ._setkern import Batch, Gallery, Model, RegressionModel


def as_names(names: Iterable[object] | None) -> list[str] | None:
    """Return the names of some items as the Rust side takes them."""
    if isinstance(names, str):
        raise TypeError("names must have one for each item, not be a single string")
    return None if names is None else [str(name) for name in names]


class Stored(BaseEstimator):  # type: ignore[misc]
    """An estimator around a model of the Rust side, which is pickled as its file."""

    _model_type: ClassVar[type[Model | RegressionModel | Gallery]]
    _model: Model | RegressionModel | Gallery
    _roles: Roles | None = None

    def save(self, path: str | PathLike[str]) -> None:
        """Write it atomically, in the file that the ``setkern`` command reads."""
        check_is_fitted(self)
        self._model.save(path)

    def _new_items(self, items: Iterable[ItemLike]) -> Batch:
        check_is_fitted(self)
        return as_batch(items, self._roles)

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
                self._model = self._model_type.load(Path(folder, "model"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
