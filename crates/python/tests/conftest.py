import csv
import os
import subprocess
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance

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
        named = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in flags.items()
        ]
        done = subprocess.run([path, *words, *named], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def table():
    """Read the columns of a table that the command printed."""

    def columns(text):
        header, *rows = csv.reader(text.splitlines())
        return dict(zip(header, np.transpose(rows), strict=True))

    return columns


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


@pytest.fixture(scope="session")
def networks():
    """Paths, stars and rings, as networkx graphs whose labels and attributes are noise."""
    rng = np.random.default_rng(2)
    shapes = [nx.path_graph, lambda nodes: nx.star_graph(nodes - 1), nx.cycle_graph] * 8
    made = [shape(int(rng.integers(6, 9))) for shape in shapes]
    for graph in made:
        for _, data in graph.nodes(data=True):
            data.update(element=str(rng.choice(["C", "N"], p=[0.9, 0.1])), charge=rng.random())
        for *_, data in graph.edges(data=True):
            data.update(bond=int(rng.choice([1, 2], p=[0.9, 0.1])))
    return made


@pytest.fixture(scope="session")
def molecules():
    """Waters, each stretched and bent a little."""
    rng = np.random.default_rng(3)
    water = np.array([[0, 0, 0.117], [0, 0.757, -0.469], [0, -0.757, -0.469]])
    shaken = water + rng.normal(0, 0.05, (60, 3, 3))
    return [setkern.Molecule(positions, ["O", "H", "H"]) for positions in shaken]


@pytest.fixture(scope="session")
def energies(molecules):
    """Springs between all three atoms of each water."""
    return np.array([((distance.pdist(made.positions) - 1) ** 2).sum() for made in molecules])


@pytest.fixture(scope="session")
def xyz_file(molecules, energies, tmp_path_factory):
    lines = []
    for at, (made, energy) in enumerate(zip(molecules, energies, strict=True)):
        lines += ["3", f"energy={energy} dipole={at / 7}"]
        atoms = zip(made.elements, made.positions, strict=True)
        lines += [f"{element} {x} {y} {z}" for element, (x, y, z) in atoms]
    path = tmp_path_factory.mktemp("molecules") / "waters.xyz"
    path.write_text("\n".join(lines))
    return path
