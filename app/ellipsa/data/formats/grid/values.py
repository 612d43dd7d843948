"""Cells that have types, to the text that a CSV of the same table would hold."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.data.cells.text import number_text

type Values = NDArray[Any]
"""Some cells of one column: an array of numbers, of times, or of any objects."""

NUMBERS = frozenset({float, int, np.float64, np.int64})
_ALIKE = (set[type](), {str}, {bool}, {int}, {float}, {int, float}, {date})
"""Equal cells of these types have one text. True and 1 are equal too, so they cannot mix."""
_MIDNIGHT = time()


def cell_text(cell: Any, decimal: str = ".") -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return number_text(float(cell)).replace(".", decimal)
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime):
        plain_day = cell.tzinfo is None and cell.time() == _MIDNIGHT
        return cell.date().isoformat() if plain_day else cell.isoformat(" ")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").removesuffix(".")
        return "-" * (cell < timedelta()) + clock
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell)


def cell_texts(values: Values, decimal: str = ".") -> Values:
    if values.dtype.kind != "O":
        codes, distinct = pd.factorize(values)
        texts = _day_texts(distinct) if values.dtype.kind == "M" else None
        texts = texts or [cell_text(cell, decimal) for cell in pd.Index(distinct).tolist()]
        return np.array([*texts, ""], object)[codes]
    cells = values.tolist()
    kinds = set(map(type, cells))
    if kinds == {str}:
        return values
    if kinds - {type(None)} in _ALIKE:
        codes, distinct = pd.factorize(values)
        return np.array([*(cell_text(cell, decimal) for cell in distinct), ""], object)[codes]
    return np.array([cell_text(cell, decimal) for cell in cells], object)


def stored_numbers(values: Values) -> tuple[Floats, bool]:
    """The cells that are stored as numbers, with NaN for the others, and whether all of those are blank."""
    if values.dtype.kind != "O":
        numeric = values.dtype.kind in "iuf"
        return values.astype(float, copy=False) if numeric else np.full(len(values), np.nan), numeric
    cells = values.tolist()
    if set(map(type, cells)) - {type(None)} <= NUMBERS:
        return np.array(cells, float), True
    return np.array([cell if type(cell) in NUMBERS else None for cell in cells], float), False


def widened(values: Values) -> Floats:
    """Short floats by their digits, so that 0.1 stays 0.1 and does not become 0.10000000149."""
    from arro3.core import Array, DataType

    digits = Array.from_numpy(np.ascontiguousarray(values, np.float32)).cast(DataType.string())
    return np.array(digits.cast(DataType.float64()).to_numpy())


def _day_texts(moments: Values) -> list[str] | None:
    """Far quicker than one by one. None if any has a fraction of a second."""
    seconds = moments.astype("M8[s]")
    if (seconds != moments).any():
        return None
    return [text.removesuffix("T00:00:00").replace("T", " ") for text in seconds.astype(str).tolist()]
