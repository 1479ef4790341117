"""The reasons for a prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import Doubles


@dataclass(frozen=True, eq=False)
class Attribution:
    """One part's term in a decision value: `total` is the sum of `points` plus `rest`.

    Attributes
    ----------
    points
        The term of each point or node. Empty if the part compares whole items.
    xy
        Where each of those points lies. Empty for the nodes of a graph.
    rest
        What belongs to no point: the constant of centring, or all of a part without points.
    """

    total: float
    points: Doubles
    xy: Doubles
    rest: float


@dataclass(frozen=True, eq=False)
class Decision:
    """One class's decision value, which is `bias` plus the totals of `parts`."""

    label: Any
    value: float
    bias: float
    parts: dict[str, Attribution]


@dataclass(frozen=True)
class Neighbour:
    """A training item that resembles a new one, by the kernel's cosine.

    `item` is its index among the training items, and `name` needs a model with thumbnails.
    """

    item: int | None
    name: str | None
    labels: list[Any]
    similarity: float


@dataclass(frozen=True, eq=False)
class Explanation:
    """The two classes with the highest decision values, and the nearest training items."""

    winner: Decision
    runner_up: Decision
    nearest: list[Neighbour]


def explanation_from(plain: tuple[Any, Any, list[Any]], labels: dict[int, Any]) -> Explanation:
    """Name the fields of what the Rust side gives. `labels` has each of its classes' labels."""

    def decision(column: int, value: float, bias: float, terms: list[Any]) -> Decision:
        parts = {
            name: Attribution(total, np.array(points), np.reshape(xy, (-1, 2)), rest)
            for name, total, points, xy, rest in terms
        }
        return Decision(labels[column], value, bias, parts)

    winner, runner_up, neighbours = plain
    nearest = [
        Neighbour(item, name, [labels[column] for column in columns], similarity)
        for item, name, columns, similarity in neighbours
    ]
    return Explanation(decision(*winner), decision(*runner_up), nearest)
