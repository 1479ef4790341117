"""`setkern match --locate` beside OpenCV, on patches in collages and on oxford-graf.

    python benches/locate.py DATA [--only patches graffiti]

The settings of `--locate` were chosen on the even-numbered photos of corel-1000, so the scenes
here are made from the odd-numbered ones.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from programs import print_tables, run

Array = NDArray[Any]

SCENES = 200
SEED = 1
TILE = (384, 256)
NOISE = 8.0
"""The standard deviation of the noise on a scene, in grey levels."""
RIGHT = 5.0
"""An outline is right if its corners are on average this near to the true ones, in pixels."""


@dataclass(frozen=True)
class Scene:
    """A collage with a patch in it, and a patch of a photo that it does not show."""

    collage: Array
    patch: Array
    transform: Array
    stranger: Array


@dataclass(frozen=True)
class Answer:
    """The map that a method found, if any."""

    transform: Array | None
    links: int
    seconds: float


Method = Callable[[Path, Path], Answer]


def grey(path: Path) -> Array:
    """Reads a picture."""
    picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise SystemExit(f"cannot read {path}")
    return picture


def corners(picture: Array) -> Array:
    """The outer corners of a picture whose pixel centres are at integers."""
    height, width = picture.shape
    return np.asarray(np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5)


def mapped(transform: Array, points: Array) -> Array:
    """Points under a 3 x 3 map."""
    moved = np.column_stack([points, np.ones(len(points))]) @ transform.T
    return np.asarray(moved[:, :2] / moved[:, 2:])


def corner_error(picture: Array, found: Array, truth: Array) -> float:
    """The mean distance between the picture's corners under two maps."""
    offsets = mapped(found, corners(picture)) - mapped(truth, corners(picture))
    return float(np.linalg.norm(offsets, axis=1).mean())


def turn(angle: float) -> Array:
    """A rotation matrix."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def cut(photo: Array, rng: np.random.Generator) -> Array:
    """A patch with sides of 80 to 160 pixels, from anywhere: it may be plain sky."""
    height, width = rng.integers(80, 161, 2)
    top, left = rng.integers(0, np.array(photo.shape) - [height, width] + 1)
    return photo[top : top + height, left : left + width]


def make_scene(photos: Sequence[Path], rng: np.random.Generator) -> Scene:
    """Turns a patch, scales it by 0.6 to 1.4, squeezes it by 0.6 to 1, and pastes it in."""
    source, absent, *others = (grey(photos[at]) for at in rng.choice(len(photos), 6, False))
    tiles = [cv2.resize(photo, TILE, interpolation=cv2.INTER_AREA) for photo in others]
    collage = np.block([tiles[:2], tiles[2:]]).astype(np.float32)
    size = collage.shape[::-1]

    patch = cut(source, rng)
    squeeze = np.diag([1.0, rng.uniform(0.6, 1.0)])
    before, after = rng.uniform(0, 2 * np.pi, 2)
    transform = np.eye(3)
    transform[:2, :2] = rng.uniform(0.6, 1.4) * turn(after) @ squeeze @ turn(before)
    outline = mapped(transform, corners(patch))
    transform[:2, 2] = rng.uniform(-outline.min(axis=0), size - outline.max(axis=0))

    cover = cv2.warpAffine(np.ones(patch.shape, np.float32), transform[:2], size)
    pasted = cv2.warpAffine(patch.astype(np.float32), transform[:2], size)
    noisy = collage * (1 - cover) + pasted + rng.normal(0, NOISE, collage.shape)
    return Scene(noisy.round().clip(0, 255).astype(np.uint8), patch, transform, cut(absent, rng))


def opencv(a: Path, b: Path, *, is_affine: bool) -> Answer:
    """SIFT, Lowe's ratio at 0.8, RANSAC at 3 pixels, and at least 8 inliers."""
    start = time.perf_counter()
    sift = cv2.SIFT.create()
    points_a, descriptors_a = sift.detectAndCompute(grey(a), None)
    points_b, descriptors_b = sift.detectAndCompute(grey(b), None)
    links = []
    if points_a and len(points_b) > 1:
        nearest = cv2.BFMatcher().knnMatch(descriptors_a, descriptors_b, k=2)
        links = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    transform, kept = None, 0
    if len(links) >= 8:
        starts = np.array([points_a[link.queryIdx].pt for link in links])
        ends = np.array([points_b[link.trainIdx].pt for link in links])
        fit: Any = cv2.estimateAffine2D if is_affine else cv2.findHomography
        matrix, inliers = fit(starts, ends, method=cv2.RANSAC, ransacReprojThreshold=3.0)
        if matrix is not None and inliers.sum() >= 8:
            transform = np.vstack([matrix, [0, 0, 1]]) if is_affine else matrix
            kept = int(inliers.sum())
    return Answer(transform, kept, time.perf_counter() - start)


