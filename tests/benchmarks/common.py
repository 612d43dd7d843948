"""What the benchmarks share: options, sizes, loading, peers, timing and printing."""

import argparse
import csv
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions
from tests.benchmarks import peer_process, stand_ins

ROOT = Path(__file__).parents[2]
# Known before the options are parsed, so that a module's constants can depend on it.
TINY = "--tiny" in sys.argv
# How long to wait for the window before a benchmark fails.
PATIENCE_SECONDS = 120
NO_USAGE_REPORTS = {"NML_DISABLE_USAGE_LOGGING": "1", "DO_NOT_TRACK": "1"}

SEPC_SETS = ["vote", "pima", "chess"]
ONE_CLASS_SETS = [
    *("breast-cancer", "breast-wisconsin", "colic", "pima", "heart-statlog"),
    *("hepatitis", "ionosphere", "sonar", "vote"),
]
MANY_CLASS_SETS = [
    *("autos", "car", "cleveland", "dermatology", "ecoli"),
    *("flare", "lymphography", "segment", "vehicle", "yeast"),
]


def parser(description, needs_data=True, peers=False):
    """Every benchmark accepts `--data`, also those that generate their tables."""
    options = argparse.ArgumentParser(description=description, allow_abbrev=False)
    source = options.add_mutually_exclusive_group(required=needs_data)
    source.add_argument("--data", type=Path, metavar="DIR", help="folder of the public tables")
    source.add_argument("--tiny", action="store_true", help="only check that it runs, on generated tables")
    if peers:
        options.add_argument("--peers", type=Path, metavar="PYTHON", help="a Python that has the peers")
    return options


def sized(full, tiny):
    return tiny if TINY else full


def few(cases, count=1):
    """All the cases, or under `--tiny` the first ones. A dict stays a dict."""
    if isinstance(cases, dict):
        return dict(few(cases.items(), count))
    return list(cases)[: sized(None, count)]


def table_path(folder, name):
    """The file of a public table, such as `pima` or `business/credit`, or under `--tiny` of a stand-in."""
    return stand_ins.table_file(name) if TINY else next(folder.glob(f"{name}.csv*"))


def load(folder, name):
    """One of the papers' tables, read and encoded as the app does it."""
    return load_dataset(table_path(folder, name), ReadOptions(label="class"))


@dataclass(frozen=True)
class Table:
    name: str
    path: Path
    label: str | None

    def load(self):
        """Read and encoded as the app does it."""
        return load_dataset(self.path, ReadOptions(label=self.label))


def indexed_tables(folder, group):
    """The tables of `business`, `ordered` or `scored`, by name."""
    if group == "scored":  # It has no INDEX.tsv.
        labels = dict.fromkeys(["employment-reference", "employment-later"], "employed")
    elif TINY:
        labels = {"stand-in": "class"}
    else:
        with (folder / group / "INDEX.tsv").open(encoding="utf-8") as index:
            labels = {row["table"]: row["label"] or None for row in csv.DictReader(index, delimiter="\t")}
    return {name: Table(name, table_path(folder, f"{group}/{name}"), label) for name, label in labels.items()}


def run_peer(python, function, **arguments):
    """`function(**arguments)` in the peers' Python, or None when there is none.

    The arguments, and the values of the dict that it returns, are arrays, DataFrames, numbers or strings.
    The function's module must import without Ellipsa, and the function imports its peer itself.
    """
    if python is None:
        return None
    with TemporaryDirectory() as scratch:
        peer_process.save(Path(scratch, "arguments"), arguments)
        # A resolved path would lead out of a virtual environment.
        command = [Path(python).absolute(), "-m", peer_process.__name__, function.__module__]
        subprocess.run(
            [*command, function.__name__, scratch],
            cwd=ROOT,
            env=os.environ | NO_USAGE_REPORTS,
            stdout=sys.stderr,  # Keeps the peers' logs out of the printed tables.
            check=True,
        )
        return peer_process.load(Path(scratch, "results"))


def best_time(work, repeats=3):
    """The shortest of several runs in seconds, and the last result."""
    times = []
    for _ in range(sized(repeats, 1)):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_table(header, rows):
    """Rows from a generator are printed as they come."""
    for cells in chain([header, ["---"] * len(header)], rows):
        texts = (f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells)
        print("| " + " | ".join(texts) + " |", flush=True)
    print(flush=True)
