"""CPU seconds to find weak spots, beside pysubgroup's beam search, and to explain a selection."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.explaining import explain
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.findings.weak_spots.spots import weak_spots
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.options import ReadOptions
from ellipsa.project.project import Project, Source
from tests.benchmarks.common import parser, print_table, run_peer, sized
from tests.benchmarks.scale_tables import categorical, overlapping
from tests.benchmarks.weak_spots import peers
from tests.benchmarks.weak_spots.planted import errors_with

ROWS = sized(100_000, 600)


@one_blas_thread()
def cpu_seconds(work, *arguments):
    times = []
    for _ in range(sized(3, 1)):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def measure(table, python, folder):
    rng = np.random.default_rng(0)
    planted = ((table.x1 > 1) & (table.x2 < 0)).to_numpy()
    wrong = errors_with(planted, rng)
    path = folder / "scored.csv"
    table.assign(prediction=np.where((table["class"] == "c1") != wrong, "c1", "c0")).to_csv(path, index=False)
    options = ReadOptions(label="class", roles={"prediction": "prediction"})
    analysis = analyse(Project((Source(path),), options=options), (MODEL,))
    seconds = cpu_seconds(weak_spots, analysis[MODEL], analysis.project.settings, silent)
    peer = run_peer(python, peers.beam_search, table=table.drop(columns="class").assign(wrong=wrong))
    lasso = np.hypot(table.x1 + table.x3, table.x2 - table.x3) < 2
    explaining = (cpu_seconds(explain, analysis, np.flatnonzero(rows)) for rows in (planted, lasso))
    return [seconds, peer["seconds"] if peer else "", *explaining]


if __name__ == "__main__":
    options = parser(__doc__, needs_data=False, peers=True).parse_args()
    tables = {"Numbers": overlapping(ROWS), "Mostly categories": categorical(ROWS)}
    with TemporaryDirectory() as scratch:
        rows = [[name, *measure(table, options.peers, Path(scratch))] for name, table in tables.items()]
    print_table(
        [f"{ROWS:,} x 20", "Weak spots", "pysubgroup", "Explain a rule's rows", "Explain a lasso"], rows
    )
