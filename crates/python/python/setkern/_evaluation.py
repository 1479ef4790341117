"""Kernels compared on the same splits, as by ``setkern eval``."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _setkern
from ._arguments import reals, whole
from ._classifier import Classifier
from ._config import watch
from ._items import ItemLike, as_batch, with_roles
from ._kernels import Embedding, kernel_options
from ._options import Options
from ._targets import Targets, plain
from ._transformers import SetKernel

Candidate = SetKernel | Embedding | Classifier


@dataclass(frozen=True)
class Evaluation:
    """What ``setkern eval --json`` prints."""

    protocol: str
    """The items and their splits, in words."""
    results: list[dict[str, Any]]
    """One for each kernel. In all but the first, ``difference`` has the paired 95% intervals."""


def evaluate(
    X: Iterable[ItemLike],
    y: ArrayLike,
    kernels: Candidate | Sequence[Candidate] | None = None,
    *,
    classes: ArrayLike | None = None,
    folds: int | None = None,
    train_per_class: int | None = None,
    repeats: int = 1,
    test: tuple[Iterable[ItemLike], ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    tune: bool = False,
    regress: bool = False,
    pairs: bool = False,
    seed: int = 0,
    report: str | PathLike[str] | None = None,
    title: str = "Evaluation",
) -> Evaluation:
    """Judge each kernel on the same splits, and against the first, as ``setkern eval`` does.

    Parameters
    ----------
    y, classes
        Labels in the forms of `Classifier.fit`, or with `regress` a number for each item.
    kernels
        One or several. Wrap a kernel in a `Classifier` to set the options of its SVMs.
    folds
        Cross-validate in this many folds; five unless another protocol is named.
    train_per_class, repeats
        Train on so many random items of each class and test on the rest, so many times.
    test
        Train on `X`, and test on these items and their labels.
    groups
        A value for each item. Those with equal values stay on one side of every split.
    tune
        Choose the options that a kernel leaves unset, by cross-validation on each training part.
    pairs
        Tell same from different in pairs of items, on classes that the fit has not seen.
    seed
        Seeds the splits, and the kernels that have no seed.
    report, title
        A file for the page of ``--report``, and its heading.
    """
    if sum(one is not None for one in (folds, train_per_class, test)) > 1:
        raise ValueError("give only one of folds, train_per_class and test")
    if repeats != 1 and train_per_class is None:
        raise ValueError("repeats needs train_per_class")
    if train_per_class is not None and (regress or pairs):
        raise ValueError("train_per_class is for classification, not for regress or pairs")
    if pairs and (regress or groups is not None):
        raise ValueError("pairs divides the classes, so it takes neither regress nor groups")
    listed = kernels if isinstance(kernels, Sequence) else [kernels]
    if not listed:
        raise ValueError("there are no kernels")

    def truth(labels: ArrayLike) -> Targets | list[float]:
        if regress:
            return list(reals("y", plain(labels), np.float64, "items"))
        return Targets.of(labels, classes)

    batch, roles = with_roles(X)
    protocol = {
        "folds": None if folds is None else whole("folds", folds, 2),
        "train_per_class": (
            None if train_per_class is None else whole("train_per_class", train_per_class, 1)
        ),
        "repeats": whole("repeats", repeats, 1),
        "groups": None if groups is None else _numbered(groups),
        "pairs": bool(pairs),
        "tune": bool(tune),
        "seed": whole("seed", seed, 0),
        "report": report,
        "title": title,
    }
    tested = None if test is None else (as_batch(test[0], roles), truth(test[1]))
    options = [{"seed": seed, **_options(kernel)} for kernel in listed]
    printed = _setkern.evaluate(options, (batch, truth(y)), tested, protocol, watch())
    return Evaluation(**json.loads(printed))


def _options(kernel: Candidate | None) -> Options:
    given = kernel._options() if isinstance(kernel, Classifier) else kernel_options(kernel)
    return {name: value for name, value in given.items() if value is not None}


def _numbered(groups: ArrayLike) -> list[int]:
    """Give the groups numbers in the order of their first items, as the command does."""
    if np.ndim(groups) != 1:
        raise ValueError("groups must have one value for each item")
    numbers: dict[object, int] = {}
    return [numbers.setdefault(one, len(numbers)) for one in np.asarray(plain(groups)).tolist()]
