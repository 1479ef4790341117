"""DScribe's SOAP with NumPy's ridge regression: the peer of `setkern eval --regress` on molecules.

As in setkern, the kernel is linear and compares only atoms of one element, the mean is not
penalised, and lambda is chosen on each training part by closed-form leave-one-out.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ase import Atoms
from ase.io import iread
from dscribe.descriptors import SOAP
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Times the mean diagonal of the centred Gram matrix.
LAMBDAS = 10.0 ** np.arange(-11, 3.5, 0.5)


class Result(NamedTuple):
    """The mean absolute error over all folds, and the seconds from reading the file to it."""

    mae: float
    seconds: float


def gram(molecules: Sequence[Atoms]) -> Floats:
    """The sum, over pairs of atoms of one element, of the cosine of their power spectra."""
    species = sorted({int(number) for molecule in molecules for number in molecule.numbers})
    soap = SOAP(
        species=species,
        r_cut=3.0,
        sigma=0.3,
        n_max=6,
        l_max=4,
        weighting={"function": "poly", "r0": 3.5, "c": 1, "m": 1},
    )
    sums = np.zeros((len(species), len(molecules), soap.get_number_of_features()))
    for index, molecule in enumerate(molecules):
        spectra = soap.create(molecule)
        spectra /= np.linalg.norm(spectra, axis=1, keepdims=True)
        sums[:, index] = np.equal.outer(species, molecule.numbers) @ spectra
    vectors = np.hstack(list(sums))
    matrix: Floats = vectors @ vectors.T
    return matrix


def predict(train: Floats, targets: Floats, test: Floats) -> Floats:
    """Predictions for the rows `test`, by one eigendecomposition of the matrix `train`."""
    n = len(targets)
    means = train.mean(axis=0)
    centred = train - means - means[:, None] + means.mean()
    scale = np.trace(centred) / n
    # Adding a constant lifts the zero eigenvalue that centring leaves.
    values, vectors = np.linalg.eigh(centred + scale)
    lambdas = scale * LAMBDAS
    inverses = 1 / (values[:, None] + lambdas)
    alphas = vectors @ (inverses * (vectors.T @ (targets - targets.mean()))[:, None])
    diagonals = vectors**2 @ inverses - 1 / (n * (n * scale + lambdas))
    alpha = alphas[:, np.abs(alphas / diagonals).mean(axis=0).argmin()]
    predictions: Floats = (test - means) @ (alpha - alpha.mean()) + targets.mean()
    return predictions


def cross_validate(xyz: Path, folds: Sequence[Sequence[str]], target: str = "energy") -> Result:
    """Tests on each fold after training on the others.

    A fold lists molecules by their numeric `name` keys. Those in no fold are left out.
    """
    start = time.perf_counter()
    named = {int(molecule.info["name"]): molecule for molecule in iread(xyz, format="extxyz")}
    molecules = [named[int(name)] for fold in folds for name in fold]
    # ASE moves the keys that it knows, such as the energy, from `info` to a calculator.
    keys = [m.info | (m.calc.results if m.calc else {}) for m in molecules]
    targets = np.array([float(values[target]) for values in keys])
    matrix = gram(molecules)
    fold_of = np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])
    errors = []
    for fold in range(len(folds)):
        test = fold_of == fold
        train = ~test
        predictions = predict(
            matrix[np.ix_(train, train)], targets[train], matrix[np.ix_(test, train)]
        )
        errors.append(np.abs(predictions - targets[test]))
    return Result(float(np.concatenate(errors).mean()), time.perf_counter() - start)
