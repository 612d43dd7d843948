"""One table to several batches."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.cells.dates import are_serial_days, day_order, is_compact_date, serial_texts
from ellipsa.data.columns.conversion import as_categories, as_numbers, holds_numbers
from ellipsa.data.columns.roles import is_numeric_date
from ellipsa.data.errors import InputError
from ellipsa.data.limits import MAX_BATCHES
from ellipsa.data.table import Column, Table
from ellipsa.wording import excerpt, quoted, row_list

PERIODS = {
    "min": "%Y-%m-%d %H:%M",
    "h": "%Y-%m-%d %H:00",
    "D": "%Y-%m-%d",
    "W": "week of %Y-%m-%d",
    "M": "%Y-%m",
    "Q": "%Y Q%q",
    "Y": "%Y",
}
"""From fine to coarse, with the form of a batch's name."""
USEFUL_ROWS = 30
USEFUL_BATCHES = 100
JUDGED_ROWS = 200

type Part = tuple[str, Ints]


def split_table(table: Table, column: str | None = None, run: int | None = None) -> list[Table]:
    """Batches in order: one for each value or period of `column`, or runs of `run` rows in its order."""
    if run is not None and run < 1:
        raise InputError(f"A run needs at least 1 row, not {run}.")
    notices: tuple[str, ...] = ()
    if column is not None:
        key = _comparable(table.column(column))
        parts = _by_value(key) if run is None else _runs_along(key, run)
        notices = _date_notices(key, table.row_numbers)
    elif run is not None:
        numbers = table.row_numbers
        runs = _runs(np.arange(table.n_rows), run)
        parts = [(f"rows {numbers[rows[0]]} to {numbers[rows[-1]]}", rows) for rows in runs]
    else:
        raise InputError("To split a table, choose a column or a number of rows for each batch.")
    return [replace(table.take(rows, name), notices=notices) for name, rows in parts]


def _comparable(column: Column) -> Column:
    """The column as dates, numbers or merged categories, so that its sort keys mean what a reader expects."""
    if column.kind == "date":
        return column
    filled = [text for text in column.texts(slice(JUDGED_ROWS)) if text]
    if filled and all(map(is_compact_date, filled)):
        return replace(column.as_text(), kind="date")
    if is_numeric_date(column) and are_serial_days(column.values):
        codes, serials = pd.factorize(column.values)
        return Column(column.name, "date", codes, tuple(serial_texts(serials)))
    numbers = as_numbers(column) if holds_numbers(column) and not column.equal_versions else None
    return numbers if numbers and not numbers.words else as_categories(column)


def _date_notices(column: Column, row_numbers: Ints) -> tuple[str, ...]:
    if column.kind != "date":
        return ()
    notices = []
    if not (order := day_order(column.levels)).certain:
        notices.append(
            f"The dates in {quoted(column.name)}, such as {column.levels[0]}, can be read in two ways. "
            f"They were read {'day' if order.day_first else 'month'} first. "
            "Write them as 2024-01-31 if that is wrong."
        )
    if len(rows := np.flatnonzero(np.isnan(column.sort_keys()) & ~column.absent)):
        notices.append(
            f"{quoted(column.name)} has text that is no date, counted as blank, such as "
            f"{excerpt(column.text(rows[0]))}: {row_list(row_numbers[rows])}."
        )
    return tuple(notices)


def _runs(order: Ints, run: int) -> list[Ints]:
    if len(order) > run * MAX_BATCHES:
        raise InputError(
            f"Runs of {run:,} would make more than {MAX_BATCHES:,} batches. "
            f"Use runs of at least {-(-len(order) // MAX_BATCHES):,} rows."
        )
    return [order[start : start + run] for start in range(0, len(order), run)]


def _runs_along(column: Column, run: int) -> list[Part]:
    runs = _runs(np.argsort(column.sort_keys(), kind="stable"), run)
    ends = [[text or "(blank)" for text in column.texts(rows[[0, -1]])] for rows in runs]
    return [
        (f"{place + 1}: {column.name} {' to '.join(dict.fromkeys(texts))}", rows)
        for place, (texts, rows) in enumerate(zip(ends, runs, strict=True))
    ]


def _by_value(column: Column) -> list[Part]:
    keys = column.sort_keys()
    known = np.flatnonzero(~np.isnan(keys))
    parts: list[Part]
    if column.kind == "date" and len(known):
        parts = [(name, known[rows]) for name, rows in _by_period(keys[known], column.name)]
    else:
        groups = [known[rows] for rows in _groups(keys[known], column.name)]
        if column.kind == "text" and np.count_nonzero(np.diff(keys[known])) < len(groups):
            # One block after another, such as Jan, Feb: keep that order.
            groups.sort(key=lambda rows: rows[0])
        parts = [(f"{column.name} = {column.text(rows[0])}", rows) for rows in groups]
    if len(known) < len(keys):
        parts.append((f"{column.name} = (blank)", np.flatnonzero(np.isnan(keys))))
    return parts


def _groups(keys: Floats | Ints, name: str) -> list[Ints]:
    """The positions of each distinct key, in the keys' order."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order])) + 1
    if len(starts) >= min(MAX_BATCHES, max(USEFUL_ROWS, len(keys) // 2)):
        raise InputError(
            f"{quoted(name)} has {len(starts) + 1:,} different values, too many for a batch each. "
            "Give a number of rows as well, to split into runs in its order."
        )
    return np.split(order, starts) if len(keys) else []


def _by_period(seconds: Floats, name: str) -> list[Part]:
    """By the finest period that gives batches of a useful size, or else the coarsest that gives several."""
    moments = pd.to_datetime(np.floor(seconds).astype(np.int64), unit="s")
    sizes = {code: moments.to_period(code).value_counts() for code in PERIODS}
    several = [code for code in PERIODS if len(sizes[code]) > 1] or ["D"]
    useful = (c for c in several if len(sizes[c]) <= USEFUL_BATCHES and sizes[c].median() >= USEFUL_ROWS)
    code = next(useful, several[-1])
    if code in ("min", "h") and len(sizes["D"]) == len(sizes[code]):
        code = "D"
    starts = moments.to_period(code).asfreq("min", how="start")
    return [(starts[rows[0]].strftime(PERIODS[code]), rows) for rows in _groups(starts.asi8, name)]
