"""Prints the tables on `--auto` in docs/results.md. It needs benches/requirements-network.txt."""

import csv
import gzip
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel

from paired import Indices, Reals, Scores, difference, read_scores
from programs import MNIST_TRAIN, ROOT, evaluate, print_tables, run

NETWORK = "facebook/dinov2-small"
FEW = {"leaves-99": 5, "swedish-leaf": 5, "olivetti": 2, "corel-1000": 5, "digits": 5}
DIGITS = 2000
GRAPHS = ("PTC_MR", "BZR", "PROTEINS", "ENZYMES", "Letter-high", "Synthie")
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)

Table = Iterator[Sequence[str]]


@cache
def idx(path: Path, header: int) -> Any:
    """The bytes of an IDX file's array."""
    return np.frombuffer(gzip.decompress(path.read_bytes())[header:], np.uint8)


def membership(data: Path, name: str) -> Callable[[str, str], bool]:
    """Whether an item of a data set has a class."""
    if name == "digits":
        digits = idx(data / MNIST_TRAIN.replace("images-idx3", "labels-idx1"), 8)
        return lambda item, digit: bool(digits[int(item)] == int(digit))
    if (table := data / name / "labels.csv").exists():
        with table.open(encoding="utf-8") as file:
            rows = {row["file"]: row for row in csv.DictReader(file)}
        return lambda item, label: rows[Path(item).name][label] == "1"
    return lambda item, label: Path(item).parent.name == label


def picture(data: Path, name: str, item: str) -> Image.Image:
    """One picture of a data set."""
    if name == "digits":
        return Image.fromarray(idx(data / MNIST_TRAIN, 16).reshape(-1, 28, 28)[int(item)])
    return Image.open(data / name / item)


def scored(data: Path, name: str, flags: str, *more: object) -> tuple[Scores, list[str], Any]:
    """The scores of `setkern eval`, the items' names, and its result."""
    source = data / (MNIST_TRAIN if name == "digits" else name)
    limit = f"--limit {DIGITS} " if name == "digits" else ""
    with TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        (result,) = evaluate(source, limit + flags, *more, "--scores", path).rows
        return *read_scores(path, membership(data, name)), result


@cache
def network() -> Any:
    """The network in PyTorch."""
    return AutoModel.from_pretrained(NETWORK).eval()


def tokens(pictures: Sequence[Image.Image], batch: int = 8) -> Reals:
    """The class tokens of pictures squeezed to 224 pixels, at unit length."""
    found = []
    for start in range(0, len(pictures), batch):
        some = [one.convert("RGB") for one in pictures[start : start + batch]]
        pixels = np.array([one.resize((224, 224), Image.Resampling.BICUBIC) for one in some])
        inputs = torch.from_numpy((pixels / np.float32(255) - MEAN) / DEVIATION)
        with torch.inference_mode():
            found.append(network()(inputs.permute(0, 3, 1, 2)).pooler_output.numpy())
    vectors = np.concatenate(found).astype(float)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def logistic(train: Reals, classes: Indices, test: Reals) -> Reals:
    """The usual probe."""
    probe = LogisticRegression(C=1000, max_iter=5000).fit(train, classes)
    return np.asarray(probe.decision_function(test))


def least_squares(train: Reals, classes: Indices, test: Reals) -> Reals:
    """What `--features network --loss squared` computes."""
    gram, against = (np.exp((rows @ train.T - 1) / 2) for rows in (train, test))
    ridge = (gram.diagonal().mean() - gram.mean()) / 10
    system = np.pad(gram + ridge * np.eye(len(gram)), (0, 1), constant_values=1)
    system[-1, -1] = 0
    targets = np.pad(2.0 * (classes[:, None] == np.unique(classes)) - 1, ((0, 1), (0, 0)))
    solution = np.linalg.solve(system, targets)
    return np.asarray(against @ solution[:-1] + solution[-1])


def never_tested(data: Path, name: str, tested: list[str]) -> list[str]:
    """The items that every draw trained on, which a score file therefore lacks."""
    if name == "digits":
        if len(tested) != DIGITS:
            raise ValueError("a digit was never tested")
        return []
    paths = (path.relative_to(data / name).as_posix() for path in (data / name).glob("*/*"))
    return sorted(set(paths) - set(tested))


def probed(
    ours: Scores, vectors: Reals, classes: Indices, learn: Callable[[Reals, Indices, Reals], Reals]
) -> Scores:
    """Another learner's scores on our splits, each of which trains on all that it does not test."""
    values = np.empty_like(ours.values)
    for split in np.unique(ours.splits):
        test = ours.items[ours.splits == split]
        train = np.setdiff1d(np.arange(len(vectors)), test)
        values[ours.splits == split] = learn(vectors[train], classes[train], vectors[test])
    return replace(ours, values=values)


