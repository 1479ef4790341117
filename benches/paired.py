"""Decision values on shared splits, and paired intervals as docs/evaluation.md defines them."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.intp]
REPLICATES = 400


@dataclass(frozen=True)
class Scores:
    """A row for each test of an item: the item, the split, and each class's score and truth."""

    items: Indices
    splits: Indices
    values: Reals
    truth: NDArray[np.bool_]

    def error(self, weights: Reals) -> float:
        """The weighted share of tests whose best class is wrong."""
        right = self.truth[np.arange(len(self.items)), self.values.argmax(axis=1)]
        return float(np.average(~right, weights=weights[self.items]))

    def eer(self, weights: Reals) -> float:
        """The weighted equal error rate, averaged over splits and classes."""
        rates = []
        for split in np.unique(self.splits):
            rows = self.splits == split
            for values, truth in zip(self.values[rows].T, self.truth[rows].T, strict=True):
                order = np.argsort(-values)
                own = weights[self.items[rows]][order]
                hits, alarms = (
                    np.append(0, np.cumsum(own * side)) / (own * side).sum()
                    for side in (truth[order], ~truth[order])
                )
                rates.append(np.interp(0, alarms + hits - 1, alarms))
        return float(np.mean(rates))

    def mean(self, metric: Callable[["Scores", Reals], float]) -> float:
        """A metric with equal weights, in percent."""
        return 100 * metric(self, np.ones(self.items.max() + 1))


def read_scores(path: Path, has: Callable[[str, str], bool]) -> tuple[Scores, list[str]]:
    """The scores and the names in a file of `eval --scores`. `has` takes a name and a class."""
    with path.open(encoding="utf-8") as file:
        (_, _, *classes), *rows = csv.reader(file)
    names, items = np.unique([row[0] for row in rows], return_inverse=True)
    scores = Scores(
        items,
        np.array([int(row[1]) for row in rows]),
        np.array([row[2:] for row in rows], dtype=float),
        np.array([[has(row[0], name) for name in classes] for row in rows]),
    )
    return scores, names.tolist()


def difference(own: Scores, other: Scores, metric: Callable[[Scores, Reals], float]) -> str:
    """One's metric less the other's in points, with its 95% interval."""
    if not (np.array_equal(own.items, other.items) and np.array_equal(own.splits, other.splits)):
        raise ValueError("the scores are from different splits")
    draws = np.random.default_rng(0).exponential(size=(REPLICATES, own.items.max() + 1))
    margin = 196 * np.std([metric(own, draw) - metric(other, draw) for draw in draws], ddof=1)
    estimate = own.mean(metric) - other.mean(metric)
    return f"{estimate:+.2f} [{estimate - margin:+.2f}, {estimate + margin:+.2f}]"
