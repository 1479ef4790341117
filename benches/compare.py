"""Runs setkern beside its peers and prints the ratios as a Markdown table.

Install benches/requirements.txt first, and leave the machine idle meanwhile. To measure
another build, set SETKERN_PROGRAMS to the folder of its `setkern` and `stopwatch`.
"""

import argparse
import tempfile
from pathlib import Path

import peers
import rank
import scaling

COMPARISONS = {
    comparison.__name__: comparison
    for comparison in (
        peers.gram,
        peers.smo,
        peers.sift,
        scaling.memory,
        scaling.large,
        scaling.sweep,
        rank.errors,
        rank.loop,
        rank.accuracy,
        rank.model,
        scaling.approximations,
        scaling.photos,
        scaling.mnist,
        rank.mnist_rank,
    )
}


def main() -> None:
    """Runs the comparisons that the command line names, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the data sets that docs/results.md lists")
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    arguments = parser.parse_args()
    print("| work | result |\n|---|---|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            for work, result in COMPARISONS[name](arguments.data, Path(scratch)):
                print(f"| {work} | {result} |", flush=True)


if __name__ == "__main__":
    main()
