"""Rows and their results as a pandas DataFrame."""

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.analysis.row_results import RowResults
from ellipsa.data.formats.frame import FIRST_ROW, column_name
from ellipsa.data.formats.held import HeldFrame
from ellipsa.data.table import Column
from ellipsa.export.rows import beside


def rows_frame(results: RowResults, rows: Ints | None) -> pd.DataFrame:
    """Those rows, or all. A whole DataFrame keeps the rows that were skipped, which have no results."""
    table = results.table
    rows = np.arange(table.n_rows) if rows is None else rows
    rows = rows[np.argsort(table.row_numbers[rows], kind="stable")]
    if isinstance(table.path, HeldFrame):
        own, places = table.path.frame, table.row_numbers[rows] - FIRST_ROW
        if table.name != table.path.name or len(rows) < table.n_rows:
            own, places = own.iloc[places], np.arange(len(rows))
    else:
        own = pd.DataFrame({column.name: _series(column.take(rows)) for column in table.columns})
        places = np.arange(len(rows))
    kept, added = beside([column_name(key) for key in own.columns], results)
    frame = own.iloc[:, kept].copy(deep=False)
    for name, column in added.items():
        # By position, since an index may repeat.
        frame[name] = _series(column.take(rows)).set_axis(places).reindex(range(len(own))).array
    return frame


def _series(column: Column) -> pd.Series:
    if column.kind != "number":
        return pd.Series(np.array([*column.levels, None], object)[column.values], dtype="str")
    numbers = pd.Series(column.values)
    return numbers.astype("Int64") if column.is_whole and not (numbers.abs() > 2**53).any() else numbers
