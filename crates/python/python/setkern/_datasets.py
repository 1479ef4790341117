"""Data sets on disk."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _setkern
from ._arguments import reals, whole
from ._config import watch
from ._items import ItemLike, Items, as_batch, features_of
from ._targets import Targets, indicators


class Dataset(NamedTuple):
    """What `load_dataset` returns."""

    items: Items
    """The items. Pictures and keypoint text are decoded when they are needed."""
    labels: NDArray[Any] | None
    """Each item's class name; for multi-label data, a 0/1 matrix; `None` without labels.

    With ``regress``, each item's number.
    """
    names: list[str]
    """Each item's name, such as its path below the folder."""
    classes: list[str]
    """The class names, in the order of the matrix's columns."""


def load_dataset(
    path: str | PathLike[str],
    *,
    labels: str | PathLike[str] | None = None,
    format: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    skip_bad: bool = False,
    regress: bool = False,
    target: str | None = None,
    positions: tuple[int, int] | None = None,
    pixel_range: tuple[float, float] | str | None = None,
    background: str | None = None,
) -> Dataset:
    """Open whatever the ``setkern`` command takes as DATA, and check every item.

    Parameters
    ----------
    path
        A folder of class folders, a folder of images with a ``labels.csv``, one image, an IDX
        file, a keypoint ``.npz``, a folder of keypoint text files, a TUDataset folder, or a
        GraphML or XYZ file or a folder of them.
    labels
        A label file to use in place of the data's own labels.
    format
        For keypoint text: ``lowe``, ``colmap``, ``vlfeat`` or ``oxford``.
    limit
        Take a sample of this many items, stratified if they have classes.
    seed
        Seeds that sample.
    skip_bad
        Warn of unreadable or unlabelled items and go on without them.
    regress
        Read a number for each item in place of a class.
    target
        The column, XYZ key, GraphML graph key or ``.npz`` array that holds the numbers or the
        classes, where several could.
    positions
        The two columns of a TUDataset's node attributes, counted from 0, that are x and y.
    pixel_range
        The samples that are black and white in image files of more than 8 bits, such as
        ``(0, 4095)``; or ``"own"`` for each picture's smallest and largest.
    background
        What shows through transparent pixels: ``white``, ``black``, ``grey`` or ``none``.
    """
    sample = None if limit is None else (whole("limit", limit, 1), whole("seed", seed, 0))
    if positions is not None and np.shape(positions) != (2,):
        raise ValueError(f"positions must be two columns, such as (0, 1), not {positions!r}")
    if pixel_range is not None and not isinstance(pixel_range, str):
        pixel_range = ",".join(map(str, reals("pixel_range", pixel_range, np.float64, 2)))
    reading = {
        "labels": labels,
        "format": format,
        "skip_bad": bool(skip_bad),
        "regress": bool(regress),
        "target": target,
        "positions": None if positions is None else [whole("a column", at, 0) for at in positions],
        "pixel_range": pixel_range,
        "background": background,
    }
    batch, names, tags, targets = _setkern.open_dataset(path, reading, sample, watch())
    if not names:
        raise ValueError(f"{path} has no usable items")
    if tags is None:
        numbers = None if targets is None else np.array(targets)
        return Dataset(Items._holding(batch), numbers, names, [])
    classes, per_item = tags
    if all(len(own) == 1 for own in per_item):
        found = np.array([classes[own] for (own,) in per_item])
    else:
        found = indicators(per_item, len(classes))
    return Dataset(Items._holding(batch), found, names, classes)


def save_keypoints(
    path: str | PathLike[str],
    sets: Iterable[ItemLike],
    labels: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    classes: ArrayLike | None = None,
    features: str | None = None,
) -> None:
    """Write constellations as a keypoint ``.npz``, which the ``setkern`` command reads.

    `labels` holds a label for each set, or is a 0/1 matrix whose columns `classes` names.
    `features` names the descriptor, so that the file gets that descriptor's defaults; by default
    it is the name that the constellations carry, if any.
    """
    items = Items(sets)
    batch = as_batch(items)
    features = features or features_of(items)
    if batch.kind != "points":
        raise TypeError(f"a keypoint file holds constellations, not {batch.kind}")
    targets = None if labels is None else Targets.of(labels, classes)
    _setkern.write_keypoints(path, batch, names, targets, features, watch())
