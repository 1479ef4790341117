"""Every call that setkern 0.1.0 accepted is still accepted, and means the same.

Run with that release installed, this file printed fixtures/signatures-0.1.0.txt. Never print it
again: add a file for a new release instead.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import reduce
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

import pytest

import setkern

RELEASED = Path(__file__).parent / "fixtures/signatures-0.1.0.txt"
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
PROTOCOLS = ("__call__", "__getitem__", "__iter__", "__len__")


def describe(name: str, thing: object) -> str:
    """Return the name, and the parameters without their annotations if it takes any."""
    if not callable(thing) or (isinstance(thing, type) and issubclass(thing, Warning)):
        return name
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    return f"{name}{Signature(bare)}"


def interface() -> Iterator[str]:
    """Describe the public names, and the members that setkern itself gives its classes."""
    for name in setkern.__all__:
        thing = getattr(setkern, name)
        yield describe(name, thing)
        owners = [c for c in getattr(thing, "__mro__", []) if c.__module__.startswith("setkern")]
        for member in sorted({member for owner in owners for member in vars(owner)}):
            public = not member.startswith("_") or member in PROTOCOLS
            # scikit-learn generates the requests.
            if public and not member.endswith("_request"):
                found = getattr(thing, member)
                if callable(found) or isinstance(found, property):
                    yield describe(f"{name}.{member}", found)


def breaches(released: Callable[..., object], current: Callable[..., object]) -> Iterator[str]:
    """Name the ways in which a call of `released` could fail or differ as a call of `current`."""
    before = inspect.signature(released).parameters
    now = inspect.signature(current).parameters
    for place, old in enumerate(before.values()):
        new = now.get(old.name)
        if new is None:
            yield f"{old.name} is gone"
        elif new.kind != old.kind and (
            old.kind in VARIADIC or new.kind != new.POSITIONAL_OR_KEYWORD
        ):
            yield f"{old.name} is now {new.kind.description}"
        elif old.kind < old.VAR_POSITIONAL and list(now).index(old.name) != place:
            yield f"{old.name} has moved"
        elif old.default is not old.empty and new.default != old.default:
            yield f"{old.name} has another default"
    for new in now.values():
        if new.name not in before and new.default is new.empty and new.kind not in VARIADIC:
            yield f"{new.name} is new and required"


def taking(parameters: str) -> Any:
    return eval(f"lambda {parameters}: None")


def test_released_names_take_their_released_arguments() -> None:
    lines = RELEASED.read_text().splitlines()
    assert len(lines) > len(setkern.__all__)
    faults = []
    for line in lines:
        name, bracket, parameters = line.partition("(")
        assert name.split(".")[0] in setkern.__all__
        current: Any = reduce(getattr, name.split("."), setkern)
        if bracket:
            released = taking(parameters.removesuffix(")"))
            faults += [f"{name}: {fault}" for fault in breaches(released, current)]
            # A longer tuple would not unpack.
            if isinstance(current, type) and issubclass(current, tuple):
                assert describe(name, current) == line
    assert faults == []


@pytest.mark.parametrize(
    ("current", "faults"),
    [
        ("a, b=1, d=3, *, c=2, e=4", []),
        ("a=0, b=1, c=2", []),
        ("a, b=1", ["c is gone"]),
        ("a, *, b=1, c=2", ["b is now keyword-only"]),
        ("a, d=3, b=1, *, c=2", ["b has moved"]),
        ("a, b=1, *, c=3", ["c has another default"]),
        ("a, b=1, *, c=2, d", ["d is new and required"]),
    ],
)
def test_additions_pass_and_breaks_are_named(current: str, faults: list[str]) -> None:
    assert list(breaches(taking("a, b=1, *, c=2"), taking(current))) == faults


if __name__ == "__main__":
    print(*interface(), sep="\n")
