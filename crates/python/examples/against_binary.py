"""Compare Python's Gram matrices with the binary's: their values, and CPU time on one thread.

    python against_binary.py target/release/setkern DATA

Both start from one keypoint file. The binary's time is its whole process. Python's runs from
reading that file to saving the matrix, and leaves out starting the interpreter and its imports.
It needs a Unix, and release builds of both from the same source.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import setkern

KERNELS = {"cdk": setkern.Cdk, "sum": setkern.Sum, "cdk-paper": setkern.CdkPaper}


def binary_seconds(*command: object) -> float:
    """Run a command and return its CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def python_seconds(kernel: setkern.SetKernel, keypoints: Path, output: Path) -> float:
    """Write a Gram matrix from a list of constellations, and return the CPU time."""
    start = time.process_time()
    with setkern.config_context(threads=1):
        np.save(output, kernel.fit_transform(list(setkern.load_dataset(keypoints).items)))
    return time.process_time() - start


def main() -> None:
    """Print a row for each kernel."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    parser.add_argument("data")
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts (default: 3)")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        keypoints, theirs, ours = (Path(folder, name) for name in ("k.npz", "a.npy", "b.npy"))
        binary_seconds(arguments.binary, "extract", arguments.data, "-o", keypoints)
        print("kernel     binary s  Python s  ratio  largest difference")
        for name in arguments.kernels:
            command = ["gram", keypoints, "-o", theirs, "--kernel", name, "--threads", 1]
            runs = [
                (
                    binary_seconds(arguments.binary, *command),
                    python_seconds(KERNELS[name](), keypoints, ours),
                )
                for _ in range(arguments.repeats)
            ]
            binary, python = np.min(runs, axis=0)
            gap = np.abs(np.load(theirs) - np.load(ours)).max()
            print(f"{name:9} {binary:9.2f} {python:9.2f} {python / binary:6.2f}  {gap}", flush=True)


if __name__ == "__main__":
    main()
