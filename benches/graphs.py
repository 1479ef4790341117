"""Prints the tables on graphs and molecules of docs/results.md, beside GraKeL, SciPy and DScribe.

Install benches/requirements-graphs.txt first. For all but `accuracy`, leave the machine idle.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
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


def command_seconds(folder: Path, output: Path, settings: Sequence[str], threads: int) -> float:
    """The best of three times for the whole `gram` command, reading and writing included."""
    flags = [f"--{setting}" for setting in ("gram-norm=none", *settings)]
    arguments = ["gram", folder, "-o", output, "--quiet", *flags]
    return min(run("setkern", *arguments, threads=threads).seconds for _ in range(3))


def speed(data: Path, scratch: Path, _: Sequence[str]) -> Table:
    """Gram matrices from graphs in memory, as the best of three, and the whole command."""
    yield ["work", "threads", "setkern, s", "peer, s", "ratio", "command, s", "relative difference"]
    output = scratch / "gram.npy"

    def row(name: str, threads: int, peer: Callable[[], Array], *settings: str) -> list[str]:
        arguments = ["gram", folder_of(data, name), output, "gram_norm=none", *settings]
        ours = min(run("stopwatch", *arguments, threads=threads).json["seconds"] for _ in range(3))
        whole = command_seconds(folder_of(data, name), output, settings, threads)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            expected = peer()
            times.append(time.perf_counter() - start)
        counted = expected > 1e-6
        gap = np.abs(np.load(output)[counted] / expected[counted] - 1).max()
        figures = (ours, min(times), min(times) / ours, whole)
        return [str(threads), *(f"{figure:.2f}" for figure in figures), f"{gap:.0e}"]

    graphs = scipy_cdk.read(folder_of(data, "ENZYMES"))
    for threads in (2, 1):
        peer = partial(scipy_cdk.gram, graphs, threads)
        yield ["`cdk` on ENZYMES, against SciPy", *row("ENZYMES", threads, peer)]

    graphs = scipy_cdk.read(folder_of(data, "NCI1"))
    peer = partial(grakel_peer.wl, grakel_peer.converted(graphs, graphs.labels), 5)
    with threadpool_limits(1):
        cells = row("NCI1", 1, peer, "kernel=wl", "iterations=5")
    yield ["`wl` on NCI1, 5 iterations, against GraKeL", *cells]


def hopper(data: Path, scratch: Path, _: Sequence[str]) -> Table:
    """The Gram matrix of all of ENZYMES on one thread."""
    yield ["the command with `cdk`, s", "GraKeL's GraphHopper, s", "ratio"]
    folder = folder_of(data, "ENZYMES")
    ours = command_seconds(folder, scratch / "gram.npy", (), 1)
    graphs = scipy_cdk.read(folder)
    described = grakel_peer.converted(graphs, scipy_cdk.descriptors(graphs))
    with threadpool_limits(1):
        start = time.perf_counter()
        grakel_peer.graph_hopper(described)
        peer = time.perf_counter() - start
    yield [f"{ours:.2f}", f"{peer:.0f}", f"{peer / ours:.0f}"]


def molecules(data: Path, scratch: Path, _: Sequence[str]) -> Table:
    """The energies of qm7, from the file to the error, on two threads."""
    yield ["molecules", "setkern MAE", "seconds", "DScribe MAE", "seconds"]
    xyz = data / "qm7/qm7.xyz"
    for limit in ("--limit 1250", ""):
        flags = ["--config", CONFIGURATIONS / "qm7.toml", "--scores", scratch / "s.csv"]
        ours = evaluate(xyz, f"--threads 2 {limit}", *flags)
        rows = rows_of(scratch / "s.csv")[1:]
        folds = [[row[0] for row in rows if row[1] == str(fold)] for fold in range(5)]
        with threadpool_limits(2):
            peer = dscribe_soap.cross_validate(xyz, folds)
        figures = [f"{ours.rows[0]['mae']:.3f}", f"{ours.seconds:.1f}"]
        yield [f"{len(rows):,}", *figures, f"{peer.mae:.3f}", f"{peer.seconds:.1f}"]


def main() -> None:
    """Prints the tables that the command line names, or all."""
    tables = {table.__name__: table for table in (accuracy, speed, hopper, molecules)}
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
