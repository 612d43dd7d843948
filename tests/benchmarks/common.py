"""What the benchmarks share: the `--data` option, loading, timing and printing."""

import argparse
import time
from pathlib import Path

from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions

SEPC_SETS = ["vote", "pima", "chess"]
ONE_CLASS_SETS = [
    *("breast-cancer", "breast-wisconsin", "colic", "pima", "heart-statlog"),
    *("hepatitis", "ionosphere", "sonar", "vote"),
]
MANY_CLASS_SETS = [
    *("autos", "car", "cleveland", "dermatology", "ecoli"),
    *("flare", "lymphography", "segment", "vehicle", "yeast"),
]


def parser(description, needs_data=True):
    """Every benchmark accepts `--data`, also those that generate their tables."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, required=needs_data, metavar="DIR", help="folder of the public tables"
    )
    return options


def load(folder, name):
    """A public table, read and encoded as the app does it."""
    return load_dataset(next(folder.glob(f"{name}.csv*")), ReadOptions(label="class"))


def best_time(work, repeats=3):
    """The shortest of several runs in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")
    print(flush=True)
