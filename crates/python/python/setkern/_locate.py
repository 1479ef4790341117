"""Finding one item in another."""

from dataclasses import dataclass

import numpy as np

from . import _setkern
from ._arguments import Doubles
from ._config import watch
from ._inspect import Links
from ._items import ItemLike, as_batch


@dataclass(frozen=True, eq=False)
class Location:
    """Where `locate` found its first item in its second. It is true only if it did."""

    links: Links
    """The links that agree with the map, surest first. There are none if it was not found."""
    xy_a: Doubles
    """Where each link starts, as rows of x and y."""
    xy_b: Doubles
    """Where each ends."""
    map: str | None = None
    """``similarity``, ``affine`` or ``homography``."""
    transform: Doubles | None = None
    """The 3 × 3 matrix that takes (x, y, 1) in the first item to a multiple of it in the second."""
    outline: Doubles | None = None
    """The first item's four corners in the second, clockwise from its top left."""
    error: float | None = None
    """The root-mean-square distance between the links' ends and where the map says."""
    evidence: float | None = None
    """Minus the decimal logarithm of the chance that as many unrelated links agree with a map."""

    @property
    def found(self) -> bool:
        """Whether the first item is in the second."""
        return self.transform is not None

    def __bool__(self) -> bool:
        return self.found


def locate(
    a: ItemLike,
    b: ItemLike,
    *,
    map: str | None = None,
    max_error: float | None = None,
    seed: int | None = None,
    features: str | None = None,
    max_points: int | None = None,
    upright: bool | None = None,
    descriptor_norm: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    iterations: int | None = None,
    neighbours: int | None = None,
    sectors: int | None = None,
    frame: str | None = None,
) -> Location:
    """Find `a` in `b`, as ``setkern match --locate`` does. Each is a picture or a `Constellation`.

    `map` is ``similarity``, ``affine`` or ``homography``, and by default the simplest that explains
    the links. `max_error` is how far a kept link may be off, in the pixels of `b`. The other
    parameters are the command's options of the same names, and seldom need setting.
    """
    options = {
        "seed": seed,
        "features": features,
        "max_points": max_points,
        "upright": upright,
        "descriptor_norm": descriptor_norm,
        "alpha": alpha,
        "beta": beta,
        "iterations": iterations,
        "neighbours": neighbours,
        "sectors": sectors,
        "frame": frame,
    }
    found, kept = _setkern.locate(options, as_batch([a]), as_batch([b]), map, max_error, watch())
    rows, columns = np.array([link[:2] for link in kept], dtype=np.intp).reshape(-1, 2).T
    links = Links(rows, columns, np.array([link[2] for link in kept], dtype=np.float64))
    places = np.array([link[3:] for link in kept], dtype=np.float64).reshape(-1, 2, 2)
    if found is None:
        return Location(links, places[:, 0], places[:, 1])
    kind, transform, outline, error, evidence = found
    return Location(
        links,
        places[:, 0],
        places[:, 1],
        kind,
        np.array(transform),
        np.array(outline),
        error,
        evidence,
    )
