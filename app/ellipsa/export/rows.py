"""Rows as a CSV for a spreadsheet: the file's own columns, then the results."""

import csv
import io
import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from ellipsa.algorithms.arrays import Ints
from ellipsa.algorithms.progress import Progress, silent
from ellipsa.analysis.row_results import ROW_NUMBER, RowResults
from ellipsa.data.table import Column

_CELLS_AT_ONCE = 40_000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_SIGNED_NUMBER = re.compile(r"[+-][\d.,]*\d[\d.,]*([eE][+-]?\d+)?%?")


def write_rows(
    file: BinaryIO, results: RowResults, rows: Ints | None = None, progress: Progress = silent
) -> None:
    table = results.table
    rows = np.arange(table.n_rows) if rows is None else np.sort(rows)
    own = {column.name.casefold() for column in table.columns}
    numbers = Column(ROW_NUMBER, "number", table.row_numbers.astype(float))
    first, *added = (replace(c, name=_unused(c.name, own)) for c in (numbers, *results.columns))
    columns = [_inert_column(column) for column in (first, *table.columns, *added)]

    # Excel reads a CSV as UTF-8 only if it starts with the byte order mark.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(column.name for column in columns)
        step = _CELLS_AT_ONCE // len(columns) + 1
        for start in range(0, len(rows), step):
            progress(start / len(rows))
            writer.writerows(zip(*(c.texts(rows[start : start + step]) for c in columns), strict=True))
    finally:
        text.detach()


def _unused(name: str, taken: set[str]) -> str:
    return _unused(f"ellipsa {name}", taken) if name in taken else name


def _inert_column(column: Column) -> Column:
    words = column.words and _inert_column(column.words)
    return replace(column, name=_inert(column.name), levels=tuple(map(_inert, column.levels)), words=words)


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text
