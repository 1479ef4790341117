"""Same or different, as ``setkern eval --pairs`` measures it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _setkern
from ._arguments import Doubles, whole
from ._config import watch
from ._items import ItemLike, as_batch
from ._kernels import Embedding, kernel_options
from ._options import Options
from ._targets import Targets
from ._transformers import SetKernel


@dataclass(frozen=True, eq=False)
class Verification:
    """The pairs of all folds, judged under one threshold.

    Attributes
    ----------
    eer, threshold
        The equal error rate, and the similarity from which a pair is taken for the same.
    eer_sd
        The standard deviation of the folds' own rates.
    det
        The DET curve, as rows of a threshold, its false accept rate and its false reject rate.
    pairs, same, similarities
        Each pair's two indices, whether they have one class, and the kernel's value.
    weights
        With `Auto`, each part's learned weight.
    """

    eer: float
    eer_sd: float
    threshold: float
    auc: float
    det: Doubles
    pairs: NDArray[np.int64]
    same: NDArray[np.bool_]
    similarities: Doubles
    weights: dict[str, float]
    options: Options


def verify_pairs(
    X: Iterable[ItemLike],
    y: ArrayLike,
    kernel: SetKernel | Embedding | None = None,
    *,
    folds: int | None = None,
) -> Verification:
    """Measure how well a kernel tells same from different, on classes that its fit has not seen.

    The classes are dealt into `folds` folds, by default up to five, under the kernel's seed. Its
    default Gram norm here is ``cosine-centred``.
    """
    folds = None if folds is None else whole("folds", folds, 2)
    options = kernel_options(kernel)
    targets = Targets.of(y)
    return Verification(**_setkern.verify_pairs(options, as_batch(X), targets, folds, watch()))