def setkern(a: Path, b: Path, *, flags: str = "") -> Answer:
    """The command on one thread. Its time includes starting the process."""
    done = run("setkern", "match", a, b, "--locate", "--json", "-q", *flags.split(), threads=1)
    transform = np.array(done.json["transform"]) if done.json["found"] else None
    return Answer(transform, done.json["links"], done.seconds)


METHODS: dict[str, Method] = {
    "OpenCV, homography": partial(opencv, is_affine=False),
    "OpenCV, affine": partial(opencv, is_affine=True),
    "`--locate`": setkern,
    "`--locate --iterations 0`": partial(setkern, flags="--iterations 0"),
}


def patches(data: Path) -> Iterator[list[str]]:
    """Each collage is searched for its own patch, and for one that is absent."""
    photos = sorted(path for path in data.glob("corel-1000/*/*.jpg") if int(path.stem) % 2)
    if not photos:
        raise SystemExit(f"{data} has no corel-1000")
    rng = np.random.default_rng(SEED)
    scenes = [make_scene(photos, rng) for _ in range(SCENES)]
    yield [
        "method",
        f"right, of {SCENES}",
        "misplaced",
        "median error, pixels",
        f"false finds, of {SCENES}",
        "seconds a search",
    ]
    with tempfile.TemporaryDirectory() as folder:
        collage, patch, stranger = (Path(folder) / f"{name}.pgm" for name in "bac")
        for name, method in METHODS.items():
            errors, false_finds, seconds = [], 0, 0.0
            for scene in scenes:
                cv2.imwrite(str(collage), scene.collage)
                cv2.imwrite(str(patch), scene.patch)
                cv2.imwrite(str(stranger), scene.stranger)
                present = method(patch, collage)
                absent = method(stranger, collage)
                if present.transform is not None:
                    errors.append(corner_error(scene.patch, present.transform, scene.transform))
                false_finds += absent.transform is not None
                seconds += present.seconds + absent.seconds
            right = [error for error in errors if error <= RIGHT]
            yield [
                name,
                str(len(right)),
                str(len(errors) - len(right)),
                f"{np.median(right):.2f}",
                str(false_finds),
                f"{seconds / (2 * SCENES):.3f}",
            ]


def graffiti(data: Path) -> Iterator[list[str]]:
    """The first view in each other: the corners' mean error in pixels, and the links kept."""
    folder, views = data / "oxford-graf", range(2, 7)
    first = folder / "img1.jpg"

    def cell(view: int, answer: Answer) -> str:
        if answer.transform is None:
            return "not found"
        truth = np.loadtxt(folder / f"H1to{view}p.txt")
        return f"{corner_error(grey(first), answer.transform, truth):.1f} ({answer.links})"

    yield ["method", *(f"view {view}" for view in views), "seconds a search"]
    for name, method in METHODS.items():
        answers = [method(first, folder / f"img{view}.jpg") for view in views]
        seconds = np.mean([answer.seconds for answer in answers])
        yield [name, *map(cell, views, answers), f"{seconds:.3f}"]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print_tables(__doc__, patches, graffiti)
