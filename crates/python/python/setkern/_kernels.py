"""The kernels and their parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any, ClassVar

from sklearn.utils.validation import check_is_fitted

from ._arguments import Singles
from ._fixed_point import Iterated
from ._items import ItemLike, as_batch, with_roles
from ._options import Options, documented, options_of, parameters_for, renamed
from ._setkern import Fit
from ._transformers import FromPictures, ItemTransformer, SetKernel, engine


@dataclass(kw_only=True, eq=False, repr=False)
class _Named(SetKernel):
    _name: ClassVar[str]

    gram_norm: str | None = None
    centre_items: int | None = None
    seed: int | None = None

    def _options(self) -> Options:
        return {"kernel": self._name, **options_of(self)}


@dataclass(kw_only=True, eq=False, repr=False)
class _OnDescriptors(_Named, FromPictures):
    descriptor_norm: str | None = None
    whiten: bool | None = None
    attribute_weight: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Pointwise(_OnDescriptors):
    base: str | None = None
    beta: float | None = None
    distance: str | None = None
    codebook: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Contextual(_Pointwise, Iterated):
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
    hops: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Cdk(_Contextual):
    """The context-dependent kernel, with each point's context brought to unit length.

    It is positive definite, and a pair's value depends on no third set. See `SetKernel`.
    """

    _name = "cdk"

    context_norm: str | None = None
    levels: str | None = None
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
class Pyramid(_OnDescriptors):
    """Grauman and Darrell's pyramid match, on a fitted vocabulary tree. See `SetKernel`."""

    _name = "pyramid"

    depth: int | None = None
    branching: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Nested(_OnDescriptors):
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
@dataclass(kw_only=True, eq=False, repr=False)
class Wl(_Named):
    """Shervashidze and others' Weisfeiler-Lehman subtree kernel, for graphs. See `SetKernel`."""

    _name = "wl"

    iterations: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class WlOa(_Named):
    """Kriege, Giscard and Wilson's Weisfeiler-Lehman optimal assignment kernel. See `SetKernel`."""

    _name = "wl-oa"

    iterations: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Soap(_Named):
    """The kernel for molecules, on Bartók, Kondor and Csányi's power spectrum. See `SetKernel`."""

    _name = "soap"

    cutoff: float | None = None


class Kernel(SetKernel):
    """Any kernel of the ``setkern`` command, by its name. See `SetKernel`.

    Parameters
    ----------
    name
        As ``--kernel`` takes it. The default is the command's for the kind of item.
    **options
        The command's options, with ``_`` for ``-``. Each is a parameter that a search can set.
    """

    def __init__(self, name: str | None = None, **options: object) -> None:
        self.name = name
        self.set_params(**options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the name and the options that were given."""
        return {key: own for key, own in vars(self).items() if key == key.strip("_")}

    def set_params(self, **params: Any) -> "Kernel":
        """Set the name or any options. They are checked in `fit`."""
        for key, value in params.items():
            setattr(self, key, value)
        return self

    def _options(self) -> Options:
        given = {renamed(key): own for key, own in self.get_params().items()}
        return {"kernel": given.pop("name"), **given}


@documented
@dataclass(eq=False, repr=False)
class Combination(SetKernel):
    """A weighted sum or a product of kernels, each normalised on its own. See `SetKernel`.

    Parameters
    ----------
    kernels
        The parts. Given pictures, each may extract features of its own.
    weights
        Each part's factor in a sum, or its whole power in a product. With `auto`, in a
        `Classifier` or a `Regressor`, they are where learning the weights starts.
    """

    kernels: Sequence["SetKernel | Embedding"]
    _: KW_ONLY
    weights: Sequence[float] | None = None
    combine: str | None = None
    seed: int | None = None
    auto: bool | None = None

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


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Auto(SetKernel):
    """The sum of the kernels that suit the items, as ``--auto`` picks them. See `SetKernel`.

    In a `Classifier` or a `Regressor`, the parts' weights are learned from the training labels.
    As a transformer it ignores labels, and the weights are fixed. The vectors of `Items` become a
    part too.
    """

    network: str | PathLike[str] | None = None
    network_digest: str | None = None
    max_points: int | None = None
    rank: int | None = None
    landmarks: int | None = None
    gram_norm: str | None = None
    centre_items: int | None = None
    seed: int | None = None

    def _options(self) -> Options:
        return {"auto": True, **options_of(self)}


@dataclass(eq=False, repr=False)
class Embedding(ItemTransformer):
    """One vector for each item, whose inner products approximate a kernel, in linear time.

    Parameters
    ----------
    kernel
        A `Cdk` with the linear base and one iteration, or a Gaussian `Sum`. The default is `Cdk()`.
        On labelled graphs, `Cdk` has other defaults, which cannot be embedded.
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

    def fit(self, X: Iterable[ItemLike], y: object = None) -> "Embedding":
        """Find the landmarks, on a sample of the items. `y` is not used."""
        batch, roles = with_roles(X)
        self._fit: Fit = engine().fit(self._options(), batch)
        self._roles = roles
        self.options_ = self._fit.options()
        return self

    def transform(self, X: Iterable[ItemLike]) -> Singles:
        """Return a row for each item."""
        check_is_fitted(self)
        return engine().embed(self._fit, as_batch(X, self._roles))

    def _options(self) -> Options:
        if isinstance(self.kernel, Combination | Auto) or not self.landmarks:
            raise ValueError("an embedding needs a single kernel and at least one landmark")
        return {**kernel_options(self.kernel), **options_of(self)}


_CLASSES = {
    kind._name: kind for kind in (Cdk, CdkPaper, Sum, Match, Pyramid, Nested, Wl, WlOa, Soap)
}
# A kernel's options that its name, or the estimator around it, stands for.
_OF_OTHERS = ("kernel", "landmarks", "weight", "cost", "loss", "balanced", "repair")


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
    kernel: SetKernel
    if kind := _CLASSES.get(options["kernel"]):
        kernel = kind(**parameters_for(kind, options))
    else:
        own = {key: value for key, value in options.items() if key not in _OF_OTHERS}
        kernel = Kernel(options["kernel"], **own)
    return Embedding(kernel, landmarks=options["landmarks"]) if options.get("landmarks") else kernel
