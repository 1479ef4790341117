"""setkern beside NumPy, LIBSVM and OpenCV. Each comparison yields rows of (work, result)."""

import gzip
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import numpy_cdk
from programs import MNIST_TRAIN, run

Rows = Iterator[tuple[str, str]]


def seconds_of(work: Callable[[], object]) -> float:
    """The time of one call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def gram_seconds(keypoints: Path, output: Path, threads: int, *options: str) -> float:
    """The best of three times for a fit and its Gram matrix."""
    runs = (
        run("stopwatch", "gram", keypoints, output, *options, threads=threads) for _ in range(3)
    )
    return float(min(finished.json["seconds"] for finished in runs))


def errors_of(found: numpy_cdk.Array, exact: numpy_cdk.Array) -> str:
    """The relative errors of a Gram matrix's entries below the diagonal."""
    entries = np.tril(exact > 0, -1)
    median, worst = np.quantile(np.abs(found[entries] / exact[entries] - 1), [0.5, 0.99])
    return f"median error {median:.2%}, 99th percentile {worst:.2%}"


def gram(data: Path, scratch: Path) -> Rows:
    """The default cdk on Olivetti's SIFT, exact and at rank 128, on one thread and on two."""
    keypoints = scratch / "olivetti.npz"
    run("setkern", "extract", data / "olivetti", "-o", keypoints, "--quiet")
    with np.load(keypoints) as file:
        arrays = [
            file["offsets"],
            file["xy"].astype(float),
            file["angle"].astype(float),
            file["descriptors"],
        ]
    f = numpy_cdk.root_normalised(arrays[3])
    ours, matrices = {}, {}
    for threads in (1, 2):
        output = scratch / "gram.npy"
        ours[threads] = gram_seconds(keypoints, output, threads)
        matrices[threads] = np.load(output)
        with threadpool_limits(threads):
            start = time.perf_counter()
            expected = numpy_cdk.gram(*arrays)
            peer = time.perf_counter() - start
            product = min(
                seconds_of(partial(numpy_cdk.descriptor_products, f, tile))
                for tile in (512, 1024, 2048)
            )
        difference = np.abs(matrices[threads] / expected - 1).max()
        yield (
            f"exact `cdk` against NumPy, threads: {threads}",
            f"{peer / ours[threads]:.1f} × as fast ({ours[threads]:.2f} s against {peer:.1f} s), "
            f"equal to {difference:.0e}",
        )
        yield (
            f"exact `cdk` against the descriptor GEMM alone, threads: {threads}",
            f"{ours[threads] / product:.1f} × its {product:.2f} s",
        )
        short = gram_seconds(keypoints, output, threads, "rank=128")
        yield (
            f"`--rank 128` against NumPy, threads: {threads}",
            f"{peer / short:.0f} × as fast ({short:.2f} s), {errors_of(np.load(output), expected)}",
        )
    bits = "the same" if np.array_equal(matrices[1], matrices[2]) else "DIFFERENT"
    yield "two threads against one", f"{ours[1] / ours[2]:.2f} × as fast, {bits} bits"


def smo(data: Path, scratch: Path) -> Rows:
    """Ten SVMs with C = 10 on a Gaussian kernel of 5,000 digits' pixels, on one thread."""
    images = data / MNIST_TRAIN
    pixels = (
        np.frombuffer(gzip.decompress(images.read_bytes()), np.uint8, 5000 * 784, 16).reshape(
            -1, 784
        )
        / 255
    )
    packed = images.with_name("train-labels-idx1-ubyte.gz").read_bytes()
    labels = np.frombuffer(gzip.decompress(packed), np.uint8, 5000, 8)
    squares = (pixels**2).sum(axis=1)
    kernel = np.exp(-0.02 * (squares[:, None] + squares - 2 * pixels @ pixels.T))
    np.save(scratch / "digits.npy", kernel)
    np.savetxt(scratch / "digits.txt", labels, "%d")

    runs = [
        run("stopwatch", "smo", scratch / "digits.npy", scratch / "digits.txt", threads=1)
        for _ in range(3)
    ]
    ours = min(finished.json["seconds"] for finished in runs)
    machines = [SVC(C=10, kernel="precomputed") for _ in range(10)]
    peer = min(
        seconds_of(
            lambda: [machine.fit(kernel, labels == digit) for digit, machine in enumerate(machines)]
        )
        for _ in range(3)
    )
    objective = 0.0
    for machine in machines:
        weights, support = machine.dual_coef_[0], machine.support_
        objective += (
            weights @ kernel[np.ix_(support, support)] @ weights / 2 - np.abs(weights).sum()
        )
    yield (
        "one-versus-all SMO against LIBSVM",
        f"{peer / ours:.1f} × as fast ({ours:.2f} s against {peer:.2f} s), "
        f"objectives {runs[0].json['objective']:.3f} and {objective:.3f}",
    )


def sift(data: Path, _scratch: Path) -> Rows:
    """Every keypoint of the 1,000 Corel photos, decoded beforehand, on one thread."""
    folder = data / "corel-1000"
    ours = run("stopwatch", "sift", folder, threads=1).json
    images = [
        np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        for path in sorted(folder.glob("*/*"))
    ]
    cv2.setNumThreads(1)
    detector = cv2.SIFT.create()
    start = time.perf_counter()
    keypoints = sum(len(detector.detectAndCompute(image, None)[0]) for image in images)
    peer = time.perf_counter() - start
    yield (
        "SIFT against OpenCV",
        f"{ours['seconds'] / peer:.2f} × its time ({ours['seconds']:.1f} s against {peer:.1f} s), "
        f"{ours['keypoints']:,} and {keypoints:,} keypoints",
    )
