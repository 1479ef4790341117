"""How the iteration of a context-dependent kernel settles."""

from collections.abc import Iterable
from dataclasses import dataclass

from sklearn.utils.validation import check_is_fitted

from ._config import watch
from ._items import ItemLike, as_batch
from ._transformers import SetKernel


@dataclass(frozen=True)
class Diagnostics:
    """How a kernel stands to Sahbi, Audibert and Keriven's Proposition 1 on some items.

    The conditions are sufficient for `CdkPaper` to converge, but not necessary. For `Cdk`, only the
    residuals matter.
    """

    residuals: list[float]
    """For each iteration, the 1-norm of its change to the kernel over that of the result."""
    zeta: float
    """ζ, which grows with α/β and with the points' numbers of neighbours."""
    lipschitz: float
    """ζ exp ζ, the rate in the bound of equation 7."""
    gaussian_norm: float
    """The sum of exp(-D/β) over all pairs of points."""
    condition_4: bool
    """Whether `lipschitz` is below 1."""
    condition_5: bool
    """Whether `gaussian_norm` is at least 2."""


class Iterated(SetKernel):
    """A kernel that is iterated toward a fixed point."""

    def diagnostics(self, X: Iterable[ItemLike]) -> Diagnostics:
        """Return the fitted kernel's residuals and conditions, in about a Gram matrix's time."""
        check_is_fitted(self)
        return Diagnostics(*self._fit.diagnostics(as_batch(X, self._roles), watch()))

    def energy(self, X: Iterable[ItemLike]) -> float:
        """Return the energy of the paper's equation 3 over all points of `X`.

        It is what `CdkPaper` minimises on the items that it was fitted to.
        """
        check_is_fitted(self)
        return self._fit.energy(as_batch(X, self._roles), watch())
