"""Reading a large table against a bare `pandas.read_csv`: time, memory and the longest stall."""

import multiprocessing
import resource
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.data.dataset import load_dataset
from ellipsa.data.formats.files import read_table
from tests.benchmarks.common import parser, print_table, sized

DISTINCT_ROWS = sized(20_000, 200)
READERS = {"pandas": pd.read_csv, "read": read_table, "read and encode": load_dataset}


def write_table(path, n_rows, mixed):
    """20 columns and a label. A mixed table has ids, dates, quoted categories and missing cells."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(DISTINCT_ROWS, 20)).round(4)).add_prefix("x")
    if mixed:
        frame = frame.mask(rng.random(frame.shape) < 0.02).drop(columns="x0")
        frame["x1"] = pd.date_range("2024-01-01", periods=DISTINCT_ROWS, freq="h")
        for name in ("x2", "x3", "x4"):
            frame[name] = rng.choice(["north", "south", "east, coastal", "west"], DISTINCT_ROWS)
    frame["class"] = rng.choice(["yes", "no"], DISTINCT_ROWS)
    header, *lines = frame.to_csv(index=False, na_rep="NA").splitlines()
    with path.open("w") as file:
        file.write(f"{'id,' * mixed}{header}\n")
        file.writelines(f"{f'R{row},' * mixed}{lines[row % DISTINCT_ROWS]}\n" for row in range(n_rows))


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB.


def measure(reader, path):
    """Seconds, CPU seconds, growth of the peak memory in MB, and the main thread's longest stall."""
    before, start, cpu_start = peak_megabytes(), time.perf_counter(), time.process_time()
    worker = threading.Thread(target=READERS[reader], args=[path])
    worker.start()
    stall = 0.0
    while worker.is_alive():
        tick = time.perf_counter()
        time.sleep(0.005)
        stall = max(stall, time.perf_counter() - tick)
    return time.perf_counter() - start, time.process_time() - cpu_start, peak_megabytes() - before, stall


def in_fresh_process(reader, path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, reader, path).result()


def main():
    options = parser(__doc__, needs_data=False)
    options.add_argument("--rows", type=int, default=sized(1_000_000, 200))
    options.add_argument("--repeats", type=int, default=sized(5, 1))
    args = options.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("numbers", "mixed"):
            path = Path(folder, f"{kind}.csv")
            write_table(path, args.rows, kind == "mixed")
            run = sized(in_fresh_process, measure)
            best = {r: np.min([run(r, path) for _ in range(args.repeats)], axis=0) for r in READERS}
            for reader, figures in best.items():
                pairs = zip(figures[:3], figures[:3] / best["pandas"][:3].clip(min=1e-9), strict=True)
                rows.append(
                    [kind, reader, *(f"{value:.3g} ({ratio:.2f}x)" for value, ratio in pairs), figures[3]]
                )
    header = [
        "Seconds (read: 1.5x at most)",
        "CPU seconds",
        "MB (read: 2x at most)",
        "Stall, s (0.1 at most)",
    ]
    print_table(["Table", "Step", *header], rows)


if __name__ == "__main__":
    main()
