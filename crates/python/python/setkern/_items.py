"""Sequences of pictures, constellations or graphs."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._setkern import Batch
from ._sets import Constellation, Graph

Item = Constellation | Graph | NDArray[np.uint8]


class Items(Sequence[Item]):
    """Pictures, constellations or graphs, held on the Rust side.

    Every estimator takes a plain list too. `Items` saves converting it on each call, remembers the
    features extracted from it, and leaves a data set's files on disk until they are needed.
    An integer index gives one item; a slice, an index array or a mask gives `Items`.

    Parameters
    ----------
    items
        All of one kind. A picture is a ``uint8`` array of shape (height, width) or, in RGB order,
        (height, width, 3).
    """

    def __init__(self, items: Iterable[Item]) -> None:
        self._batch = as_batch(items)

    @classmethod
    def _holding(cls, batch: Batch) -> "Items":
        items = cls.__new__(cls)
        items._batch = batch
        return items

    @property
    def shape(self) -> tuple[int]:
        """The length, as a tuple. With it scikit-learn splits the items without decoding them."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self._batch)

    @overload
    def __getitem__(self, key: int) -> Item: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> "Items": ...
    def __getitem__(self, key: Any) -> "Item | Items":
        if not isinstance(key, Integral):
            return Items._holding(self._batch.select(np.arange(len(self))[key].tolist()))
        if not -len(self) <= int(key) < len(self):
            raise IndexError(f"there is no item {key} among {len(self)}")
        arrays = self._batch.load(int(key) % len(self))
        if self._batch.kind == "points":
            return Constellation._from_arrays(arrays)
        if self._batch.kind == "graphs":
            return Graph._from_arrays(arrays)
        pixels: NDArray[np.uint8] = arrays[:, :, 0] if arrays.shape[2] == 1 else arrays
        return pixels

    def __repr__(self) -> str:
        kind = self._batch.kind.replace("points", "constellations")
        return f"<Items: {len(self)} {kind}>"


def as_batch(items: Iterable[Item]) -> Batch:
    """Hand at least one item over to the Rust side."""
    if isinstance(items, str | PathLike):
        raise TypeError("expected items, not a path; read it with load_dataset(path).items")
    if not isinstance(items, Iterable):
        raise TypeError(f"expected a sequence of items, not one {type(items).__name__}")
    if isinstance(items, Items):
        batch = items._batch
    else:
        converted = [_convert(index, item) for index, item in enumerate(items)]
        kinds = list(dict.fromkeys(kind for kind, _ in converted)) or ["points"]
        if len(kinds) > 1:
            raise TypeError(f"the items must be of one kind, not {' and '.join(kinds)}")
        batch = Batch(kinds[0], [arrays for _, arrays in converted])
    if len(batch) == 0:
        raise ValueError("there are no items")
    return batch


def _convert(index: int, item: Any) -> tuple[str, Any]:
    if isinstance(item, Constellation):
        return "points", item._arrays
    if isinstance(item, Graph):
        return "graphs", item._arrays
    # Pillow's other modes would pass for grey levels or for RGB.
    if getattr(item, "getbands", None) and item.mode not in ("L", "RGB"):
        raise TypeError(f"item {index} is an image in mode {item.mode}; convert it to L or RGB")
    pixels = np.asarray(item) if hasattr(item, "shape") or hasattr(item, "getbands") else None
    if pixels is None or pixels.dtype != np.uint8:
        found = type(item).__name__ if pixels is None else f"an array of {pixels.dtype}"
        raise TypeError(
            f"item {index} must be a Constellation, a Graph or a picture of uint8, not {found}"
        )
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(
            f"item {index} has shape {pixels.shape}, but a picture has (height, width) or "
            "(height, width, 3)"
        )
    return "pictures", np.atleast_3d(pixels)
