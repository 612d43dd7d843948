"""A pandas DataFrame to a `Table`. Its first row is row 2, as in the CSV that it would be saved as."""

from collections.abc import Hashable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.progress import Progress
from ellipsa.data import limits
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Table

from .grid.stored import Block, CellGrid, grid_preview, grid_table, rows_at_once
from .grid.values import Values, cell_text, widened
from .held import HeldFrame

FIRST_ROW = 2
_EXACT_INTEGERS = 2**53


def read(path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table:
    grid = _grid(path)
    return grid_table(path, grid, lambda _: grid, options, progress, like)


def preview(path: Path, options: ReadOptions) -> list[str]:
    return grid_preview(_grid(path))


def column_name(key: Hashable) -> str:
    """What a DataFrame's column is called in the findings."""
    return " ".join(" ".join(map(cell_text, key if isinstance(key, tuple) else (key,))).split())


def _grid(path: Path) -> CellGrid:
    assert isinstance(path, HeldFrame)
    frame = path.frame
    limits.check_size(path.name, len(frame), frame.shape[1], 0)
    # An index with a name holds ids or dates. One without only counts the rows.
    named = [
        (name, pd.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    named += frame.items()

    def blocks() -> Iterator[Block]:
        step = rows_at_once(len(named), 1_000_000)
        for start in range(0, len(frame) if named else 0, step):
            yield Block(FIRST_ROW + start, [_values(cells.iloc[start : start + step]) for _, cells in named])

    return CellGrid(blocks, len(frame), [column_name(name) for name, _ in named])


def _values(cells: pd.Series) -> Values:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = cells.cat.remove_unused_categories().cat
        own = _values(pd.Series(levels.categories))
        named = pd.Series(own, dtype=own.dtype).to_numpy(object)
        return np.append(named, np.full(1, None))[levels.codes.to_numpy()]
    if isinstance(dtype, pd.SparseDtype):
        return _values(cells.sparse.to_dense())
    if dtype.kind == "f":
        numbers = cells.to_numpy(float, na_value=np.nan)
        return widened(numbers) if dtype.itemsize < 8 else numbers
    if isinstance(dtype, np.dtype) and dtype.kind in "iubmM":
        return cells.to_numpy()
    if dtype.kind in "iu" and not (cells.astype(float).abs() >= _EXACT_INTEGERS).any():
        return cells.to_numpy(float, na_value=np.nan)
    return np.where(cells.isna().to_numpy(), np.array(None), cells.to_numpy(object))
