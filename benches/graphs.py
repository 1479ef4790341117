"""Prints the tables on graphs and molecules of docs/results.md, beside GraKeL, SciPy and DScribe.

Install benches/requirements-graphs.txt first. For `speed` and `molecules`, leave the machine idle.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import dscribe_soap
import grakel_peer
import scipy_cdk
from programs import evaluate, print_table, run
from scipy_cdk import Array

CONFIGURATIONS = Path(__file__).resolve().parent / "experiments/graphs"
# How often the folds are drawn. Small sets are noisy, and large ones slow.
REPEATS = {
    "mutag": 5,
    "PTC_MR": 5,
    "BZR": 5,
    "PROTEINS": 1,
    "ENZYMES": 2,
    "Letter-high": 1,
    "Synthie": 2,
    "NCI1": 1,
    "pT1": 2,
}
KERNELS = ("cdk", "wl", "wl-oa")

Table = Iterator[Sequence[str]]


def folder_of(data: Path, name: str) -> Path:
    """Where a set of graphs lies."""
    return data / name if name == "mutag" else data / "graphs" / name


def rows_of(path: Path) -> list[list[str]]:
    """The cells of a CSV file."""
    with path.open(encoding="utf-8") as file:
        return list(csv.reader(file))


def interval(right: Array) -> str:
    """The mean over graphs and repeats in percent, and half its 95% interval over the graphs."""
    shares = 100 * right.mean(axis=0)
    return f"{shares.mean():.1f} ± {1.96 * shares.std(ddof=1) / np.sqrt(len(shares)):.1f}"


def accuracy(data: Path, scratch: Path, names: Sequence[str]) -> Table:
    """Our tuned kernels and GraKeL's, on the same folds."""
    yield [
        "data",
        *(f"`{k}`" for k in KERNELS),
        "`cdk` less the better",
        "GraKeL WL",
        "GraphHopper",
    ]
    for name in names:
        folder = folder_of(data, name)
        classes = np.loadtxt(next(folder.glob("*_graph_labels.txt")), str)
        grouped = ["--groups", folder / "groups.txt"] if (folder / "groups.txt").exists() else []
        groups = np.loadtxt(folder / "groups.txt", str) if grouped else np.arange(len(classes))
        peers = dict(grakel_peer.candidates(scipy_cdk.read(folder)))
        found: dict[str, list[Array]] = {kernel: [] for kernel in (*KERNELS, *peers)}
        for seed in range(REPEATS[name]):
            for kernel in KERNELS:
                flags = ["--config", CONFIGURATIONS / "tuned.toml", "--scores", scratch / "s.csv"]
                evaluate(folder, f"--kernel {kernel} --seed {seed}", *flags, *grouped)
                header, *rows = rows_of(scratch / "s.csv")
                values = np.array([row[1:] for row in rows], float)
                known = np.char.lstrip(header[2:], "'")
                found[kernel].append(known[values[:, 1:].argmax(axis=1)] == classes)
            for kernel, matrices in peers.items():
                found[kernel].append(grakel_peer.hits(matrices, classes, values[:, 0], groups))
        right = {kernel: np.array(repeats, float) for kernel, repeats in found.items()}
        better = max(right["wl"], right["wl-oa"], key=np.mean)
        yield [
            name,
            *(interval(right[kernel]) for kernel in KERNELS),
            interval(right["cdk"] - better),
            *(interval(right[k]) if k in right else "" for k in ("WL", "GraphHopper")),
        ]


def gram(folder: Path, output: Path, flags: str, threads: int) -> tuple[float, Array]:
    """The best of three times for the whole command, reading and writing included; its matrix."""
    arguments = ["gram", folder, "-o", output, "--gram-norm", "none", "--quiet", *flags.split()]
    seconds = min(run("setkern", *arguments, threads=threads).seconds for _ in range(3))
    return seconds, np.load(output)


def speed(data: Path, scratch: Path, _: Sequence[str]) -> Table:
    """Gram matrices. The peers' times leave out reading the files."""
    yield ["work", "threads", "setkern, s", "peer, s", "ratio", "largest relative difference"]

    def row(work: str, threads: int, ours: float, peer: float, gap: str) -> list[str]:
        return [work, str(threads), f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}", gap]

    folder = folder_of(data, "ENZYMES")
    graphs = scipy_cdk.read(folder)
    for threads in (2, 1):
        ours, matrix = gram(folder, scratch / "gram.npy", "", threads)
        start = time.perf_counter()
        expected = scipy_cdk.gram(graphs, threads)
        peer = time.perf_counter() - start
        gap = np.abs(matrix / expected - 1)[expected > 1e-6].max()
        yield row("`cdk` on ENZYMES, against SciPy", threads, ours, peer, f"{gap:.0e}")
    described = grakel_peer.converted(graphs, scipy_cdk.descriptors(graphs))
    with threadpool_limits(1):
        start = time.perf_counter()
        grakel_peer.graph_hopper(described)
        peer = time.perf_counter() - start
    yield row("the same, against GraKeL's GraphHopper", 1, ours, peer, "")

    folder = folder_of(data, "NCI1")
    graphs = scipy_cdk.read(folder)
    labelled = grakel_peer.converted(graphs, graphs.labels)
    ours, matrix = gram(folder, scratch / "gram.npy", "--kernel wl --iterations 5", 1)
    with threadpool_limits(1):
        start = time.perf_counter()
        expected = grakel_peer.wl(labelled, 5)
        peer = time.perf_counter() - start
    gap = np.abs(matrix - expected).max() / expected.max()
    yield row("`wl` on NCI1, 5 iterations, against GraKeL", 1, ours, peer, f"{gap:g}")


def molecules(data: Path, scratch: Path, _: Sequence[str]) -> Table:
    """The energies of qm7, from the file to the error, on two threads."""
    yield ["molecules", "setkern MAE", "seconds", "DScribe MAE", "seconds"]
    xyz = data / "qm7/qm7.xyz"
    for limit in ("--limit 1250", ""):
        flags = ["--config", CONFIGURATIONS / "qm7.toml", "--scores", scratch / "s.csv"]
        ours = evaluate(xyz, f"--threads 2 {limit}", *flags)
        rows = rows_of(scratch / "s.csv")[1:]
        folds = [[int(row[0]) for row in rows if row[1] == str(fold)] for fold in range(5)]
        with threadpool_limits(2):
            peer = dscribe_soap.cross_validate(xyz, folds)
        figures = [f"{ours.rows[0]['mae']:.3f}", f"{ours.seconds:.1f}"]
        yield [f"{len(rows):,}", *figures, f"{peer.mae:.3f}", f"{peer.seconds:.1f}"]


def main() -> None:
    """Prints the tables that the command line names, or all."""
    tables = {table.__name__: table for table in (accuracy, speed, molecules)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds mutag, graphs and qm7")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--sets", nargs="+", choices=REPEATS, default=list(REPEATS))
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            print_table(name, tables[name](arguments.data, Path(scratch), arguments.sets))


if __name__ == "__main__":
    main()
