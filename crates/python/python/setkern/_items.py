"""Sequences of pictures, constellations, graphs or molecules."""

import importlib
from collections.abc import Iterable, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, Protocol, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import reals
from ._networkx import Roles, is_networkx, read_by_rule
from ._setkern import Batch
from ._sets import Constellation, FromArrays, Graph
from ._structures import LabelledGraph, Molecule


class NetworkxGraph(Protocol):
    """A networkx graph of any class."""

    def is_multigraph(self) -> bool:
        """Tell whether it may repeat edges."""


Item = Constellation | Graph | LabelledGraph | Molecule | NDArray[np.uint8]
ItemLike = Item | NetworkxGraph

_CLASSES: dict[str, type[Constellation | Graph | LabelledGraph | Molecule]] = {
    kind._kind: kind for kind in (Constellation, Graph, LabelledGraph, Molecule)
}


class Items(Sequence[Item]):
    """Pictures, constellations, graphs or molecules, held on the Rust side.

    Every estimator takes a plain list too. `Items` saves converting it on each call, remembers the
    features extracted from it, and leaves a data set's files on disk until they are needed.
    An integer index gives one item; a slice, an index array or a mask gives `Items`.

    Parameters
    ----------
    items
        All of one kind. A picture is a ``uint8`` array of shape (height, width) or, in RGB order,
        (height, width, 3); or a Pillow image in mode L or RGB, which is turned upright as its file
        would be. A networkx graph becomes a `LabelledGraph`.
    vectors
        A row of numbers for each item, such as any network's embedding of it. `Auto` adds them as
        a part, and ``features="vectors"`` compares them alone. They follow the items into every
        selection, and so into every fold.
    """

    _roles: Roles | None = None
    _features: str | None = None

    def __init__(self, items: Iterable[ItemLike], *, vectors: ArrayLike | None = None) -> None:
        items = _listed(items)
        self._batch, self._roles = with_roles(items)
        self._features = features_of(items)
        if vectors is not None:
            rows = reals("vectors", vectors, np.float32, len(self), "dim")
            self._batch = self._batch.with_vectors(rows)

    @classmethod
    def _holding(
        cls, batch: Batch, roles: Roles | None = None, features: str | None = None
    ) -> "Items":
        items = cls.__new__(cls)
        items._batch = batch
        items._roles = roles
        items._features = features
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
            chosen = np.arange(len(self))[key].tolist()
            return Items._holding(self._batch.select(chosen), self._roles, self._features)
        if not -len(self) <= int(key) < len(self):
            raise IndexError(f"there is no item {key} among {len(self)}")
        arrays = self._batch.load(int(key) % len(self))
        if self._batch.kind == Constellation._kind:
            return Constellation._from_arrays(arrays)._named(self._features)
        if self._batch.kind in _CLASSES:
            return _CLASSES[self._batch.kind]._from_arrays(arrays)
        pixels: NDArray[np.uint8] = arrays[:, :, 0] if arrays.shape[2] == 1 else arrays
        return pixels

    def __repr__(self) -> str:
        kind = self._batch.kind.replace("points", "constellations")
        return f"<Items: {len(self)} {kind}>"


def as_batch(items: Iterable[ItemLike], roles: Roles | None = None) -> Batch:
    """Hand at least one item over to the Rust side. `roles` says how to read networkx graphs."""
    return with_roles(items, roles)[0]


def with_roles(items: Iterable[ItemLike], roles: Roles | None = None) -> tuple[Batch, Roles | None]:
    """Return `as_batch`, and the roles of any networkx graphs' keys.

    An estimator keeps those of its training graphs, so that a new graph is read the same way
    whatever others come with it.
    """
    items = _listed(items)
    if isinstance(items, Items):
        batch, roles = items._batch, items._roles
    else:
        converted = [_convert(index, item) for index, item in enumerate(items)]
        kinds = list(dict.fromkeys(kind for kind, _ in converted)) or ["points"]
        if len(kinds) > 1:
            raise TypeError(f"the items must be of one kind, not {' and '.join(kinds)}")
        contents = {index: arrays for index, (_, arrays) in enumerate(converted)}
        if unread := {index: item for index, item in contents.items() if is_networkx(item)}:
            read, roles = read_by_rule(unread, roles)
            contents.update(zip(unread, read, strict=True))
        batch = Batch(kinds[0], list(contents.values()), features=features_of(items))
    if len(batch) == 0:
        raise ValueError("there are no items")
    return batch, roles


def features_of(items: Sequence[ItemLike]) -> str | None:
    """Return the descriptor that the constellations among `items` name, if any does."""
    if isinstance(items, Items):
        return items._features
    names = {item.features or "" for item in items if isinstance(item, Constellation)} - {""}
    if len(names) > 1:
        raise ValueError(f"the sets name different descriptors: {' and '.join(sorted(names))}")
    return names.pop() if names else None


def _listed(items: Iterable[ItemLike]) -> Sequence[ItemLike]:
    """Return items that can be read twice, or refuse what is no collection of them."""
    if isinstance(items, str | PathLike):
        raise TypeError("expected items, not a path; read it with load_dataset(path).items")
    if not isinstance(items, Iterable) or is_networkx(items):
        raise TypeError(f"expected a sequence of items, not one {type(items).__name__}")
    if _is_one_picture(items):
        shape = np.asarray(items).shape
        raise ValueError(
            f"expected a sequence of items, but an array of shape {shape} looks like one "
            "picture; put it in a list, or pass a stack of narrow pictures as list(stack)"
        )
    return items if isinstance(items, Items) else list(items)


def _is_one_picture(items: Any) -> bool:
    """Tell whether an array's rows would be lines of pixels, with or without their channels."""
    shape = () if isinstance(items, Items) else tuple(getattr(items, "shape", ()))
    is_shaped = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4 < shape[1])
    return is_shaped and np.asarray(items).dtype == np.uint8


def _upright(index: int, image: Any) -> Any:
    """Return a Pillow image as its file would be read, or refuse one whose array would differ."""
    if image.mode not in ("L", "RGB") or "transparency" in image.info:
        alpha = " with transparency" * ("transparency" in image.info)
        raise TypeError(
            f"item {index} is an image in mode {image.mode}{alpha}; read its file with "
            "load_dataset, or convert it to L or RGB, which drops transparency and clips deep "
            "samples"
        )
    return importlib.import_module("PIL.ImageOps").exif_transpose(image)


def _convert(index: int, item: Any) -> tuple[str, Any]:
    if isinstance(item, FromArrays):
        return item._kind, item._arrays
    if is_networkx(item):
        return LabelledGraph._kind, item
    if hasattr(item, "getbands"):
        item = _upright(index, item)
    pixels = np.asarray(item) if hasattr(item, "shape") or hasattr(item, "getbands") else None
    if pixels is None or pixels.dtype != np.uint8:
        found = type(item).__name__ if pixels is None else f"an array of {pixels.dtype}"
        raise TypeError(
            f"item {index} must be a Constellation, a Graph, a LabelledGraph, a networkx graph, a "
            f"Molecule or a picture of uint8, not {found}"
        )
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(
            f"item {index} has shape {pixels.shape}, but a picture has (height, width) or "
            "(height, width, 3)"
        )
    return "pictures", np.atleast_3d(pixels)
