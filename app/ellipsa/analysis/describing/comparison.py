"""One column over a few groups of rows: the data of the small charts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.data.table import Column

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MAX_LEVELS = 4
_MAX_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class ColumnComparison:
    column: str
    groups: tuple[str, ...]
    values: Floats
    """A row a group: a number's `QUANTILES` (NaN if it is all blank), or the share of each level."""
    levels: tuple[str, ...] = ()
    """Empty for a number."""


def compare_column(
    groups: Mapping[str, tuple[Column, Ints | None]], most_levels: int = _MAX_LEVELS
) -> ColumnComparison:
    """Summarise each named group's rows (None: all) of a column. The first group is the one of interest."""
    columns = [column for column, _ in groups.values()]
    cells = [column.values if rows is None else column.values[rows] for column, rows in groups.values()]
    cells = [values[sample_rows(len(values), _MAX_ROWS)] for values in cells]
    if columns[0].kind == "number":
        return ColumnComparison(columns[0].name, tuple(groups), np.array([_quantiles(v) for v in cells]))

    shares = [_shares(column, codes) for column, codes in zip(columns, cells, strict=True)]
    largest: Counter[str] = Counter()
    for group in shares:
        largest |= group
    levels = [level for level, _ in largest.most_common(most_levels)]
    values = np.array([[group[level] for level in levels] for group in shares], dtype=float)
    if len(largest) > len(levels):
        levels.append("(other)")
        values = np.column_stack([values, 1 - values.sum(axis=1)])
    return ColumnComparison(columns[0].name, tuple(groups), values, tuple(levels))


def _quantiles(values: Floats) -> Floats:
    present = values[~np.isnan(values)]
    return np.quantile(present, QUANTILES) if len(present) else np.full(len(QUANTILES), np.nan)


def _shares(column: Column, codes: Ints) -> Counter[str]:
    names = (*column.levels, "(blank)")
    present, counts = np.unique(codes, return_counts=True)
    return Counter({names[code]: n / len(codes) for code, n in zip(present, counts, strict=True)})
