"""Where long calls run, and who hears of their progress."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ._arguments import whole
from ._setkern import parse_memory

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[str, int, int], object]

_MOST_THREADS = 4096


class SetkernWarning(UserWarning):
    """Something that may spoil a result, such as an item without keypoints."""


def _warn(message: str) -> None:
    warnings.warn(message, SetkernWarning, stacklevel=3)


def _print_progress(stage: str, done: int, total: int) -> None:
    end = "\n" if done >= total else ""
    print(f"\r{stage}: {done:,} of {total:,}", end=end, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Watch:
    """The settings of a long call. The extension module reads all but Dask's."""

    threads: int | None = None
    progress: Progress | None = None
    warn: Callable[[str], object] = _warn
    client: "Client | None" = None
    group_size: int | None = None
    memory: int | None = None


_CURRENT: ContextVar[Watch] = ContextVar("setkern")


def watch() -> Watch:
    """Return the settings in force."""
    return _CURRENT.get(Watch())


@contextmanager
def config_context(
    *,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: "Client | None" = None,
    group_size: int | None = None,
    memory: int | str | None = None,
) -> Iterator[None]:
    """Set how the calls inside a ``with`` block run, in this thread. No setting changes a result.

    Parameters
    ----------
    threads
        Threads for each call. The default is ``RAYON_NUM_THREADS``, or one for each core.
    progress
        `True` prints progress to standard error. A function is called with the stage's name, the
        units done and their total.
    client
        A ``dask.distributed.Client``, on which the transformers then do their work.
    group_size
        With a client, the items in a group; a task takes one or two groups. The default gives
        each of the cluster's threads several tasks, and is at most 512.
    memory
        The most that this process should hold, in bytes or as ``"8G"``. Work that is foreseen to
        need more is refused. The default is what the machine and the job's limits leave.
    """
    new = watch()
    if threads is not None:
        new = replace(new, threads=whole("threads", threads, 1, _MOST_THREADS))
    if isinstance(progress, bool):
        new = replace(new, progress=_print_progress if progress else None)
    elif callable(progress):
        new = replace(new, progress=progress)
    elif progress is not None:
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")
    if client is not None:
        if not hasattr(client, "nthreads"):
            found = type(client).__name__
            raise TypeError(f"client must be a dask.distributed.Client, not {found}")
        new = replace(new, client=client)
    if group_size is not None:
        new = replace(new, group_size=whole("group_size", group_size, 1))
    if memory is not None:
        new = replace(new, memory=parse_memory(str(memory)))
    token = _CURRENT.set(new)
    try:
        yield
    finally:
        _CURRENT.reset(token)
