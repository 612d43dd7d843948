"""Reading one table in each format, against pandas' default engine for workbooks."""

import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from ellipsa.data.formats.files import read_table
from ellipsa.data.formats.held import HeldFrame
from tests.benchmarks.common import parser, print_table, sized
from tests.benchmarks.reading.speed import write_table
from tests.data.formats.writing import save

PANDAS = {".xlsx": partial(pd.read_excel, engine="openpyxl"), ".ods": partial(pd.read_excel, engine="odf")}


def cpu_seconds(read, source, repeats):
    def once():
        start = time.process_time()
        read(source)
        return time.process_time() - start

    return max(min(once() for _ in range(repeats)), 1e-9)


def main():
    options = parser(__doc__, needs_data=False)
    options.add_argument("--rows", type=int, default=sized(10_000, 50))
    options.add_argument("--repeats", type=int, default=1)
    options.add_argument("--formats", nargs="+", default=[".csv", ".xlsx", ".xls", ".ods", ".parquet"])
    args = options.parse_args()
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        write_table(source := Path(folder, "source.csv"), args.rows, mixed=True)
        frame = pd.read_csv(source, parse_dates=["x1"])
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        rows = [[c.to_pydatetime() if isinstance(c, pd.Timestamp) else c for c in row] for row in cells]
        for suffix in args.formats:
            path = save(Path(folder, f"table{suffix}"), [list(frame), *rows])
            ours = cpu_seconds(read_table, path, args.repeats + 1)  # The first also imports.
            theirs = cpu_seconds(PANDAS[suffix], path, args.repeats) if suffix in PANDAS else None
            lines.append([suffix, ours, theirs or "", f"{theirs / ours:.1f}x" if theirs else ""])
        lines.append(["DataFrame", cpu_seconds(read_table, HeldFrame("frame", frame), args.repeats), "", ""])
    print_table(["Format", "CPU seconds", "pandas", "Quicker (workbooks: 2x at least)"], lines)


if __name__ == "__main__":
    main()
