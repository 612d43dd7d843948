"""`ellipsa analyze` as a whole process, beside a random forest's fit and the tools that it replaces."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from tests.benchmarks.app import peers
from tests.benchmarks.common import TINY, best_time, parser, print_table, run_peer, sized
from tests.benchmarks.scale_tables import PLANTED_ROWS, WARM_UP, add_table_options, table_file

COMPARED = sized("100,000 x 20", "150 x 4")
CATEGORIES, MILLION = "100,000 x 20, even categories", "1,000,000 x 20"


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


def report_and_peers(path, scratch, python, repeats):
    """Seconds for the table with a shifted batch of a tenth its size: the report's, and each peer's."""
    reference = pd.read_csv(path)
    batch = reference.sample(frac=0.1, random_state=0)
    numbers = batch.columns[:-1]
    batch[numbers] += np.random.default_rng(0).normal(scale=0.05, size=batch[numbers].shape).round(4)
    batch["x1"] += 0.3
    batch.round(4).to_csv(scratch / "batch.csv", index=False)
    options = ["--batch", scratch / "batch.csv", "--report", scratch / "report.html"]
    seconds, _ = best_time(lambda: analyze(path, *options), repeats)
    return seconds, run_peer(python, peers.separate_tools, reference=reference, batch=batch)


def against(work, measured, alternative, theirs, share):
    return [work, measured, f"{alternative}: {theirs:.3g}", share * theirs, measured <= share * theirs]


def main(arguments, scratch):
    folder = arguments.keep or scratch
    if not TINY:
        analyze(table_file(WARM_UP, folder))  # Compiles the kernels.
    lines, seconds, memory = [], {}, {}
    for name in arguments.tables:
        work = partial(analyze, table_file(name, folder))
        seconds[name], (result, memory[name]) = best_time(work, 1 if name == MILLION else arguments.repeats)
        counts = len(result["partitions"]), len(result["disjuncts"])
        found = "" if name == CATEGORIES else "yes" if planted_found(result) else "no"
        lines.append([name, seconds[name], round(memory[name]), *counts, found])
    print_table(
        ["Table", "Seconds", "Peak MB", "Partitions", "Small disjuncts", "Planted group found"], lines
    )
    targets = []
    if COMPARED in seconds and not TINY:
        path = table_file(COMPARED, folder)
        targets.append(against(COMPARED, seconds[COMPARED], "A forest's fit", forest_seconds(path), 1 / 3))
        report, tools = report_and_peers(path, scratch, arguments.peers, arguments.repeats)
        work = "The same with a batch and the report"
        if tools:
            each = " + ".join(f"{name} {float(own):.3g}" for name, own in tools.items())
            targets.append(against(work, report, each, float(sum(tools.values())), 1 / 3))
        else:
            targets.append([work, report, "Needs --peers", "", ""])
        if CATEGORIES in seconds:
            targets.append(against(CATEGORIES, seconds[CATEGORIES], "In numbers", seconds[COMPARED], 1.3))
    if MILLION in memory:
        targets.append([f"{MILLION}, MB", round(memory[MILLION]), "", 2000, memory[MILLION] < 2000])
    print_table(["Work", "Measured", "Alternative", "Target", "Met"], targets)


if __name__ == "__main__":
    options = add_table_options(parser(__doc__, needs_data=False, peers=True))
    options.add_argument("--repeats", type=int, default=2, help="runs, of which the quickest counts")
    with TemporaryDirectory() as folder:
        main(options.parse_args(), Path(folder))
