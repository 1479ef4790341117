"""Sets of described points, with places or with edges."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ._arguments import Doubles, Singles, reals
from ._setkern import Batch

PointArrays = tuple[Doubles, Singles, tuple[float, float] | None]
GraphArrays = tuple[Singles, int, NDArray[np.uintp], Doubles]
_Made = TypeVar("_Made", bound="FromArrays")


class FromArrays:
    """An item that is held as the arrays that a `Batch` of its kind takes."""

    _kind: ClassVar[str]
    _arrays: tuple[Any, ...]

    def _check(self, *arrays: object) -> None:
        """Keep a copy of the arrays, once the Rust side has accepted them."""
        self._arrays = Batch(self._kind, [arrays]).load(0)

    @classmethod
    def _from_arrays(cls: type[_Made], arrays: tuple[Any, ...]) -> _Made:
        made = cls.__new__(cls)
        made._arrays = arrays
        return made


class Constellation(FromArrays):
    """One object: points with a descriptor each. It may be empty.

    The arrays may have any real type and layout, and are copied. Descriptors are kept in single
    precision. NaN and infinite values are refused, and so are angles that are plainly degrees.

    Parameters
    ----------
    xy
        Shape (n, 2). x runs to the right and y down, with pixel centres at integers.
    descriptors
        Shape (n, d), raw: the kernels normalise them.
    angle
        Shape (n,), in radians from +x toward +y. The default is 0.
    scale
        Shape (n,), in pixels. No kernel reads it.
    image_size
        The width and height of the source image, over which `Nested` lays its grid.
    features
        The descriptor's name. One of setkern's, such as ``dense-sift``, gives the kernels that
        descriptor's defaults, and a fitted kernel refuses sets that name another.
    """

    _kind = "points"
    _arrays: PointArrays
    _features: str | None = None

    def __init__(
        self,
        xy: ArrayLike,
        descriptors: ArrayLike,
        angle: ArrayLike | None = None,
        *,
        scale: ArrayLike | None = None,
        image_size: tuple[float, float] | None = None,
        features: str | None = None,
    ) -> None:
        if not isinstance(features, str | None):
            raise TypeError(f"features must be a descriptor's name, not {type(features).__name__}")
        self._features = features
        located = reals("xy", xy, np.float64, "n", 2)
        count = len(located)
        places = np.column_stack(
            [
                located,
                np.zeros(count) if angle is None else reals("angle", angle, np.float64, count),
                np.ones(count) if scale is None else reals("scale", scale, np.float64, count),
            ]
        )
        if image_size is not None:
            width, height = reals("image_size", image_size, np.float64, 2)
            image_size = (width, height)
        described = reals("descriptors", descriptors, np.float32, count, "d")
        self._check(places, described, image_size)

    @classmethod
    def from_opencv(
        cls,
        keypoints: Sequence[Any],
        descriptors: ArrayLike | None,
        *,
        image_size: tuple[float, float] | None = None,
    ) -> "Constellation":
        """Convert what OpenCV's ``detectAndCompute`` returns.

        Degrees become radians, an angle of -1 becomes 0, and the scale is half of ``size``.
        Unpack binary descriptors first, with ``np.unpackbits(descriptors, axis=1)``.
        """
        try:
            rows = np.array([(*k.pt, k.angle, k.size) for k in keypoints]).reshape(-1, 4)
        except AttributeError as error:
            raise TypeError(f"keypoints must be cv2.KeyPoint objects: {error}") from None
        if descriptors is None:
            if len(rows):
                raise ValueError(f"there are {len(rows)} keypoints but no descriptors")
            descriptors = np.empty((0, 0))
        angle = np.radians(np.where(rows[:, 2] == -1, 0, rows[:, 2]))
        return cls(rows[:, :2], descriptors, angle, scale=rows[:, 3] / 2, image_size=image_size)

    def _named(self, features: str | None) -> "Constellation":
        self._features = features
        return self

    @property
    def features(self) -> str | None:
        """The descriptor's name, if it was given."""
        return self._features

    @property
    def xy(self) -> Doubles:
        """The points' places, shape (n, 2)."""
        return self._arrays[0][:, :2]

    @property
    def angle(self) -> Doubles:
        """The points' orientations in radians, shape (n,)."""
        return self._arrays[0][:, 2]

    @property
    def scale(self) -> Doubles:
        """The points' sizes in pixels, shape (n,)."""
        return self._arrays[0][:, 3]

    @property
    def descriptors(self) -> Singles:
        """The raw descriptors, shape (n, d)."""
        return self._arrays[1]

    @property
    def image_size(self) -> tuple[float, float] | None:
        """The width and height of the source image, if known."""
        return self._arrays[2]

    def __len__(self) -> int:
        return len(self.descriptors)

    def __repr__(self) -> str:
        return f"<Constellation of {len(self)} points × {self.descriptors.shape[1]} values>"


class Graph(FromArrays):
    """Described nodes whose context is given by weighted matrices: a string, a tree.

    `Cdk`, `CdkPaper`, `Sum`, `Match` and `Pyramid` compare graphs. Their options of features and
    of the partition then have no effect, and their defaults are those for keypoints. For graphs
    as data, with labels and defaults of their own, see `LabelledGraph`.

    Parameters
    ----------
    adjacency
        A SciPy sparse matrix or a NumPy array of shape (n, n), or a list with one for each kind of
        edge. Entries are weights and need not be symmetric; the largest must be from 1e-14 to 1e15.
        Graphs that are compared need equally many matrices.
    descriptors
        Shape (n, d), such as one-hot node labels.
    """

    _kind = "graphs"
    _arrays: GraphArrays

    def __init__(self, adjacency: Any, descriptors: ArrayLike) -> None:
        described = reals("descriptors", descriptors, np.float32, "n", "d")
        single = sparse.issparse(adjacency) or getattr(adjacency, "ndim", None) == 2
        if not single and not isinstance(adjacency, Iterable):
            found = type(adjacency).__name__
            raise TypeError(f"adjacency must be a matrix or a list of matrices, not {found}")
        cells = [_entries(cell, len(described)) for cell in ([adjacency] if single else adjacency)]
        if not cells:
            raise ValueError("adjacency must hold at least one matrix")
        edges = [(np.full(c.nnz, index), c.row, c.col) for index, c in enumerate(cells)]
        weights = reals("adjacency", np.concatenate([c.data for c in cells]), np.float64, "edges")
        self._check(described, len(cells), np.hstack(edges).T.astype(np.uintp), weights)

    @property
    def descriptors(self) -> Singles:
        """The raw descriptors, shape (n, d)."""
        return self._arrays[0]

    @property
    def adjacency(self) -> list[Any]:
        """A ``scipy.sparse.csr_array`` for each kind of edge."""
        _, cells, edges, weights = self._arrays
        return [
            sparse.csr_array((weights[own], tuple(edges[own, 1:].T)), shape=(len(self),) * 2)
            for own in (edges[:, 0] == cell for cell in range(cells))
        ]

    def __len__(self) -> int:
        return len(self.descriptors)

    def __repr__(self) -> str:
        return f"<Graph of {len(self)} nodes and {len(self._arrays[3])} edges>"


def _entries(matrix: Any, nodes: int) -> Any:
    """Return a matrix in coordinate form, with each entry once and no stored zeros."""
    if not sparse.issparse(matrix):
        matrix = reals("an adjacency matrix", matrix, np.float64, nodes, nodes)
    if matrix.shape != (nodes, nodes):
        expected = (nodes, nodes)
        raise ValueError(f"an adjacency matrix must have shape {expected}, not {matrix.shape}")
    entries = sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return entries
