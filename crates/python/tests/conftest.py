import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import setkern

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def digits_file():
    return ROOT / "crates/eval/src/bin/setkern/digits/images-idx3-ubyte.gz"


@pytest.fixture(scope="session")
def digits(digits_file):
    return setkern.load_dataset(digits_file, limit=40)


@pytest.fixture(scope="session")
def binary():
    """Run the setkern command, with keyword arguments as flags, and return its output."""
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    path = Path(os.environ.get("SETKERN_BINARY", target / "debug/setkern"))
    assert path.exists(), "build the binary first: cargo build -p setkern-eval"

    def run(*words, **flags):
        named = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        done = subprocess.run([path, *words, *named], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def labels():
    return np.array(["s2", "s10", "s1"] * 8)


@pytest.fixture(scope="session")
def sets():
    """Noisy rows of the same six colours. Only their order tells the three classes apart."""
    rng = np.random.default_rng(0)
    orders = [[0, 1, 2, 3, 4, 5], [3, 5, 0, 4, 1, 2], [5, 2, 4, 1, 3, 0]]
    xy = np.column_stack([np.arange(6), np.zeros(6)])
    return [
        setkern.Constellation(
            xy + rng.normal(0, 0.02, (6, 2)), np.eye(6)[order] + rng.uniform(0, 0.05, (6, 6))
        )
        for order in orders * 8
    ]


@pytest.fixture(scope="session")
def graphs():
    """Graphs with two kinds of edge, every other one weighted."""
    rng = np.random.default_rng(1)

    def graph(nodes):
        edges = (rng.random((2, nodes, nodes)) < 0.4) * rng.uniform(1, 1 + nodes % 2, nodes)
        return setkern.Graph([sparse.csr_array(cell) for cell in edges], rng.random((nodes, 3)))

    return [graph(nodes) for nodes in range(3, 12)]
