"""Graphs as data, and points in space."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Doubles, Singles, reals, whole
from ._networkx import is_networkx, read_by_name
from ._setkern import as_labels
from ._sets import FromArrays

_Texts = list[str] | None

_MOST_NODES = 2**32 - 1


class LabelledGraph(FromArrays):
    """Nodes and edges, with whatever labels, attributes and positions they have.

    It is what the ``setkern`` command reads from a TUDataset folder or a GraphML file, and the
    kernels give it the defaults for graphs. It may have no nodes or no edges, self-loops and
    repeated edges. The arguments are copied.

    Parameters
    ----------
    nodes
        The number of nodes, n.
    edges
        Shape (e, 2): the two nodes of each edge, counted from 0.
    node_labels, edge_labels
        A label for each node or edge. Labels are compared as text, in which ``6.0`` is ``6``.
    attributes
        Shape (n, d), kept in single precision. The kernels standardise them.
    positions
        Shape (n, 2): where the nodes lie in the plane.
    directed
        Whether an edge leads only from its first node to its second.
    """

    _kind = "labelled graphs"
    _arrays: tuple[NDArray[np.uint32], bool, _Texts, _Texts, Singles, Doubles | None, _Texts]

    def __init__(
        self,
        nodes: int,
        edges: ArrayLike = (),
        *,
        node_labels: Iterable[object] | None = None,
        edge_labels: Iterable[object] | None = None,
        attributes: ArrayLike | None = None,
        positions: ArrayLike | None = None,
        directed: bool = False,
    ) -> None:
        count = whole("nodes", nodes, 0, _MOST_NODES)
        self._check(
            _ends(edges, count),
            bool(directed),
            _texts("node_labels", node_labels),
            _texts("edge_labels", edge_labels),
            _rows("attributes", attributes, count),
            None if positions is None else reals("positions", positions, np.float64, count, 2),
            None,
        )

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        node_label: Hashable | None = None,
        edge_label: Hashable | None = None,
        attributes: str | Sequence[Hashable] = (),
        position: str | Sequence[Hashable] = (),
    ) -> "LabelledGraph":
        """Convert a networkx graph of any class, reading only the keys that are named.

        The estimators also take networkx graphs as they are, and then choose the keys by the rule
        for GraphML files. The nodes keep the order of ``graph.nodes``.

        Parameters
        ----------
        graph
            A ``Graph``, ``DiGraph``, ``MultiGraph`` or ``MultiDiGraph``.
        node_label, edge_label
            The key of the labels. A node or an edge that lacks it has the empty label.
        attributes
            A key or a list of keys, under each of which every node has a number or a vector.
        position
            The key of a pair of numbers, or the keys of x and y. They are attributes only if
            `attributes` names them too.
        """
        if not is_networkx(graph):
            raise TypeError(f"expected a networkx graph, not {type(graph).__name__}")
        numbers = [attributes] if isinstance(attributes, str) else attributes
        axes = [position] if isinstance(position, str) else position
        return cls._from_arrays(read_by_name(graph, node_label, edge_label, numbers, axes))

    @property
    def edges(self) -> NDArray[np.intp]:
        """The two nodes of each edge, shape (e, 2)."""
        return self._arrays[0].astype(np.intp)

    @property
    def directed(self) -> bool:
        """Whether an edge leads only from its first node to its second."""
        return self._arrays[1]

    @property
    def node_labels(self) -> list[str] | None:
        """Each node's label, if they have any."""
        return self._arrays[2]

    @property
    def edge_labels(self) -> list[str] | None:
        """Each edge's label, if they have any."""
        return self._arrays[3]

    @property
    def attributes(self) -> Singles:
        """The raw attributes, shape (n, d), where d may be 0."""
        return self._arrays[4]

    @property
    def attribute_names(self) -> list[str] | None:
        """The keys that the attributes were read from, if any. A fitted kernel refuses others."""
        return self._arrays[6]

    @property
    def positions(self) -> Doubles | None:
        """Where the nodes lie, shape (n, 2), if that is known."""
        return self._arrays[5]

    def __len__(self) -> int:
        return len(self.attributes)

    def __repr__(self) -> str:
        return f"<LabelledGraph of {len(self)} nodes and {len(self._arrays[0])} edges>"


class Molecule(FromArrays):
    """Points in space, each with an element or else with a descriptor. It has no periodic cell.

    Parameters
    ----------
    positions
        Shape (n, 3). The default ``cutoff`` suits ångströms.
    elements
        Each atom's symbol, in any letter case, or its atomic number.
    descriptors
        Shape (n, d), for points that are not atoms.
    """

    _kind = "molecules"
    _arrays: tuple[Doubles, _Texts, Singles]

    def __init__(
        self,
        positions: ArrayLike,
        elements: Iterable[str | int] | None = None,
        *,
        descriptors: ArrayLike | None = None,
    ) -> None:
        if (elements is None) == (descriptors is None):
            raise TypeError("a molecule needs either elements or descriptors")
        places = reals("positions", positions, np.float64, "n", 3)
        described = _rows("descriptors", descriptors, len(places))
        self._check(places, _texts("elements", elements), described)

    @classmethod
    def from_ase(cls, atoms: Any) -> "Molecule":
        """Convert ``ase.Atoms``. A periodic structure is refused."""
        if not hasattr(atoms, "pbc"):
            raise TypeError(f"expected ase.Atoms, not {type(atoms).__name__}")
        if any(atoms.pbc):
            raise ValueError("the structure is periodic, and setkern compares only finite ones")
        return cls(atoms.positions, atoms.numbers)

    @property
    def positions(self) -> Doubles:
        """Where the points lie, shape (n, 3)."""
        return self._arrays[0]

    @property
    def elements(self) -> list[str] | None:
        """Each atom's symbol, unless the points have descriptors instead."""
        return self._arrays[1]

    @property
    def descriptors(self) -> Singles:
        """The raw descriptors, shape (n, d), where d is 0 for atoms."""
        return self._arrays[2]

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"<Molecule of {len(self)} {'points' if self.elements is None else 'atoms'}>"


def _ends(edges: ArrayLike, nodes: int) -> NDArray[np.uint32]:
    is_empty = isinstance(edges, Sized) and len(edges) == 0
    ends = reals("edges", np.empty((0, 2)) if is_empty else edges, np.float64, "e", 2)
    wrong = np.argwhere((ends < 0) | (ends >= nodes) | (ends != np.floor(ends)))
    if len(wrong):
        edge, end = wrong[0]
        raise ValueError(
            f"edge {edge} ends at {ends[edge, end]:.15g}, which is not one of the {nodes} nodes, "
            "counted from 0"
        )
    return ends.astype(np.uint32)


def _texts(name: str, labels: Iterable[object] | None) -> _Texts:
    if labels is None:
        return None
    # Iterating over these would give letters, or keys in place of their values.
    if isinstance(labels, str | Mapping) or not isinstance(labels, Iterable):
        raise TypeError(f"{name} must be a list, not {type(labels).__name__}")
    return as_labels([str(label) for label in labels])


def _rows(name: str, values: ArrayLike | None, count: int) -> Singles:
    if values is None:
        return np.empty((count, 0), np.float32)
    return reals(name, values, np.float32, count, "d")
