"""Kernels between sets of located features, as scikit-learn estimators.

An item is a picture, a `Constellation`, a graph or a `Molecule`. Each kernel is a transformer from
items to a Gram matrix, so ``make_pipeline(Cdk(), SVC(kernel="precomputed"))`` is a classifier. The
numbers are those of the ``setkern`` command.
"""

from ._classifier import Classifier
from ._config import SetkernWarning, config_context
from ._datasets import Dataset, load_dataset, save_keypoints
from ._evaluation import Evaluation, evaluate
from ._explanations import Attribution, Decision, Explanation, Neighbour
from ._fixed_point import Diagnostics
from ._inspect import Definiteness, Links, definiteness, match_points, point_block
from ._items import Items
from ._kernels import (
    Auto,
    Cdk,
    CdkPaper,
    Combination,
    Embedding,
    Kernel,
    Match,
    Nested,
    Pyramid,
    Soap,
    Sum,
    Wl,
    WlOa,
)
from ._locate import Location, locate
from ._metrics import Difference, Interval, difference, eer, eer_scorer, eer_threshold
from ._pairs import Verification, verify_pairs
from ._regressor import Regressor
from ._ridge import Ridge
from ._search import Gallery, Hits
from ._setkern import VERSION
from ._sets import Constellation, Graph
from ._structures import LabelledGraph, Molecule
from ._svm import Svm
from ._transformers import Extractor, SetKernel

__version__ = VERSION

__all__ = [
    "Attribution",
    "Auto",
    "Cdk",
    "CdkPaper",
    "Classifier",
    "Combination",
    "Constellation",
    "Dataset",
    "Decision",
    "Definiteness",
    "Diagnostics",
    "Difference",
    "Embedding",
    "Evaluation",
    "Explanation",
    "Extractor",
    "Gallery",
    "Graph",
    "Hits",
    "Interval",
    "Items",
    "Kernel",
    "LabelledGraph",
    "Links",
    "Location",
    "Match",
    "Molecule",
    "Neighbour",
    "Nested",
    "Pyramid",
    "Regressor",
    "Ridge",
    "SetKernel",
    "SetkernWarning",
    "Soap",
    "Sum",
    "Svm",
    "Verification",
    "Wl",
    "WlOa",
    "config_context",
    "definiteness",
    "difference",
    "eer",
    "eer_scorer",
    "eer_threshold",
    "evaluate",
    "load_dataset",
    "locate",
    "match_points",
    "point_block",
    "save_keypoints",
    "verify_pairs",
]
