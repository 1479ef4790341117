"""Prints the tables on search, pairs and refusal in docs/results.md and docs/performance.md."""

import csv
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from programs import evaluate, print_tables, run

NETWORK = "--network facebook/dinov2-small"
GALLERY = 8000
TRAINING = 6
Table = Iterator[Sequence[str]]


def search(data: Path) -> Table:
    """Mean average precision and precision at 1, in percent, of each item among the others."""
    kernels = {
        "default kernel": "",
        "`--auto`": "--auto",
        "network alone": "--features network",
        "`--auto --network`": f"--auto {NETWORK}",
    }
    yield ["data", *kernels]
    for name in ("olivetti", "leaves-99", "corel-1000", "mutag", "graphs/ENZYMES"):
        cells = []
        for flags in kernels.values():
            if "network" in flags and name in ("mutag", "graphs/ENZYMES"):
                cells.append("")
                continue
            found = run("setkern", "search", data / name, "--json", "-q", *flags.split()).json
            figures = (found["mean_average_precision"], found["precision_at_1"])
            cells.append(" / ".join(f"{100 * figure:.1f}" for figure in figures))
        yield [name, *cells]


def pairs(data: Path) -> Table:
    """The EER in percent on Olivetti's pairs, for three divisions of the people."""
    seeds = (0, 1, 2)
    yield ["flags", *(f"seed {seed}" for seed in seeds)]
    for flags in (
        "--gram-norm cosine",
        "--gram-norm centred",
        "",
        "--auto",
        "--features network",
        f"--auto {NETWORK}",
    ):
        rows = (
            evaluate(data / "olivetti", f"--pairs --seed {seed} {flags}").rows for seed in seeds
        )
        yield [f"`{flags}`" if flags else "none", *(f"{100 * row['eer']:.1f}" for (row,) in rows)]


def link(files: Iterable[Path], folder: Path) -> None:
    """Makes `folder` hold `files`, in class folders of the same names."""
    for file in files:
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / file.parent.name / file.name).symlink_to(file.resolve())


def refusal(data: Path) -> Table:
    """The percentage refused at 0.05 by a model of two thirds of the species."""
    yield ["flags", "known species", "unseen species", "corel-1000"]
    with TemporaryDirectory() as place:
        folder, shuffle = Path(place), random.Random(1).shuffle
        species = sorted(path for path in (data / "leaves-99").iterdir() if path.is_dir())
        shuffle(species)
        for index, one in enumerate(species):
            files = sorted(one.iterdir())
            shuffle(files)
            if 3 * index < 2 * len(species):
                link(files[:TRAINING], folder / "train")
                link(files[TRAINING:], folder / "known")
            else:
                link(files[:TRAINING], folder / "unseen")
        for flags in ("", "--landmarks 1024", "--auto", f"--auto {NETWORK}"):
            model = folder / "model"
            run("setkern", "train", folder / "train", "-o", model, "-q", *flags.split())
            cells = []
            for new in (folder / "known", folder / "unseen", data / "corel-1000"):
                printed = run("setkern", "predict", model, new, "--reject", 0.05, "-q").output
                refused = [not row["label"] for row in csv.DictReader(printed.splitlines())]
                cells.append(f"{100 * sum(refused) / len(refused):.1f}")
            yield [f"`{flags}`" if flags else "none", *cells]


def gallery(data: Path) -> Table:
    """One query against a saved gallery of 8,000 photos, as the median of nine whole commands."""
    yield ["flags", "saving, s", "file, MB", "one query, s", "its peak, MB"]
    query, *photos = sorted((data / "corel-1000").rglob("*.jpg"))
    photos += sorted((data / "miml-scenes").rglob("*.jpg"))
    with TemporaryDirectory() as place:
        folder, saved = Path(place, "photos"), Path(place, "gallery")
        folder.mkdir()
        views = product((Image.Image.copy, ImageOps.mirror, ImageOps.flip), photos)
        for index, (view, photo) in enumerate(islice(views, GALLERY)):
            view(Image.open(photo).convert("RGB")).save(folder / f"{index}.jpg", quality=90)
        for flags in ("--rank 128", "--auto --rank 128"):
            saving = run("setkern", "search", folder, "--save", saved, "-q", *flags.split())
            queries = [run("setkern", "search", saved, query) for _ in range(9)]
            yield [
                f"`{flags}`",
                f"{saving.seconds:.0f}",
                f"{saved.stat().st_size / 1e6:.0f}",
                f"{median(one.seconds for one in queries):.2f}",
                f"{max(one.peak_megabytes for one in queries):.0f}",
            ]


if __name__ == "__main__":
    print_tables(__doc__, search, pairs, refusal, gallery)
