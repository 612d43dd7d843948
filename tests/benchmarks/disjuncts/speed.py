"""The search and the description of its findings, as the app runs them. Target: 1.5 s for 3,000 x 36."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.analysis.findings.disjuncts.finding import describe_disjuncts
from ellipsa.analysis.findings.disjuncts.searching import search_disjuncts
from ellipsa.data.dataset import load_dataset
from ellipsa.project.settings import Settings
from tests.benchmarks.common import few, load, parser, print_table, sized
from tests.benchmarks.disjuncts.tables import best_f1
from tests.benchmarks.scale_tables import PLANTED_ROWS, overlapping

MILD_ROWS = np.arange(PLANTED_ROWS, 2 * PLANTED_ROWS)
MILD_SPREAD = 0.4


def generated(n_rows, n_columns, folder):
    """The overlapping table, with a second group: twice as wide as its own, and round an ordinary row."""
    table = overlapping(n_rows, n_columns)
    X, y = table.iloc[:, :-1].to_numpy(copy=True), (table["class"] == "c1").to_numpy()
    hosts = np.flatnonzero(~y)[2 * PLANTED_ROWS :]
    depths = X[hosts] @ np.linalg.solve(np.cov(X.T), X[~y].mean(axis=0) - X[y].mean(axis=0))
    center = X[hosts[np.argsort(depths)[int(0.7 * len(hosts))]]]
    X[MILD_ROWS] = center + MILD_SPREAD * np.random.default_rng(0).standard_normal(
        (len(MILD_ROWS), n_columns)
    )
    table.iloc[:, :-1] = X.round(4)
    table.loc[MILD_ROWS, "class"] = "c1"
    table.to_csv(folder / "table.csv", index=False)
    return load_dataset(folder / "table.csv")


def measure(dataset, planted=()):
    partitioning = partition_rows(*dataset.training_rows())

    def run(progress):
        searched = search_disjuncts(dataset, progress)
        return describe_disjuncts(dataset, searched, partitioning, None, Settings().alpha, progress)

    ticks = [time.perf_counter()]
    findings = run(lambda _: ticks.append(time.perf_counter()))
    ticks.append(time.perf_counter())
    tracemalloc.start()
    run(silent)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    rows = [finding.rows for finding in findings.found]
    matches = ", ".join(f"{best_f1(group, rows):.2f}" for group in planted)
    return ticks[-1] - ticks[0], float(np.diff(ticks).max()), round(peak / 1e6), len(rows), matches


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--million", action="store_true", help="add a table of 1,000,000 rows")
    options = arguments.parse_args()
    shapes = sized([(3000, 36), (100_000, 20), *[(1_000_000, 20)] * options.million], [(200, 3)])
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        measure(generated(sized(1000, 200), 5, Path(scratch)))  # imports and compiles
        rows = [[name, *measure(load(options.data, name))] for name in few(["pima", "chess"])]
        for n_rows, n_columns in shapes:
            figures = measure(
                generated(n_rows, n_columns, Path(scratch)), [np.arange(PLANTED_ROWS), MILD_ROWS]
            )
            rows.append([f"{n_rows:,} x {n_columns}", *figures])
    header = [
        "Table",
        "s",
        "longest silence, s",
        "extra MB",
        "findings",
        "F1 of the two planted groups",
    ]
    print_table(header, rows)
