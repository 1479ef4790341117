"""networkx graphs as the keyed values that a GraphML file would hold.

Rust's GraphML reader then gives the keys their roles. networkx is never imported here.
"""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ._config import watch
from ._setkern import read_keyed

Roles = tuple[str | None, str | None, list[str], list[str] | None]
"""The keys of the node label, the edge label, the attributes, and x and y."""

_Data = Mapping[Hashable, Any]
_Cells = Callable[[_Data], Iterator[tuple[str, object]]]

_NUMBERS = (float, int, Real, np.bool_)


def is_networkx(item: object) -> bool:
    """Tell whether this is a networkx graph of any class."""
    module = sys.modules.get("networkx")
    return module is not None and isinstance(item, module.Graph)


def read_by_rule(graphs: Mapping[int, Any], roles: Roles | None) -> tuple[list[Any], Roles]:
    """Return the arrays of numbered graphs and their keys' roles, which are chosen unless given."""
    keyed = [_keyed(f"item {at}", graph, _node_cells, _whole) for at, graph in graphs.items()]
    if roles is not None and roles[0] is not None:
        given = {key for _, keys, *_ in keyed for key, _ in keys}
        if roles[0] not in given and any(map(len, graphs.values())):
            watch().warn(f"no node has the key {roles[0]!r}, which labelled the training graphs")
    return read_keyed(keyed, roles, watch())


def read_by_name(
    graph: Any,
    node_label: Hashable | None,
    edge_label: Hashable | None,
    attributes: Sequence[Hashable],
    position: Sequence[Hashable],
) -> Any:
    """Return the arrays of one graph, from the named keys alone."""
    nodes = _with_defaults(graph, "node", [data for _, data in graph.nodes(data=True)])
    edges = _with_defaults(graph, "edge", [data for *_, data in graph.edges(data=True)])
    for key in (*attributes, *position, node_label):
        _check_used("node", key, nodes)
    _check_used("edge", edge_label, edges)

    def columns(keys: Sequence[Hashable]) -> list[str]:
        """Name the numbers under these keys. A node that lacks one is refused by the reader."""
        cells = (_spread(key, data[key]) for key in keys for data in nodes if key in data)
        return list(dict.fromkeys(name for spread in cells for name, _ in spread))

    def node_cells(data: _Data) -> Iterator[tuple[str, object]]:
        yield "", data.get(node_label)
        for key in {*attributes, *position}:
            yield from _spread(key, data.get(key))

    def edge_cells(data: _Data) -> Iterator[tuple[str, object]]:
        yield "", data.get(edge_label)

    axes = columns(position)
    if position and nodes and len(axes) != 2:
        raise ValueError(f"a position has two numbers, x and y, not {len(axes)}")
    roles = (
        None if node_label is None else "",
        None if edge_label is None else "",
        columns(attributes),
        (axes or ["x", "y"]) if position else None,
    )
    return read_keyed([_keyed("networkx", graph, node_cells, edge_cells)], roles, watch())[0][0]


def _check_used(what: str, key: Hashable | None, members: list[_Data]) -> None:
    if key is not None and members and all(data.get(key) is None for data in members):
        known = list(dict.fromkeys(name for data in members for name in data))
        raise ValueError(f"no {what} has a value for {key!r}; their keys are {known}")


def _with_defaults(graph: Any, what: str, members: list[_Data]) -> list[_Data]:
    """Fill in the defaults that ``networkx.read_graphml`` keeps apart."""
    defaults = graph.graph.get(f"{what}_default")
    return [{**defaults, **data} for data in members] if defaults else members


def _as_vector(value: Any) -> Any:
    """Return a list, an array or a tensor of real numbers as a flat array; otherwise `None`."""
    if isinstance(value, list | tuple):
        return np.array(value) if all(isinstance(part, _NUMBERS) for part in value) else None
    if isinstance(value, np.generic) or not hasattr(value, "__array__"):
        return None
    array = np.asarray(value)
    return array.ravel() if array.dtype.kind in "biuf" else None


def _spread(key: Hashable, value: object) -> Iterator[tuple[str, object]]:
    """Give each number of a vector a key of its own."""
    if (vector := _as_vector(value)) is not None:
        yield from ((f"{key}[{at}]", number) for at, number in enumerate(vector.tolist()))
    elif value is not None:
        yield str(key), value


def _node_cells(data: _Data) -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        # networkx's generators and layouts keep a node's place under `pos`.
        place = _as_vector(value) if key == "pos" and not {"x", "y"} & data.keys() else None
        if place is not None and len(place) == 2:
            yield from zip("xy", place.tolist(), strict=True)
        else:
            yield from _spread(key, value)


def _whole(data: _Data) -> Iterator[tuple[str, object]]:
    return ((str(key), value) for key, value in data.items())


def _keyed(name: str, graph: Any, node_cells: _Cells, edge_cells: _Cells) -> Any:
    """Return the fields of Rust's ``KeyedGraph``."""
    keys: dict[tuple[str, bool], int] = {}

    def values(what: str, members: list[_Data], cells: _Cells) -> Iterator[list[tuple[int, str]]]:
        for data in _with_defaults(graph, what, members):
            yield [
                (keys.setdefault((key, isinstance(value, _NUMBERS)), len(keys)), str(value))
                for key, value in cells(data)
                if value is not None
            ]

    index = {node: at for at, node in enumerate(graph)}
    listed = list(graph.edges(data=True))
    of_nodes = values("node", [data for _, data in graph.nodes(data=True)], node_cells)
    of_edges = values("edge", [data for *_, data in listed], edge_cells)
    nodes = list(zip(map(str, graph), of_nodes, strict=True))
    edges = list(zip([(index[a], index[b]) for a, b, _ in listed], of_edges, strict=True))
    return name, list(keys), nodes, edges, graph.is_directed()
