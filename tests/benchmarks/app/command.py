"""`ellipsa analyze` as a whole process, beside fitting a default random forest on two cores."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from tests.benchmarks.common import TINY, best_time, parser, print_table, sized
from tests.benchmarks.scale_tables import PLANTED_ROWS, WARM_UP, add_table_options, table_file

COMPARED = sized("100,000 x 20", "150 x 4")


def analyze(path, *options):
    """The JSON, and the peak memory in MB."""
    command = [sys.executable, "-m", "ellipsa.cli", "analyze", path, "--json", "-", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout)
        return result, os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def planted_found(result):
    planted = set(range(2, 2 + PLANTED_ROWS))
    rows = [set(disjunct["rows"]) for disjunct in result["disjuncts"]]
    return any(2 * len(found & planted) / (len(found) + PLANTED_ROWS) >= 0.6 for found in rows)


def forest_seconds(path):
    table = pd.read_csv(path)
    start = time.perf_counter()
    RandomForestClassifier(n_jobs=2, random_state=0).fit(table.drop(columns="class"), table["class"])
    return time.perf_counter() - start


def main(folder, names):
    if not TINY:
        analyze(table_file(WARM_UP, folder))  # Compiles the kernels.
    lines, seconds = [], {}
    for name in names:
        path = table_file(name, folder)
        seconds[name], (result, memory) = best_time(lambda path=path: analyze(path), repeats=2)
        counts = len(result["partitions"]), len(result["disjuncts"])
        lines.append([name, seconds[name], round(memory), *counts, "yes" if planted_found(result) else "no"])
    print_table(
        ["Table", "Seconds", "Peak MB", "Partitions", "Small disjuncts", "Planted group found"], lines
    )
    if COMPARED in names:
        forest = forest_seconds(table_file(COMPARED, folder))
        print(f"The forest fits {COMPARED} in {forest:.1f} s: {forest / seconds[COMPARED]:.1f}x (target 3x).")
        print(f"The target for a million rows is then {10 * forest / 3:.0f} s, in under 2,000 MB.")


if __name__ == "__main__":
    arguments = add_table_options(parser(__doc__, needs_data=False)).parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.keep or Path(scratch), arguments.tables)
