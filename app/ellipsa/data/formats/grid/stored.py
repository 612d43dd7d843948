"""A grid whose cells have types, as in a workbook, a Parquet file or a DataFrame, to a `Table`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.data import limits
from ellipsa.data.cells.text import tidy
from ellipsa.data.errors import InputError
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Table

from .builder import TableBuilder
from .collectors import Collector, NumberCollector
from .decimals import decimal_rule
from .layout import Layout, find_layout
from .records import Record, is_whole_head
from .values import Values, cell_texts, stored_numbers

PREVIEW_ROWS = 30
TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Block:
    first_row: int
    """As a spreadsheet would number it."""
    columns: Sequence[Values]

    def __len__(self) -> int:
        return len(self.columns[0])

    def texts(self, rows: Ints, decimal: str = ".") -> Iterator[list[str]]:
        step = rows_at_once(len(self.columns), TEXTS_AT_ONCE)
        for start in range(0, len(rows), step):
            columns = (cell_texts(values[rows[start : start + step]], decimal) for values in self.columns)
            yield from map(list, zip(*columns, strict=True))


@dataclass(frozen=True, eq=False)
class CellGrid:
    blocks: Callable[[], Iterator[Block]]
    """All rows from the top, each time that it is called."""
    n_rows: int
    names: list[str] | None = None
    """If the format keeps them apart from the rows. They then count as row 1."""


def rows_at_once(width: int, cells: int = 200_000) -> int:
    return max(cells // max(width, 1), 20)


def grid_table(
    path: Path,
    grid: CellGrid,
    again: Callable[[Progress], CellGrid],
    options: ReadOptions,
    progress: Progress,
    like: ReadOptions,
) -> Table:
    """`again` opens the grid anew, for an export of its cells."""
    records = _head(grid, ".")
    layout = _layout(path.name, grid, records, options)
    rule = decimal_rule(set(chain.from_iterable(layout.rows)), ",", options, replace(like, separator=","))
    if rule.usual != ".":  # Numbers stored as text set the mark, so the others are written to match.
        layout = _layout(path.name, grid, _head(grid, rule.usual), options)
    share = 0.0
    builder = TableBuilder(path, layout, rule, grid.n_rows, lambda: progress(0.95 * share))
    for block in grid.blocks():
        share = min(1.0, block.first_row / (grid.n_rows + 1))
        if (skipped := max(0, layout.first_row - block.first_row)) < len(block):
            for collector, values in zip(builder.collectors, block.columns, strict=True):
                progress(0.95 * share)
                _collect(collector, values[skipped:], rule.usual)
            builder.count_rows(block.first_row + np.arange(skipped, len(block)))
    header = grid.names or next((r.cells for r in records if r.number == layout.header_row), None)
    reading = ReadOptions(decimal=rule.usual, header_row=layout.header_row)
    return builder.finish(reading, TypedGrid(path.name, header, again), [], part(progress, 0.95, 1.0))


def grid_preview(grid: CellGrid) -> list[str]:
    return ["\t".join(cells) for _, cells in islice(_text_rows(grid, "."), PREVIEW_ROWS)]


@dataclass(frozen=True, eq=False)
class TypedGrid:
    name: str
    names: list[str] | None
    opened: Callable[[Progress], CellGrid]

    def header(self) -> list[str] | None:
        return self.names

    def rows(self, numbers: Ints, progress: Progress = silent) -> Iterator[list[str]]:
        done = 0
        for block in self.opened(part(progress, 0.0, 0.3)).blocks():
            progress(0.3 + 0.7 * done / len(numbers))
            end = int(np.searchsorted(numbers, block.first_row + len(block)))
            yield from block.texts(numbers[done:end] - block.first_row)
            if (done := end) == len(numbers):
                return
        raise InputError(f"The rows were not written: {self.name} no longer has row {numbers[done]}.")


def _text_rows(grid: CellGrid, decimal: str) -> Iterator[tuple[int, list[str]]]:
    if grid.names:
        yield 1, grid.names
    for block in grid.blocks():
        yield from enumerate(block.texts(np.arange(len(block)), decimal), block.first_row)


def _head(grid: CellGrid, decimal: str) -> list[Record]:
    records: list[Record] = []
    for number, cells in _text_rows(grid, decimal):
        if any(cells) and any(cells := list(map(tidy, cells))):
            records.append(Record(number, number - 1, cells))
            if is_whole_head(len(records), len(records) * len(cells)):
                break
    return records


def _layout(name: str, grid: CellGrid, records: Sequence[Record], options: ReadOptions) -> Layout:
    if grid.names is None:
        return find_layout(name, records, options.header_row)
    limits.check_size(name, grid.n_rows, len(grid.names), 0)
    rows = [record.cells for record in records if record.number > 1]
    if not rows:
        raise InputError(f"{name} has no rows of data.")
    names = [" ".join(tidy(cell).split()) for cell in grid.names]
    return Layout(1, names, 2, 1, rows, [], header_may_recur=False)


def _collect(collector: Collector, values: Values, decimal: str) -> None:
    if not isinstance(collector, NumberCollector):
        collector.add(pd.Series(cell_texts(values, decimal), dtype=object))
        return
    numbers, only_numbers = stored_numbers(values)
    if only_numbers and collector.dtype is None:
        collector.add(pd.Series(numbers))
    else:
        texts = pd.Series(cell_texts(values, decimal), dtype=object)
        collector.add(texts.mask(texts.isin(collector.blanks)), numbers)
