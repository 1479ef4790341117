"""Building and running setkern's release programs."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MNIST_TRAIN = "mnist/train-images-idx3-ubyte.gz"
MNIST_TEST = "mnist/t10k-images-idx3-ubyte.gz"


@dataclass(frozen=True)
class Finished:
    """What a program printed and what it cost."""

    output: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    @property
    def json(self) -> Any:
        """The output, parsed."""
        return json.loads(self.output)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The results of `eval --json`."""
        return list(self.json["results"])


@cache
def release_folder() -> Path:
    """Where the programs are: in $SETKERN_PROGRAMS, or else where this builds them, once."""
    if folder := os.environ.get("SETKERN_PROGRAMS"):
        return Path(folder)
    build = ["cargo", "build", "--release", "-p", "setkern-eval", "-p", "setkern-benches"]
    subprocess.run(build, cwd=ROOT, check=True)
    metadata = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    return (
        Path(json.loads(subprocess.check_output(metadata, cwd=ROOT))["target_directory"])
        / "release"
    )


def run(program: str, *arguments: object, threads: int = 0) -> Finished:
    """Runs one of the programs to its end, on all cores unless `threads` is given."""
    command = [str(release_folder() / program), *map(str, arguments)]
    # A child's peak memory starts at its parent's, so a small process in between measures it.
    process = subprocess.run(
        [sys.executable, "-S", __file__, *command],
        env=os.environ | {"RAYON_NUM_THREADS": str(threads)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    output, _, costs = process.stdout.rpartition("\n")
    return Finished(output, *json.loads(costs))


def evaluate(data: Path, flags: str, *arguments: object) -> Finished:
    """`setkern eval` with JSON output."""
    return run("setkern", "eval", data, "--json", "--quiet", *flags.split(), *arguments)


def print_table(name: str, rows: Iterable[Sequence[str]]) -> None:
    """Prints a heading and a Markdown table, each row as soon as it is known."""
    print(f"\n## {name}\n")
    for index, cells in enumerate(rows):
        rule = "\n" + "|---" * len(cells) + "|" if index == 0 else ""
        print(f"| {' | '.join(cells)} |{rule}", flush=True)


def print_tables(about: str | None, *every: Callable[[Path], Iterable[Sequence[str]]]) -> None:
    """Prints the tables that the command line names, or all."""
    tables = {table.__name__: table for table in every}
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("data", type=Path, help="holds a folder for each data set")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.only:
        print_table(name, tables[name](arguments.data))


def measure(command: list[str]) -> int:
    """Runs `command`, appends a line with its costs to its output, and returns its status."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"\n{[time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak]}", end="")
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(measure(sys.argv[1:]))