def few(data: Path) -> Table:
    """Errors from a few training images a class."""
    yield [
        *("data", "default", "`--auto`", "logistic regression on the token"),
        *("the token in our SVM", "`--auto --network`", "less the regression", "less our SVM"),
        "the network's weight",
    ]
    errors = []
    for name, count in FEW.items():
        protocol = f"--train-per-class {count} --repeats 5"
        default, auto = (scored(data, name, protocol + flag)[0] for flag in ("", " --auto"))
        both, names, result = scored(data, name, f"{protocol} --auto --network {NETWORK}")
        names += never_tested(data, name, names)
        vectors = tokens([picture(data, name, item) for item in names])
        has = membership(data, name)
        labels = result["classes"]
        classes = np.array([[has(item, one["name"]) for one in labels] for item in names]).argmax(1)
        probe, alone = (
            probed(both, vectors, classes, learn) for learn in (logistic, least_squares)
        )
        errors.append([one.mean(Scores.error) for one in (default, auto, probe, alone, both)])
        yield [
            name,
            *(f"{error:.2f}" for error in errors[-1]),
            *(difference(both, other, Scores.error) for other in (probe, alone)),
            f"{result['weights']['sum(network)']:.2f}",
        ]
    means = (geometric_mean(column) for column in zip(*errors, strict=True))
    yield ["geometric mean", *(f"{mean:.2f}" for mean in means), "", "", ""]


def folds(data: Path) -> Table:
    """`--auto` against the hand-written configurations, in five folds."""
    yield [
        "data",
        "hand-written EER",
        "`--auto`",
        "difference",
        "hand-written accuracy",
        "`--auto`",
        "difference",
    ]
    for name in ("olivetti", "swedish-leaf", "corel-1000", "miml-scenes"):
        config = ROOT / f"benches/experiments/{name}.toml"
        written, _, theirs = scored(data, name, "--folds 5 --config", config)
        auto, _, ours = scored(data, name, "--folds 5 --auto")
        yield [
            name,
            *(f"{100 * result['eer']:.2f}" for result in (theirs, ours)),
            difference(auto, written, Scores.eer),
            *(f"{100 * result['accuracy']:.2f}" for result in (theirs, ours)),
            "" if name == "miml-scenes" else difference(written, auto, Scores.error),
        ]


def graphs(data: Path) -> Table:
    """Accuracy of `--auto` and of the untuned default, in ten folds."""
    yield ["data", "`cdk`", "`--auto`", "difference"]
    for path in (data / "mutag", *(data / "graphs" / name for name in GRAPHS)):
        plain, auto = evaluate(path, "--folds 10 --auto=false,true").rows
        gain = {key: 100 * value for key, value in auto["difference"]["accuracy"].items()}
        yield [
            path.name,
            *(f"{100 * row['accuracy']:.1f}" for row in (plain, auto)),
            "{estimate:+.1f} [{low:+.1f}, {high:+.1f}]".format(**gain),
        ]


def speed(data: Path) -> Table:
    """Times on corel-1000."""
    yield ["work", "ours", "the other", "ratio"]
    photos = data / "corel-1000"
    for protocol in ("--train-per-class 5 --repeats 5", "--folds 5"):
        auto, default = (evaluate(photos, protocol + flag).seconds for flag in (" --auto", ""))
        yield [
            f"`eval --auto {protocol}`",
            f"{auto:.0f} s",
            f"{default:.0f} s",
            f"{auto / default:.2f}",
        ]
    pictures = [Image.open(path) for path in sorted(photos.glob("*/*"))[::20]]
    tokens(pictures[:2])
    for threads in (1, 2):
        flags = f"--limit {len(pictures)} --features network --json --quiet".split()
        result = json.loads(run("setkern", "eval", photos, *flags, threads=threads).output)
        ours = result["results"][0]["seconds"]["features"]
        torch.set_num_threads(threads)
        times = []
        for batch in (1, 8):
            start = time.perf_counter()
            tokens(pictures, batch)
            times.append(time.perf_counter() - start)
        each = (f"{1000 * seconds / len(pictures):.0f} ms" for seconds in (ours, min(times)))
        yield [f"a picture's token, `--threads {threads}`", *each, f"{ours / min(times):.2f}"]


if __name__ == "__main__":
    print_tables(__doc__, few, folds, graphs, speed)
