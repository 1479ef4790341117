"""What the transformers share, and the feature extractor."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._arguments import Doubles
from ._config import watch
from ._engine import Engine
from ._items import ItemLike, as_batch, with_roles
from ._networkx import Roles
from ._options import Options, documented, options_of
from ._setkern import Batch, Fit
from ._sets import Constellation, Graph

_Kernel = TypeVar("_Kernel", bound="SetKernel")


def engine() -> Engine:
    """Return where the settings in force want a call to run."""
    settings = watch()
    if settings.client is None:
        return Engine(settings)
    from ._dask import Cluster  # Dask is optional.

    return Cluster(settings, settings.client)


class ItemTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer of pictures, constellations, graphs or molecules."""

    _roles: Roles | None = None

    def _options(self) -> Options:
        return options_of(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class FromPictures(ItemTransformer):
    """The parameters that turn pictures into sets."""

    features: str | None = None
    max_points: int | None = None
    upright: bool | None = None
    network: str | PathLike[str] | None = None
    network_digest: str | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Extractor(FromPictures):
    """Turn pictures into constellations. There is nothing to fit.

    The kernels take pictures too, but extracting first saves doing it again in every fold.

    Parameters
    ----------
    named
        Give each constellation the descriptor's name, so that a kernel takes that descriptor's
        defaults, as it would for the pictures. Without it a kernel needs ``features=`` for that.
    """

    named: bool = False

    def fit(self, X: Iterable[ItemLike], y: object = None) -> "Extractor":
        """Do nothing."""
        return self

    def transform(self, X: Iterable[ItemLike]) -> list[Constellation]:
        """Return a constellation for each picture, with raw descriptors."""
        options = self._options()
        batch = as_batch(X)
        name = batch.descriptor_name(options, watch()) if self.named else None
        extracted = engine().extract(options, batch)
        return [Constellation._from_arrays(arrays)._named(name) for arrays in extracted]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class SetKernel(ItemTransformer):
    """The base class of the kernels, which turn items into Gram matrices.

    ``fit_transform(train)`` gives train × train and ``transform(new)`` gives new × train. A
    parameter left at `None` takes the ``setkern`` command's default for that kind of item.

    Attributes
    ----------
    options_
        The options of the fitted kernel, with the defaults filled in.
    """

    options_: Options
    _fit: Fit
    _training: Batch
    _on_matrices: bool

    def fit(self: _Kernel, X: Iterable[ItemLike], y: object = None) -> _Kernel:
        """Fit the kernel, and keep the items as the columns of `transform`. `y` is not used."""
        self._fit_on(engine(), X)
        return self

    def fit_transform(self, X: Iterable[ItemLike], y: object = None) -> Doubles:
        """Fit the kernel and return the items' Gram matrix, computing only half of it."""
        runner = engine()
        self._fit_on(runner, X)
        return runner.gram(self._fit, self._training, None)

    def transform(self, X: Iterable[ItemLike]) -> Doubles:
        """Return a row for each item, with a column for each training item."""
        check_is_fitted(self)
        batch = as_batch(X, self._roles)
        if (batch.kind == Graph._kind) != self._on_matrices:
            raise ValueError("a Graph can be compared only with graphs of the same class")
        return engine().gram(self._fit, batch, self._training)

    def _fit_on(self, runner: Engine, items: Iterable[ItemLike]) -> None:
        batch, roles = with_roles(items)
        self._fit = runner.fit(self._options(), batch)
        self._roles = roles
        self._on_matrices = batch.kind == Graph._kind
        self._training = batch
        self.options_ = self._fit.options()

    def __getstate__(self) -> dict[str, Any]:
        """Keep the training items' features, and no pictures."""
        state = dict(super().__getstate__())
        if "_training" in state:
            state["_training"] = self._fit.store(self._training, watch())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # The pickles of 0.1.0 lack this, but hold their graphs as they came.
        if "_training" in state and "_on_matrices" not in state:
            self._on_matrices = self._training.kind == Graph._kind
