"""Runs setkern beside its peers and prints the ratios as a Markdown table.

Install benches/requirements.txt first, and leave the machine idle meanwhile.
"""

import argparse
import tempfile
from pathlib import Path

import peers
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
        scaling.approximations,
        scaling.photos,
        scaling.mnist,
    )
}


def main() -> None:
    """Runs the comparisons that the command line names, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds olivetti, mnist, corel-1000 and miml-scenes")
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    arguments = parser.parse_args()
    print("| work | result |\n|---|---|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            for work, result in COMPARISONS[name](arguments.data, Path(scratch)):
                print(f"| {work} | {result} |", flush=True)


if __name__ == "__main__":
    main()
