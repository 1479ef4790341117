"""GraKeL's kernels on the graphs of a TUDataset folder, with scikit-learn's SVM."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import grakel  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from scipy import sparse  # type: ignore[import-untyped, unused-ignore]
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.svm import SVC

from scipy_cdk import Array, Graphs, descriptors

COSTS = (1, 10, 100)
# For every node, GraphHopper keeps a square table as wide as the longest path: gigabytes past this.
GRAPH_HOPPER_NODES = 200


def converted(graphs: Graphs, values: Array) -> list[list[Any]]:
    """Each graph's adjacency matrix, and one of `values` for each of its nodes."""
    n = len(graphs.labels)
    joined = sparse.csr_array((np.ones(len(graphs.edges), bool), graphs.edges.T), shape=(n, n))
    return [
        [joined[a:b, a:b].toarray().astype(float), dict(enumerate(values[a:b]))]
        for a, b in pairwise(graphs.offsets)
    ]


def wl(labelled: list[list[Any]], iterations: int) -> Array:
    """The unnormalised Weisfeiler-Lehman subtree kernel."""
    return np.asarray(grakel.WeisfeilerLehman(n_iter=iterations).fit_transform(labelled), float)


def graph_hopper(described: list[list[Any]]) -> Array:
    """GraphHopper with GraKeL's default, the linear kernel between nodes."""
    # GraKeL fails on a graph of one node. A second, whose values are 0, adds nothing to the kernel.
    padded = [
        [np.zeros((2, 2)), {0: nodes[0], 1: 0 * nodes[0]}] if len(nodes) == 1 else [edges, nodes]
        for edges, nodes in described
    ]
    return np.asarray(grakel.GraphHopper().fit_transform(padded))


def candidates(graphs: Graphs) -> Iterator[tuple[str, list[Array]]]:
    """Some kernels' names, each with the matrices among which its tuning chooses."""
    labelled = converted(graphs, graphs.labels)
    yield "WL", [wl(labelled, iterations) for iterations in (1, 3, 5)]
    if graphs.attributes.size and np.diff(graphs.offsets).max() <= GRAPH_HOPPER_NODES:
        described = converted(graphs, descriptors(graphs))
        yield "GraphHopper", [graph_hopper(described)]


def hits(matrices: list[Array], classes: Array, folds: Array, groups: Array) -> Array:
    """Whether each graph is classified rightly, with the matrix and cost chosen on inner folds."""
    lengths = [np.sqrt(np.maximum(matrix.diagonal(), 1e-300)) for matrix in matrices]
    cosines = [matrix / d / d[:, None] for matrix, d in zip(matrices, lengths, strict=True)]
    right = np.zeros(len(classes), bool)
    for fold in np.unique(folds):
        train = np.flatnonzero(folds != fold)
        test = np.flatnonzero(folds == fold)
        splitter = StratifiedGroupKFold(4, shuffle=True, random_state=0)
        inner = list(splitter.split(train, classes[train], groups[train]))
        trials = []
        for matrix in cosines:
            part = matrix[np.ix_(train, train)]
            for cost in COSTS:
                svm = SVC(kernel="precomputed", C=cost)
                score = cross_val_score(svm, part, classes[train], cv=inner).mean()
                trials.append((score, svm, matrix))
        _, svm, matrix = max(trials, key=lambda trial: trial[0])
        svm.fit(matrix[np.ix_(train, train)], classes[train])
        right[test] = svm.predict(matrix[np.ix_(test, train)]) == classes[test]
    return right
