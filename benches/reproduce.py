"""Prints the tables of docs/papers.md, results.md and choosing.md. It needs only Python and Rust.

Figures in brackets are Sahbi, Audibert and Keriven's, from experiments/papers/published.csv. They
are for their own leaves and photos, for which swedish-leaf and miml-scenes stand in.
"""

import csv
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from programs import MNIST_TEST, MNIST_TRAIN, evaluate, print_tables

EXPERIMENTS = Path(__file__).resolve().parent / "experiments"
# A row of cdk-paper takes three passes over all pairs of points, and there are about a hundred.
SAMPLES = {"olivetti": 400, "mnist": 500, "swedish-leaf": 375, "miml-scenes": 400}
TUNED_SAMPLES = {"mnist": 2000, "leaves-99": 990, "miml-scenes": 500, "corel-1000": 500}
DESCRIPTORS = ("sift", "self-similarity", "shape-context")
BASES = ("linear", "poly", "gaussian", "chi2", "hi")

Result = dict[str, Any]
Table = Iterator[Sequence[str]]


def source(data: Path, name: str) -> Path:
    """Where a data set lies."""
    return data / (MNIST_TRAIN if name == "mnist" else name)


@cache
def results(data: Path, name: str, config: str) -> list[Result]:
    """The rows of one of the papers' experiments on one data set."""
    flags = f"--limit {SAMPLES[name]}" if name in SAMPLES else ""
    file = EXPERIMENTS / "papers" / f"{config}.toml"
    return evaluate(source(data, name), flags, "--config", file).rows


def having(rows: list[Result], **options: object) -> Result:
    """The one row with these options."""
    (row,) = (row for row in rows if options.items() <= row["options"].items())
    return row


def percent(rate: float) -> str:
    """Three figures, or two decimals if that is fewer."""
    return f"{100 * rate:.{1 if rate >= 0.1 else 2}f}"


def beside(result: Result, name: str, row: str) -> str:
    """Our EER, and the paper's."""
    with (EXPERIMENTS / "papers/published.csv").open(encoding="utf-8") as file:
        (published,) = (line[name] for line in csv.DictReader(file) if line["row"] == row)
    return f"{percent(result['eer'])} ({published})"


def across(data: Path, config: str, row: str, **options: object) -> Iterator[str]:
    """One row's cell for each data set."""
    return (beside(having(results(data, name, config), **options), name, row) for name in SAMPLES)


def table1(data: Path) -> Table:
    """The sweeps over beta and alpha."""
    yield ["kernel", *SAMPLES]
    for beta in (0.01, 0.1, 1, 10):
        yield [f"`sum`, β = {beta}", *across(data, "table-1-beta", f"beta {beta}", beta=beta)]
    for alpha in (0.0001, 0.001, 0.01, 0.1, 1):
        cells = across(data, "table-1-alpha", f"alpha {alpha}", alpha=alpha)
        yield [f"`cdk-paper`, α = {alpha}", *cells]


def table2(data: Path) -> Table:
    """Three descriptors and five base kernels, without context and with it."""
    yield ["data", "descriptor", "kernel", *(f"`{base}`" for base in BASES), "tuned Gaussian"]
    for name in SAMPLES:
        for features in DESCRIPTORS:
            tuned = having(results(data, name, "table-2-tuned"), features=features)
            for kernel in ("sum", "cdk-paper", "cdk"):
                rows = results(data, name, "table-2-cdk" if kernel == "cdk" else "table-2-paper")
                found = {b: having(rows, features=features, kernel=kernel, base=b) for b in BASES}
                cells = [
                    percent(row["eer"])
                    if kernel == "cdk"
                    else beside(row, name, f"{features} {kernel} {base}")
                    for base, row in found.items()
                ]
                if kernel == "sum":
                    yield [name, features, "`sum`", *cells, percent(tuned["eer"])]
                else:
                    yield ["", "", f"`{kernel}`", *cells, ""]


def table3(data: Path) -> Table:
    """The 2008 kernel and the rivals. The paper's other rows repeat Table 2."""
    yield ["kernel", *SAMPLES]
    for base in BASES[2:]:
        yield [
            f"2008 kernel from `{base}`",
            *across(data, "table-3-2008", f"2008 {base}", base=base),
        ]
    for kernel in ("match", "pyramid"):
        yield [f"`{kernel}`", *across(data, "table-3-rivals", kernel, kernel=kernel)]


def nested(data: Path) -> Table:
    """Accuracy over epsilon and lambda."""
    rows = results(data, "corel-1000", "nested")
    epsilons, widths = (sorted({row["options"][n] for row in rows}) for n in ("epsilon", "lambda"))
    yield ["λ", *(f"ε = {epsilon:g}" for epsilon in epsilons)]
    for width in widths:
        found = (having(rows, **{"epsilon": epsilon, "lambda": width}) for epsilon in epsilons)
        yield [f"{width:g}", *(percent(row["accuracy"]) for row in found)]


def context(data: Path) -> Table:
    """cdk against the Gaussian sum on SIFT, both tuned."""
    yield ["data", "items", "`sum`", "`cdk`", "difference [95%]", "ratio", "`cdk` mostly chose"]
    ratios = []
    for name, items in TUNED_SAMPLES.items():
        free, cdk = evaluate(source(data, name), f"--limit {items} --kernel sum,cdk --tune").rows
        ratios.append(cdk["eer"] / free["eer"])
        interval = {key: 100 * value for key, value in cdk["difference"]["eer"].items()}
        yield [
            name,
            f"{items:,}",
            percent(free["eer"]),
            percent(cdk["eer"]),
            "{estimate:+.2f} [{low:+.2f}, {high:+.2f}]".format(**interval),
            f"{ratios[-1]:.2f}",
            "β {beta}, α {alpha}, `{frame}`".format(**cdk["options"]),
        ]
    yield ["geometric mean", "", "", "", "", f"{geometric_mean(ratios):.2f}", ""]


def whitening(data: Path) -> Table:
    """Accuracy on SIFT without `--whiten` and with it, from a few images a class and from many."""
    yield ["data", "training images a class", "`sum`", "whitened", "`cdk`", "whitened"]
    for name, items, classes, few in [
        ("corel-1000", 400, 10, 4),
        ("swedish-leaf", 450, 15, 4),
        ("leaves-99", 990, 99, 4),
        ("olivetti", 400, 40, 2),
    ]:
        for images, protocol in [
            (few, f"--train-per-class {few} --repeats 5"),
            (items // classes * 4 // 5, "--folds 5"),
        ]:
            flags = f"--limit {items} --kernel sum,cdk --whiten=false,true {protocol}"
            rows = evaluate(source(data, name), flags).rows
            yield [name, str(images), *(f"{100 * row['accuracy']:.1f}" for row in rows)]


def best(data: Path) -> Table:
    """The best configuration that we know for each data set, on all of it."""
    yield ["data", "EER %", "accuracy %"]
    for name in (*SAMPLES, "corel-1000"):
        test = ["--test", data / MNIST_TEST] if name == "mnist" else []
        (row,) = evaluate(source(data, name), "--config", EXPERIMENTS / f"{name}.toml", *test).rows
        yield [name, percent(row["eer"]), f"{100 * row['accuracy']:.2f}"]


if __name__ == "__main__":
    print_tables(__doc__, table1, table2, table3, nested, context, whitening, best)
