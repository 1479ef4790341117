"""Arguments in the form that the extension module takes."""

from numbers import Integral, Real
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]
Singles = NDArray[np.float32]
_Real = TypeVar("_Real", np.float32, np.float64)


def reals(name: str, value: ArrayLike, dtype: type[_Real], *shape: int | str) -> NDArray[_Real]:
    """Convert real numbers of any type and layout. A string in `shape` stands for any length."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length: {error}") from None
    # pandas gives objects for a table of nullable or mixed columns.
    if array.dtype == object and array.ndim and all(isinstance(v, Real) for v in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        found = type(value).__name__ if array.ndim == 0 else array.dtype
        raise TypeError(f"{name} must be a dense array of real numbers, not {found}")
    lengths = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(isinstance(a, int) and a != b for a, b in lengths):
        expected = ", ".join(map(str, shape)) + "," * (len(shape) == 1)
        raise ValueError(f"{name} must have shape ({expected}), not {array.shape}")
    # A value too large for the type becomes infinite, which the Rust side refuses by position.
    with np.errstate(over="ignore"):
        return np.require(array, dtype, "A")


def square(name: str, value: ArrayLike) -> Doubles:
    """Convert an n × n matrix."""
    matrix = reals(name, value, np.float64, "n", "n")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be square, n × n, but its shape is {matrix.shape}")
    return matrix


def whole(name: str, value: object, least: int, most: int = 2**63) -> int:
    """Check a whole number."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most}, not {value}")
    return int(value)
