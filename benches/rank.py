"""`--rank` beside the exact kernel and landmarks: time, error, accuracy and models."""

from pathlib import Path

import numpy as np

from peers import Rows, errors_of
from programs import MNIST_TRAIN, evaluate, run
from scaling import all_of_mnist


def extracted(folder: Path, count: int, scratch: Path) -> Path:
    """A keypoint file of `count` of a folder's pictures."""
    keypoints = scratch / f"{folder.name}-{count}.npz"
    run("setkern", "extract", folder, "--limit", count, "-o", keypoints, "--quiet")
    return keypoints


def errors(data: Path, scratch: Path) -> Rows:
    """The whole `gram` command on the keypoints of 400 photos, on one thread."""
    keypoints = extracted(data / "corel-1000", 400, scratch)
    output = scratch / "gram.npy"

    def seconds(flags: str) -> float:
        arguments = [keypoints, "-o", output, "--quiet", *flags.split()]
        times = [run("setkern", "gram", *arguments, threads=1).seconds]
        # One run of a few seconds is noisy.
        while len(times) < 5 and sum(times) < 15:
            times.append(run("setkern", "gram", *arguments, threads=1).seconds)
        return float(np.median(times))

    exact_seconds = seconds("")
    exact = np.load(output)
    with np.load(keypoints) as file:
        points = np.diff(file["offsets"]).mean()
    yield f"400 photos of {points:.0f} points on average, exact", f"{exact_seconds:.1f} s"
    ranks = [f"--rank {rank}" for rank in (32, 64, 128, 256)]
    for flags in [*ranks, "--landmarks 4096", "--landmarks 4096 --rank 128"]:
        taken = seconds(flags)
        yield (
            f"the same with `{flags}`",
            f"{taken:.1f} s, {exact_seconds / taken:.1f} × as fast, "
            + errors_of(np.load(output), exact),
        )


def loop(_data: Path, _scratch: Path) -> Rows:
    """The 8-bit loop beside a bare loop of its multiply-add instruction, on one thread."""
    for points in (68, 200, 2000):
        rates = run("stopwatch", "bytes", points, threads=1).json
        result = f"{rates['loop'] / 1e9:.0f} billion multiply-adds a second"
        if rates["peak"]:
            result += f", {rates['loop'] / rates['peak']:.0%} of {rates['peak'] / 1e9:.0f} billion"
        yield f"the 8-bit loop on two sets of {points:,} points", result


def accuracy(data: Path, _scratch: Path) -> Rows:
    """The EER at rank 128 and exactly, on the same five folds."""
    for name, source, flags in [
        ("leaves-99", "leaves-99", "--features shape-context"),
        ("corel-1000", "corel-1000", ""),
        ("2,000 digits", MNIST_TRAIN, "--limit 2000 --features dense-sift"),
    ]:
        exact, short = evaluate(data / source, f"{flags} --rank 0,128").rows
        change = short["difference"]["eer"]
        yield (
            f"EER on {name}",
            f"{short['eer']:.2%} at rank 128 and {exact['eer']:.2%} exactly, "
            f"difference from {change['low']:+.2%} to {change['high']:+.2%}",
        )


def model(data: Path, scratch: Path) -> Rows:
    """Models of 1,000 photos, and the whole `predict` command on the keypoints of 20 others."""
    training = extracted(data / "corel-1000", 1000, scratch)
    fresh = extracted(data / "miml-scenes", 20, scratch)
    for rank in (0, 128):
        path = scratch / f"{rank}.model"
        run("setkern", "train", training, "--rank", rank, "-o", path, "--quiet")
        seconds = run("setkern", "predict", path, fresh, "--quiet").seconds
        yield (
            "a model of 1,000 photos, " + (f"rank {rank}" if rank else "exact"),
            f"{path.stat().st_size / 1e6:.1f} MB, predicts 20 photos in {seconds:.2f} s",
        )


def mnist_rank(data: Path, _scratch: Path) -> Rows:
    """MNIST's standard split with landmarks that go through the 8-bit loop."""
    flags = "--landmarks 4096 --rank 128"
    yield f"all of MNIST, `{flags}`", all_of_mnist(data, f"--features dense-sift {flags}")[1]
