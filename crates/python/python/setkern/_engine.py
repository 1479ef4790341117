"""The four long jobs of the transformers, on this machine."""

from typing import Any

from ._arguments import Doubles, Singles
from ._config import Watch
from ._options import Options
from ._setkern import Batch, Fit


class Engine:
    """Runs the jobs of one call."""

    def __init__(self, watch: Watch) -> None:
        self.watch = watch

    def extract(self, options: Options, batch: Batch) -> list[Any]:
        """Return the arrays of each item's constellation."""
        return batch.extract(options, self.watch)

    def fit(self, options: Options, batch: Batch) -> Fit:
        """Fit the kernel that `options` describe."""
        return Fit.compute(options, batch, self.watch)

    def gram(self, fit: Fit, rows: Batch, columns: Batch | None) -> Doubles:
        """Return the Gram matrix of `rows`, among themselves or against `columns`."""
        return fit.gram(rows, columns, self.watch)

    def embed(self, fit: Fit, batch: Batch) -> Singles:
        """Return each item's vector."""
        return fit.embed(batch, self.watch)
