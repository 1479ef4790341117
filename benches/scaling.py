"""setkern against itself: memory, sweeps, large sets and the approximations, on all cores."""

from pathlib import Path

import numpy as np

from peers import Rows
from programs import MNIST_TEST, MNIST_TRAIN, Finished, evaluate, run


def kernel_seconds(finished: Finished) -> float:
    """The time that all rows of an evaluation spent on fitting and on Gram matrices."""
    return float(sum(row["seconds"]["fit"] + row["seconds"]["gram"] for row in finished.rows))


def exact_gram(keypoints: Path) -> tuple[Finished, float]:
    """Computes a Gram matrix; also returns the peak megabytes beyond its input and its result."""
    output = keypoints.with_suffix(".npy")
    finished = run("setkern", "gram", keypoints, "-o", output, "--quiet")
    return finished, finished.peak_megabytes - (
        keypoints.stat().st_size + output.stat().st_size
    ) / 1e6


def memory(data: Path, scratch: Path) -> Rows:
    """Enough sets to fill the bands of prepared sets, for small sets and for large ones."""
    for name, source, flags in [
        ("3,000 digits", MNIST_TRAIN, "--limit 3000 --features dense-sift"),
        ("250 photos", "corel-1000", "--limit 250"),
    ]:
        run(
            "setkern",
            "extract",
            data / source,
            "-o",
            scratch / "sets.npz",
            "--quiet",
            *flags.split(),
        )
        finished, extra = exact_gram(scratch / "sets.npz")
        yield (
            f"exact Gram memory, {name}",
            f"{finished.peak_megabytes:.0f} MB: input, result and {extra:.0f} MB",
        )


def large(_data: Path, scratch: Path) -> Rows:
    """Random sets of 2,000 points, alone and among small ones."""
    random = np.random.default_rng(0)
    for name, sizes in [
        ("8 sets of 2,000 points", [2000] * 8),
        ("2 such among 200 of 50", [2000, *[50] * 200, 2000]),
    ]:
        points = sum(sizes)
        np.savez(
            scratch / "large.npz",
            offsets=np.cumsum([0, *sizes]),
            xy=random.random((points, 2)),
            angle=random.random(points) * 6.28,
            descriptors=random.random((points, 128), np.float32) ** 4,
        )
        finished, extra = exact_gram(scratch / "large.npz")
        busy = finished.cpu_seconds / finished.seconds
        yield (
            name,
            f"{finished.seconds:.1f} s, {busy:.2f} cores busy, input, result and {extra:.0f} MB",
        )


def sweep(data: Path, _scratch: Path) -> Rows:
    """Ten (alpha, beta) pairs on Olivetti against one, each as the best of three."""
    one, ten = (
        min(kernel_seconds(evaluate(data / "olivetti", flags)) for _ in range(3))
        for flags in ("", "--alpha 0.3,0.6 --beta 0.05,0.1,0.2,0.33,0.5")
    )
    yield (
        "a sweep of ten (α, β) pairs",
        f"{ten / one:.2f} Gram matrices ({ten:.2f} s against {one:.2f} s)",
    )


def approximations(data: Path, _scratch: Path) -> Rows:
    """Landmarks and a codebook beside the exact kernels, on 2,000 digits."""
    for kernel in ("sum", "cdk"):
        flags = f"--limit 2000 --features dense-sift --kernel {kernel}"
        for name in ("", "--landmarks 4096", "--codebook 1024"):
            finished = evaluate(data / MNIST_TRAIN, f"{flags} {name}")
            seconds = finished.rows[0]["seconds"]
            yield (
                f"2,000 digits, `{kernel}` " + (f"`{name}`" if name else "exact"),
                f"EER {finished.rows[0]['eer']:.2%}, "
                f"fit {seconds['fit']:.1f} s, matrix {seconds['gram']:.1f} s",
            )


def photos(data: Path, scratch: Path) -> Rows:
    """8,000 photos of up to 200 SIFT points: the scenes four times over."""
    scenes, repeated = scratch / "scenes.npz", scratch / "photos.npz"
    run("setkern", "extract", data / "miml-scenes", "-o", scenes, "--quiet")
    with np.load(scenes) as file:
        sizes = np.tile(np.diff(file["offsets"]), 4)
        arrays = {
            name: np.concatenate([file[name]] * 4)
            for name in ("xy", "angle", "descriptors", "labels")
        }
    np.savez(repeated, allow_pickle=False, offsets=np.cumsum([0, *sizes]), **arrays)
    sample = 240
    exact = (
        kernel_seconds(evaluate(scenes, f"--limit {sample}"))
        * 8000
        * 8001
        / (sample * (sample + 1))
    )
    embedded = kernel_seconds(evaluate(repeated, "--landmarks 4096 --folds 2"))
    yield (
        f"8,000 photos of {sizes.mean():.0f} points on average, 4,096 landmarks",
        f"{exact / embedded:.0f} × as fast as exact ({embedded:.0f} s against {exact:.0f} s, "
        f"extrapolated from {sample} photos)",
    )


def all_of_mnist(data: Path, flags: str) -> tuple[Finished, str]:
    """Runs MNIST's standard split, and also says how that went."""
    whole = evaluate(data / MNIST_TRAIN, flags, "--test", data / MNIST_TEST)
    return whole, (
        f"{1 - whole.rows[0]['accuracy']:.2%} test error, EER {whole.rows[0]['eer']:.2%}, "
        f"{whole.seconds:.0f} s, {whole.peak_megabytes:,.0f} MB"
    )


def mnist(data: Path, _scratch: Path) -> Rows:
    """MNIST's standard split, from pixels to error rate, and a tenth as many images."""
    flags = "--features dense-sift --landmarks 4096"
    whole, result = all_of_mnist(data, flags)
    tenth = evaluate(data / MNIST_TRAIN, f"{flags} --limit 7000 --train-per-class 600")
    yield "all of MNIST, 4,096 landmarks", result
    yield (
        "70,000 digits against 7,000",
        f"{whole.seconds / tenth.seconds:.1f} × its {tenth.seconds:.0f} s",
    )
