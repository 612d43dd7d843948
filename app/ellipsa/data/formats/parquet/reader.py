"""A Parquet file to a `Table`, a few rows at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arro3.core import Array, DataType
from arro3.io import read_parquet

from ellipsa.algorithms.common.progress import Progress
from ellipsa.data import limits
from ellipsa.data.formats import first_bytes
from ellipsa.data.formats.damage import damage_reported, encrypted
from ellipsa.data.formats.grid.stored import Block, CellGrid, grid_preview, grid_table, rows_at_once
from ellipsa.data.formats.grid.values import Values, widened
from ellipsa.data.options import ReadOptions
from ellipsa.data.table import Table

from .footer import declared_rows

_WHAT = "Parquet file"
_MOST_ROWS_AT_ONCE = 16_384
"""One long text can stand for every cell of a block, so blocks stay short."""
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read(path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table:
    return grid_table(path, _grid(path), lambda _: _grid(path), options, progress, like)


def preview(path: Path, options: ReadOptions) -> list[str]:
    return grid_preview(_grid(path))


def _grid(path: Path) -> CellGrid:
    if first_bytes(path).startswith(b"PARE"):
        raise encrypted(path.name)
    with damage_reported(path.name, _WHAT):
        n_rows = declared_rows(path)
        schema = read_parquet(path).schema
        saved = json.loads(schema.metadata.get(b"pandas", b"{}"))
        places = _places(schema.names, saved.get("index_columns", ()))
        types = {column.get("field_name"): column["numpy_type"] for column in saved.get("columns", ())}
        names = np.array(schema.names, object)[places].tolist()
    limits.check_size(path.name, n_rows, len(places), 0)

    def blocks() -> Iterator[Block]:
        first_row, unpacked = 2, 0
        step = min(rows_at_once(len(places), 1_000_000), _MOST_ROWS_AT_ONCE)
        with damage_reported(path.name, _WHAT):
            batches = read_parquet(path, batch_size=step)
        while places:
            with damage_reported(path.name, _WHAT):
                if (batch := next(batches, None)) is None:
                    return
                if (unpacked := unpacked + batch.nbytes) > limits.MAX_BYTES:
                    raise limits.exceeded(path.name, limits.MAX_BYTES, "bytes")
                columns = zip(map(batch.column, places), map(types.get, names), strict=True)
                block = Block(first_row, [_values(cells, pandas_type) for cells, pandas_type in columns])
            first_row += len(block)
            yield block

    return CellGrid(blocks, n_rows, names)


def _places(names: list[str], index: list[object]) -> list[int]:
    """pandas saves its index last. As in a DataFrame, a named one comes first and any other is left out."""
    kept = [place for place, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
    return sorted(kept, key=lambda place: names[place] not in index)


def _values(cells: Array, pandas_type: str | None = None) -> Values:
    kind = cells.type
    if str(pandas_type).startswith("period["):  # Saved as counts, which would pass for measurements.
        periods = pd.PeriodIndex.from_ordinals(_ticks(cells), freq=pd.PeriodDtype(pandas_type).freq)
        return periods.to_numpy(object)
    if DataType.is_dictionary(kind) and (plain := kind.value_type) is not None:
        return _values(cells.cast(plain))
    if DataType.is_decimal(kind):
        whole = "." not in "".join(filter(None, texts := cells.cast(DataType.string()).to_pylist()))
        return np.array(texts, object) if whole else np.array(texts, float)
    if DataType.is_floating(kind):
        numbers = _filled(cells.cast(DataType.float64()), np.nan)
        return numbers if DataType.is_float64(kind) else widened(numbers)
    if DataType.is_integer(kind) and not cells.null_count:
        return np.array(cells.to_numpy())
    if DataType.is_timestamp(kind):
        moments = _ticks(cells).view(f"M8[{kind.time_unit}]")
        if not kind.tz:
            return moments
        return pd.Series(moments).dt.tz_localize("UTC").dt.tz_convert(kind.tz).to_numpy(object)
    if DataType.is_duration(kind):
        return _ticks(cells).view(f"m8[{kind.time_unit}]")
    return np.fromiter(cells.to_pylist(), object, len(cells))


def _ticks(cells: Array) -> Values:
    return _filled(cells.cast(DataType.int64()), np.iinfo(np.int64).min)  # The least is numpy's NaT.


def _filled(cells: Array, blank: Any) -> Values:
    """The library gives no array that has nulls."""
    if not cells.null_count:
        return np.array(cells.to_numpy())
    return np.array([blank if cell is None else cell for cell in cells.to_pylist()], type(blank))
