"""Looking inside kernels and Gram matrices."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _setkern
from ._arguments import Doubles, square
from ._config import watch
from ._items import ItemLike, as_batch
from ._kernels import kernel_options
from ._transformers import SetKernel


@dataclass(frozen=True)
class Definiteness:
    """What the eigenvalues of a Gram matrix say."""

    verdict: str
    """``positive-definite``, ``positive-semidefinite`` or ``indefinite``."""
    min_eigenvalue: float
    max_eigenvalue: float
    rank: int
    negative_eigenvalues: int
    tolerance: float
    """The magnitude up to which an eigenvalue counted as zero."""


class Links(NamedTuple):
    """Correspondences between the points of two sets, in the order of the first's."""

    a: NDArray[np.intp]
    """Each link's point of the first set."""
    b: NDArray[np.intp]
    """Its point of the second set."""
    score: Doubles
    """The kernel's value between them."""


def definiteness(gram: ArrayLike, *, tolerance: float | None = None) -> Definiteness:
    """Judge a symmetric matrix as ``setkern check`` does, in O(n³) time.

    An eigenvalue counts as zero up to `tolerance` times the largest; the default is 10⁻⁶.
    """
    return Definiteness(*_setkern.definiteness(square("the Gram matrix", gram), tolerance, watch()))


def point_block(a: ItemLike, b: ItemLike, kernel: SetKernel | None = None) -> Doubles:
    """Return the kernel between the points of `a` (rows) and of `b` (columns).

    `kernel` is a `Cdk` (the default), a `CdkPaper` or a `Sum`. Only its parameters are read: a
    kernel that needs fitting is fitted to these two items. The points of a graph are its nodes.
    Molecules have no such block.
    """
    return _setkern.point_block(kernel_options(kernel), as_batch([a, b]), watch())


def match_points(
    a: ItemLike, b: ItemLike, kernel: SetKernel | None = None, *, one_to_one: bool = False
) -> Links:
    """Link the points of two items by their `point_block`, as ``setkern match`` does.

    Each point of `a` takes its best match. With `one_to_one`, no point is used twice and the sum
    of the scores is greatest.
    """
    block = point_block(a, b, kernel)
    links = _setkern.correspondences(block, one_to_one, watch())
    rows, columns = np.array(links, dtype=np.intp).reshape(-1, 2).T
    return Links(rows, columns, block[rows, columns])
