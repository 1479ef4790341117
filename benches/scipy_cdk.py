"""`cdk` on the graphs of a TUDataset folder, as fast as SciPy can compute it.

The options are `context-norm mean`, `levels all` and a Gaussian base. Runs of graphs are compared
as one block-diagonal graph, in float32 blocks that stay in cache, and only the lower triangle is
computed. SciPy's sparse products and NumPy's passes release the GIL, so threads share the blocks.

    python benches/scipy_cdk.py FOLDER [--threads N] [--output GRAM.npy]
"""

import argparse
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse  # type: ignore[import-untyped, unused-ignore]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

Array = NDArray[Any]

ALPHA, BETA, ITERATIONS, HOPS = 1.5, 0.5, 3, 2
RUN = 256
# exp of less would be subnormal, or make the sums so, which is slow.
FLOOR = np.float32(-80)


@dataclass
class Graphs:
    """All graphs as one, with graph i on the nodes `offsets[i]` to `offsets[i + 1]`."""

    offsets: Array
    edges: Array
    edge_labels: Array
    labels: Array
    attributes: Array


@dataclass
class Run:
    """Consecutive graphs, ready to be compared."""

    graphs: slice
    # The product of one run's `left` and another's `right` is -D/beta.
    left: Array
    right: Array
    cells: list[Any]
    # The cells side by side, and the matrix that adds up each graph's nodes.
    joined: Any
    members: Any
    halves: list[Array] = field(default_factory=list)


def read(folder: Path) -> Graphs:
    """The undirected graphs of a TUDataset folder, none of them empty."""

    def table(part: str, kind: type, missing: tuple[int, int] = (0, 0)) -> Array:
        for path in folder.glob(f"*_{part}.txt"):
            return np.loadtxt(path, dtype=kind, delimiter=",", ndmin=2)
        return np.zeros(missing, kind)

    edges = table("A", int) - 1
    owners = table("graph_indicator", int)[:, 0]
    return Graphs(
        offsets=np.cumsum(np.bincount(owners)),
        edges=edges,
        edge_labels=table("edge_labels", int, (len(edges), 1))[:, 0],
        labels=table("node_labels", int, (len(owners), 1))[:, 0],
        attributes=table("node_attributes", float, (len(owners), 0)),
    )


def descriptors(graphs: Graphs) -> Array:
    """One-hot labels, then the attributes at a total variance of 1."""
    varying = graphs.attributes[:, np.ptp(graphs.attributes, axis=0) > 0]
    scale = varying.std(axis=0) * np.sqrt(varying.shape[1])
    one_hot = graphs.labels[:, None] == np.unique(graphs.labels)
    return np.hstack([one_hot, (varying - varying.mean(axis=0)) / scale])


def cells(graphs: Graphs) -> Iterator[Any]:
    """A matrix for each edge label, then for each distance from 2 to `HOPS`."""
    n = len(graphs.labels)

    def adjacency(edges: Array) -> Any:
        matrix = sparse.csr_array((np.ones(len(edges), bool), edges.T), shape=(n, n))
        return matrix + matrix.T

    for label in np.unique(graphs.edge_labels):
        yield adjacency(graphs.edges[graphs.edge_labels == label])
    step = adjacency(graphs.edges) + sparse.eye_array(n, dtype=bool)
    near = step
    for _ in range(2, HOPS + 1):
        wider = near @ step
        yield wider > near
        near = wider


def runs(graphs: Graphs) -> Iterator[Run]:
    """Cuts the graphs into runs of about `RUN` nodes."""
    offsets = graphs.offsets
    f = descriptors(graphs) / np.sqrt(BETA)
    squares = (f * f).sum(axis=1, keepdims=True)
    left = np.hstack([2 * f, -squares, np.ones_like(squares)]).astype(np.float32)
    right = np.hstack([f, np.ones_like(squares), -squares]).astype(np.float32)
    matrices = [cell.astype(np.float32).tocsr() for cell in cells(graphs)]
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], RUN))
    for first, last in pairwise(np.unique([*cuts, len(offsets) - 1])):
        a, b = offsets[first], offsets[last]
        own = [cell[a:b, a:b] for cell in matrices]
        ones = np.ones(b - a, np.float32)
        members = sparse.csr_array((ones, np.arange(b - a), offsets[first : last + 1] - a))
        yield Run(
            slice(first, last), left[a:b], right[a:b], own, sparse.hstack(own, "csr"), members
        )


def context(a: Run, b: Run, kernel: Array) -> Array:
    """The transpose of the sum of P K Q'. For symmetric cells that is half the context."""
    turned = np.empty((len(a.cells), *kernel.shape[::-1]), np.float32)
    for cell, out in zip(a.cells, turned, strict=True):
        out[...] = (cell @ kernel).T
    return np.asarray(b.joined @ turned.reshape(-1, len(kernel)))


def levels(a: Run, b: Run, gains: list[float]) -> Iterator[Array]:
    """The kernel between the nodes at each iteration, transposed at the odd ones."""
    exponents = [a.left @ b.right.T, b.left @ a.right.T]
    kernel = np.exp(np.maximum(exponents[0], FLOOR))
    yield kernel
    for t, gain in enumerate(gains):
        kernel = context(a, b, kernel)
        a, b = b, a
        kernel -= a.halves[t][:, None]
        kernel -= b.halves[t]
        kernel *= np.float32(gain)
        kernel += exponents[(t + 1) % 2]
        np.maximum(kernel, FLOOR, out=kernel)
        yield np.exp(kernel, out=kernel)


def gram(graphs: Graphs, threads: int) -> Array:
    """The unnormalised Gram matrix."""
    parts = list(runs(graphs))
    gains: list[float] = []
    lower = np.zeros((len(graphs.offsets) - 1,) * 2)

    def measure(run: Run) -> float:
        *_, kernel = levels(run, run, gains)
        run.halves.append(context(run, run, kernel).diagonal() / 2)
        return 2 * float(run.halves[-1].sum(dtype=float))

    def fill(row: int) -> None:
        a = parts[row]
        for b in parts[: row + 1]:
            for t, kernel in enumerate(levels(a, b, gains)):
                down, across = (b, a) if t % 2 else (a, b)
                sums = across.members @ (down.members @ kernel).T
                lower[a.graphs, b.graphs] += sums if t % 2 else sums.T

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for _ in range(ITERATIONS):
            mean = sum(pool.map(measure, parts)) / len(graphs.labels)
            gains.append(ALPHA / BETA / (mean or 1))
        list(pool.map(fill, reversed(range(len(parts)))))
    return np.asarray(np.tril(lower) + np.tril(lower, -1).T)


def main() -> None:
    """Prints the seconds that the matrix takes, without the reading."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--output", type=Path)
    arguments = parser.parse_args()
    graphs = read(arguments.folder)
    start = time.perf_counter()
    matrix = gram(graphs, arguments.threads)
    print(f"{time.perf_counter() - start:.3f}")
    if arguments.output:
        np.save(arguments.output, matrix)


if __name__ == "__main__":
    main()
