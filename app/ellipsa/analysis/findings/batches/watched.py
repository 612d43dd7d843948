"""What the shift test is given of a table: the cells of its columns, and the times that may order them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.cells.dates import SECONDS_A_DAY
from ellipsa.data.columns.roles import is_numeric_date
from ellipsa.data.table import Column, Table

from .columns import cells_of

_MOST_CLOCKS = 3
_DATES_READ = 300_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Columns as the test's rows, without a copy of them all."""

    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getitem__(self, positions: Ints) -> Floats:
        return np.column_stack([cells_of(column.take(positions)) for column in self.columns])


def times_of(column: Column | None) -> Floats | None:
    """Numbers in the order of a column's dates. None unless most cells hold one."""
    if column is None or not (column.kind == "date" or is_numeric_date(column)):
        return None
    if column.kind == "date":
        # A part of a split table keeps all of the file's dates as levels, and reading them is slow.
        used = column.counts > 0
        levels = [column.levels[code] for code in np.flatnonzero(used).tolist()]
        column = column.recoded(np.cumsum(used) - 1, levels)
    times = column.sort_keys()
    return times if np.isnan(times).mean() < 0.5 else None


def clocks(table: Table) -> dict[str, Floats]:
    """The first date columns that vary. A time of day alone does not order a table."""
    found: dict[str, Floats] = {}
    for column in table.columns:
        if len(found) >= np.clip(_DATES_READ // table.n_rows, 1, _MOST_CLOCKS):
            break
        if (times := times_of(column)) is not None:
            first, last = np.nanmin(times), np.nanmax(times)
            if first < last and not (column.kind == "date" and 0 <= first < last <= SECONDS_A_DAY):
                found[column.name] = times
    return found
