"""The transformers' jobs as tasks of a ``dask.distributed`` cluster.

Items are cut into groups, and a task depends on the one or two groups that it reads, so Dask sends
a worker no others. A group is the argument of a task and is not scattered: the scheduler then keeps
it, and can redo whatever a lost worker held.
"""

import math
import pickle
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, cast

import distributed
import numpy as np

from ._arguments import Doubles, Singles
from ._config import SetkernWarning, Watch
from ._engine import Engine
from ._options import Options
from ._setkern import Batch, Fit, Fitting, warn_if_degenerate

_T = TypeVar("_T")
if TYPE_CHECKING:
    _Future = distributed.Future[Any]
else:
    # It takes a type argument only since Dask 2025.11.
    _Future = distributed.Future
_Groups = list[tuple[slice, _Future]]

_LARGEST_GROUP = 512
_TASKS_PER_THREAD = 4


class _Group:
    """Consecutive items on a worker."""

    def __init__(self, batch: Batch, start: int, size: int) -> None:
        self.batch, self.start, self.size = batch, start, size

    def __sizeof__(self) -> int:
        """Tell Dask what moving the group costs."""
        return self.size

    def __str__(self) -> str:
        return f"items {self.start} to {self.start + len(self.batch) - 1}"


def _on_worker(job: Callable[[Watch], _T], *groups: _Group | None) -> _T:
    """Run a job on the task's one thread. Its messages say which items they count from."""
    place = " and ".join(str(group) for group in groups if group is not None)

    def located(message: object) -> str:
        return f"{message} (counting within {place})"

    try:
        return job(Watch(1, warn=lambda text: distributed.warn(located(text), SetkernWarning)))
    except ValueError as error:
        raise ValueError(located(error)) from None


def _unpack(pickled: bytes, start: int) -> _Group:
    return _Group(pickle.loads(pickled), start, len(pickled))


def _share(value: _T) -> _T:
    return value


def _extract(options: Options, group: _Group) -> list[Any]:
    return _on_worker(lambda watch: group.batch.extract(options, watch), group)


def _measure(fitting: Fitting, group: _Group, earlier: _Group | None) -> bytes:
    other = None if earlier is None else earlier.batch
    return _on_worker(lambda watch: fitting.measure(group.batch, other, watch), group, earlier)


def _reduce(fitting: Fitting, tallies: list[bytes]) -> Fitting:
    return fitting.advanced(tallies)


def _store(fit: Fit, group: _Group) -> _Group:
    stored = _on_worker(lambda watch: fit.store(group.batch, watch), group)
    return _Group(stored, group.start, len(pickle.dumps(stored)))


def _tile(fit: Fit, rows: _Group, columns: _Group | None) -> Doubles:
    other = None if columns is None else columns.batch
    return _on_worker(lambda watch: fit.gram(rows.batch, other, watch), rows, columns)


def _embed(fit: Fit, group: _Group) -> Singles:
    return _on_worker(lambda watch: fit.embed(group.batch, watch), group)


class Cluster(Engine):
    """Runs the jobs of one call on a client's workers."""

    def __init__(self, watch: Watch, client: distributed.Client) -> None:
        super().__init__(watch)
        # Much of the client has no annotations.
        self._client = cast(Any, client)
        self._tasks = _TASKS_PER_THREAD * max(1, sum(self._client.nthreads().values()))
        self._sent: dict[tuple[Batch, int], _Groups] = {}

    def extract(self, options: Options, batch: Batch) -> list[Any]:
        """Return the arrays of each item's constellation."""
        tasks = [self._submit(_extract, options, g) for _, g in self._groups(batch, self._tasks)]
        parts = dict(self._results("features", tasks))
        return [arrays for index in range(len(tasks)) for arrays in parts[index]]

    def fit(self, options: Options, batch: Batch) -> Fit:
        """Fit the kernel. Each pass of ``cdk-paper`` is a task for each tile and one to reduce."""
        fitting = Fitting.start(options, batch, self.watch)
        while (fit := fitting.fit()) is None:
            state = self._submit(_share, fitting)
            groups = [group for _, group in self._groups(batch, self._side)]
            tallies = [
                self._submit(_measure, state, group, earlier)
                for index, group in enumerate(groups)
                for earlier in [None, *(groups[:index] if fitting.is_pairwise() else [])]
            ]
            tasks = [*tallies, self._submit(_reduce, state, tallies)]
            fitting = dict(self._results("normalisers", tasks))[len(tallies)]
        return fit

    def gram(self, fit: Fit, rows: Batch, columns: Batch | None) -> Doubles:
        """Return the Gram matrix, from a task for each tile; of a square one, the lower half."""
        gram = np.empty((len(rows), len(rows if columns is None else columns)))
        shared = self._submit(_share, fit)

        def stored(batch: Batch) -> _Groups:
            groups = self._groups(batch, self._side)
            return [(span, self._submit(_store, shared, group)) for span, group in groups]

        left = stored(rows)
        top = left if columns is None else stored(columns)
        spans, tasks = [], []
        for index, (down, group) in enumerate(left):
            for across, other in top[: index + 1] if columns is None else top:
                spans.append((down, across))
                tasks.append(self._submit(_tile, shared, group, None if other is group else other))
        for index, tile in self._results("Gram tiles", tasks):
            down, across = spans[index]
            gram[down, across] = tile
            if columns is None:
                gram[across, down] = tile.T
        if columns is None:
            warn_if_degenerate(gram, self.watch)
        return gram

    def embed(self, fit: Fit, batch: Batch) -> Singles:
        """Return each item's vector."""
        shared = self._submit(_share, fit)
        tasks = [self._submit(_embed, shared, g) for _, g in self._groups(batch, self._tasks)]
        parts = dict(self._results("embedding", tasks))
        return np.concatenate([parts[index] for index in range(len(tasks))])

    @property
    def _side(self) -> int:
        """The number of groups whose triangle of tiles makes enough tasks."""
        return math.ceil(math.sqrt(2 * self._tasks))

    def _groups(self, batch: Batch, count: int) -> _Groups:
        """Send the items once, in about `count` groups."""
        size = self.watch.group_size or min(_LARGEST_GROUP, math.ceil(len(batch) / count))
        if (batch, size) not in self._sent:
            groups = self._sent[batch, size] = []
            for start in range(0, len(batch), size):
                end = min(start + size, len(batch))
                pickled = pickle.dumps(batch.select(range(start, end)))
                groups.append((slice(start, end), self._submit(_unpack, pickled, start)))
        return self._sent[batch, size]

    def _submit(self, function: Callable[..., object], *arguments: object) -> _Future:
        with warnings.catch_warnings():
            # Dask's advice is to scatter, and scattered data dies with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            future: _Future = self._client.submit(function, *arguments, pure=False)
        return future

    def _results(self, stage: str, tasks: list[_Future]) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result as it ends. An exception cancels the rest."""
        index = {task.key: at for at, task in enumerate(tasks)}
        finished: Any = distributed.as_completed
        try:
            for done, task in enumerate(finished(tasks, loop=self._client.loop), 1):
                yield index[task.key], task.result()
                task.release()
                if self.watch.progress is not None:
                    self.watch.progress(stage, done, len(tasks))
        except BaseException:
            self._client.cancel(tasks)
            raise
