"""The default `cdk` as fast as NumPy can compute it.

With a linear base, the squared distance and one iteration, the kernel between two points is
exp(-|z - z'|^2) for explicit vectors z, so nearly all the work is float32 BLAS.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ALPHA, BETA, SECTORS, BANDS, RADIUS, DELTA = 0.6, 0.2, 8, 2, 2.0, 1e-6
CELLS = SECTORS * BANDS


def root_normalised(descriptors: Array) -> Array:
    """RootSIFT."""
    totals = np.maximum(descriptors.sum(axis=1, keepdims=True), 1e-30)
    return np.asarray(np.sqrt(descriptors / totals), dtype=np.float32)


def lifted(xy: Array, angle: Array, f: Array) -> Array:
    """The z of one set's points, given their normalised descriptors."""
    n = len(xy)
    offset = xy[None, :] - xy[:, None]
    reach = np.hypot(offset[..., 0], offset[..., 1]) / (RADIUS * np.sqrt(xy.var(axis=0).sum()))
    turns = (np.arctan2(offset[..., 1], offset[..., 0]) - angle[:, None]) / (2 * np.pi) % 1
    sector = (turns * SECTORS + 0.5 + DELTA).astype(int) % SECTORS
    cell = sector * BANDS + np.minimum((reach * BANDS + DELTA).astype(int), BANDS - 1)
    x, y = np.nonzero((reach > 0) & (reach <= 1 + DELTA))
    adjacency = np.zeros((n, 2 * CELLS, n), np.float32)
    adjacency[x, cell[x, y], y] = adjacency[y, CELLS + cell[x, y], x] = 1
    sums = (adjacency.reshape(-1, n) @ f).reshape(n, -1)
    length = np.linalg.norm(sums, axis=1, keepdims=True)
    psi = np.hstack([sums / np.maximum(length, 1e-30), length == 0])
    return np.hstack([f / np.float32(BETA**0.5), psi * np.float32((ALPHA / (2 * BETA)) ** 0.5)])


def strips(offsets: Array, points: int) -> Iterator[tuple[int, int]]:
    """Cuts the sets into runs of about `points` points."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], points))
    return pairwise(np.unique([*cuts, len(offsets) - 1]))


def gram(offsets: Array, xy: Array, angle: Array, descriptors: Array) -> Array:
    """The cosine-normalised Gram matrix of sets that are not empty, from its upper triangle."""
    f = root_normalised(descriptors)
    z = np.vstack([lifted(xy[a:b], angle[a:b], f[a:b]) for a, b in pairwise(offsets)])
    half_squares = np.einsum("ij,ij->i", z, z) / 2
    upper = np.zeros((len(offsets) - 1,) * 2)
    for first, last in strips(offsets, 1024):
        a, b = offsets[first], offsets[last]
        block = z[a:b] @ z[a:].T
        block -= half_squares[a:b, None]
        block -= half_squares[a:]
        block *= 2
        np.exp(block, out=block)
        by_column = np.add.reduceat(block, offsets[first:-1] - a, axis=1)
        upper[first:last, first:] = np.add.reduceat(by_column, offsets[first:last] - a, dtype=float)
    full = np.triu(upper) + np.triu(upper, 1).T
    return np.asarray(full / np.sqrt(np.outer(full.diagonal(), full.diagonal())))


def descriptor_products(f: Array, tile: int) -> None:
    """The upper triangle of F F' and nothing else, tile by tile into one buffer."""
    buffer = np.empty(tile * tile, np.float32)
    for a in range(0, len(f), tile):
        for b in range(a, len(f), tile):
            rows, columns = f[a : a + tile], f[b : b + tile]
            np.matmul(
                rows, columns.T, out=buffer[: len(rows) * len(columns)].reshape(len(rows), -1)
            )
