"""The galleries of ``setkern search``."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike, fspath

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from . import _setkern
from ._arguments import Doubles, whole
from ._config import watch
from ._items import ItemLike, with_roles
from ._kernels import Embedding, kernel_from, kernel_options
from ._stored import Stored, as_names
from ._targets import Targets
from ._transformers import SetKernel


@dataclass(frozen=True, eq=False)
class Hits:
    """The result of a search, with a row for each query and its best hit first.

    Attributes
    ----------
    indices
        The hits' places in the gallery.
    similarities
        The kernel's values: under the default norm at most 1, and about 0 for unrelated items.
    mean_average_precision, precision_at_1
        Over the whole gallery, if it and the queries have classes in common; else `None`.
    """

    indices: NDArray[np.int64]
    similarities: Doubles
    mean_average_precision: float | None
    precision_at_1: float | None


@dataclass(eq=False, repr=False)
class Gallery(Stored):
    """Items that are ready to be searched, in a file that the ``setkern`` command shares.

    After fitting or loading, ``names_`` has the items' names, and ``options_`` the options with
    the defaults filled in.

    Parameters
    ----------
    kernel
        Any kernel; `Auto` keeps fixed weights. Its default Gram norm here is ``cosine-centred``.
    thumbnails
        Keep a small picture of each item, for reports.
    """

    _model_type = _setkern.Gallery

    kernel: SetKernel | Embedding | None = None
    _: KW_ONLY
    thumbnails: bool = True

    def fit(
        self,
        X: Iterable[ItemLike],
        y: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
    ) -> "Gallery":
        """Prepare the items. Labels, in the forms of `Classifier.fit`, only judge the searches."""
        targets = None if y is None else Targets.of(y, classes)
        options = kernel_options(self.kernel)
        batch, roles = with_roles(X)
        names = as_names(names)
        gallery = _setkern.Gallery.prepare(options, batch, targets, names, self.thumbnails, watch())
        self._roles = roles
        return self._adopt(gallery)

    def search(
        self,
        X: Iterable[ItemLike] | None = None,
        y: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        *,
        top: int = 10,
        report: str | PathLike[str] | None = None,
    ) -> Hits:
        """Find the `top` items most like each of `X`, or without it like each of the gallery's own.

        `report` is a file for the page that shows each query beside its hits.
        """
        check_is_fitted(self)
        top = whole("top", top, 1)
        if X is None and y is not None:
            raise ValueError("y needs X; the gallery's own labels go to fit")
        batch = None if X is None else self._new_items(X)
        targets = None if y is None else Targets.of(y, classes)
        hits, precision = self._model.search(batch, targets, top, report, watch())
        count = min(top, len(self.names_) - (X is None))
        found = np.reshape(hits, (len(hits), count, 2))
        return Hits(found[..., 0].astype(np.int64), found[..., 1], *(precision or (None, None)))

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, network: str | PathLike[str] | None = None
    ) -> "Gallery":
        """Read a gallery that `save` or ``setkern search --save`` wrote.

        `network` is the folder or the hub name of its network, if that has moved.
        """
        gallery = _setkern.Gallery.load(path)
        if network is not None:
            gallery = gallery.with_network(fspath(network))
        return cls(kernel_from(gallery.options()))._adopt(gallery)

    def _adopt(self, gallery: _setkern.Gallery) -> "Gallery":
        self._model: _setkern.Gallery = gallery
        self.names_ = gallery.names()
        self.options_ = gallery.options()
        return self
