"""The kernels and their parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from sklearn.utils.validation import check_is_fitted

from ._arguments import Singles
from ._items import Item, as_batch
from ._options import Options, documented, options_of, parameters_for
from ._setkern import Fit
from ._transformers import FromPictures, ItemTransformer, SetKernel, engine


@dataclass(kw_only=True, eq=False, repr=False)
class _Named(SetKernel, FromPictures):
    _name: ClassVar[str]

    descriptor_norm: str | None = None
    whiten: bool | None = None
    gram_norm: str | None = None
    seed: int | None = None

    def _options(self) -> Options:
        return {"kernel": self._name, **options_of(self)}


@dataclass(kw_only=True, eq=False, repr=False)
class _Pointwise(_Named):
    base: str | None = None
    beta: float | None = None
    distance: str | None = None
    codebook: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Contextual(_Pointwise):
    alpha: float | None = None
    iterations: int | None = None
    tolerance: float | None = None
    sectors: int | None = None
    bands: int | None = None
    radius: float | None = None
    radius_px: float | None = None
    neighbours: int | None = None
    angles: str | None = None
    frame: str | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Cdk(_Contextual):
    """The context-dependent kernel, with each point's context brought to unit length.

    It is positive definite, and a pair's value depends on no third set. See `SetKernel`.
    """

    _name = "cdk"

    rank: int | None = None


@documented
class CdkPaper(_Contextual):
    """The context-dependent kernel of Sahbi, Audibert and Keriven's Proposition 1.

    Fitting finds its normalisers, in one pass over all pairs for each iteration. See `SetKernel`.
    """

    _name = "cdk-paper"


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Sum(_Pointwise):
    """The context-free kernel: the base kernel summed over all pairs of points. See `SetKernel`."""

    _name = "sum"

    rank: int | None = None


@documented
class Match(_Pointwise):
    """The mean best match in both directions. It is indefinite. See `SetKernel`."""

    _name = "match"


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Pyramid(_Named):
    """Grauman and Darrell's pyramid match, on a fitted vocabulary tree. See `SetKernel`."""

    _name = "pyramid"

    depth: int | None = None
    branching: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Nested(_Named):
    """Cuturi and Fukumizu's kernel on nested histograms of visual words or of colours.

    For colours, give it pictures and ``features="colour"``. `lam` is λ. See `SetKernel`.
    """

    _name = "nested"

    depth: int | None = None
    branching: int | None = None
    epsilon: float | None = None
    lam: float | None = None
    psi: str | None = None
    codebook: int | None = None


@documented
@dataclass(eq=False, repr=False)
class Combination(SetKernel):
    """A weighted sum or a product of kernels, each normalised on its own. See `SetKernel`.

    Parameters
    ----------
    kernels
        The parts. Given pictures, each may extract features of its own.
    weights
        Each part's factor in a sum, or its whole power in a product.
    """

    kernels: Sequence["SetKernel | Embedding"]
    _: KW_ONLY
    weights: Sequence[float] | None = None
    combine: str | None = None
    seed: int | None = None

    def _options(self) -> Options:
        weights = [None] * len(self.kernels) if self.weights is None else self.weights
        if not self.kernels or len(weights) != len(self.kernels):
            raise ValueError(
                "a combination needs at least one kernel and a weight for each, not "
                f"{len(self.kernels)} kernels and {len(weights)} weights"
            )
        parts = zip(self.kernels, weights, strict=True)
        return {
            **options_of(self),
            "parts": [{**kernel_options(part), "weight": weight} for part, weight in parts],
        }


@dataclass(eq=False, repr=False)
class Embedding(ItemTransformer):
    """One vector for each item, whose inner products approximate a kernel, in linear time.

    Parameters
    ----------
    kernel
        A `Cdk` with the linear base and one iteration, or a Gaussian `Sum`. The default is `Cdk()`.
    landmarks
        The length of the vectors, unless the items have fewer distinct points.

    Attributes
    ----------
    options_
        The options of the fitted kernel, with the defaults filled in.
    """

    kernel: SetKernel | None = None
    _: KW_ONLY
    landmarks: int = 4096

    def fit(self, X: Iterable[Item], y: object = None) -> "Embedding":
        """Find the landmarks, on a sample of the items. `y` is not used."""
        self._fit: Fit = engine().fit(self._options(), as_batch(X))
        self.options_ = self._fit.options()
        return self

    def transform(self, X: Iterable[Item]) -> Singles:
        """Return a row for each item."""
        check_is_fitted(self)
        return engine().embed(self._fit, as_batch(X))

    def _options(self) -> Options:
        if isinstance(self.kernel, Combination) or not self.landmarks:
            raise ValueError("an embedding needs a single kernel and at least one landmark")
        return {**kernel_options(self.kernel), **options_of(self)}


@dataclass(eq=False, repr=False)
class _FromOptions(SetKernel):
    """A kernel of the pipeline that has no class of its own."""

    options: Options

    def _options(self) -> Options:
        return self.options


def kernel_options(kernel: SetKernel | Embedding | None) -> Options:
    """Return the options of a kernel that is another estimator's parameter."""
    if kernel is not None and not isinstance(kernel, SetKernel | Embedding):
        raise TypeError(f"expected a kernel such as Cdk(), not {kernel!r}")
    return {} if kernel is None else kernel._options()


def kernel_from(options: Options) -> SetKernel | Embedding:
    """Return the unfitted kernel that resolved options describe."""
    if parts := options.get("parts"):
        return Combination(
            [kernel_from(part) for part in parts],
            weights=[part["weight"] for part in parts],
            **parameters_for(Combination, options),
        )
    named = {kind._name: kind for kind in (Cdk, CdkPaper, Sum, Match, Pyramid, Nested)}
    if options["kernel"] not in named:
        return _FromOptions(options)
    kind = named[options["kernel"]]
    kernel: SetKernel = kind(**parameters_for(kind, options))
    return Embedding(kernel, landmarks=options["landmarks"]) if options.get("landmarks") else kernel
