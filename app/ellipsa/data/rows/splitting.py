"""One table to several batches."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.cells.dates import are_serial_days, day_order, is_compact_date, serial_texts
from ellipsa.data.columns.conversion import as_categories, as_numbers, holds_numbers
from ellipsa.data.columns.roles import is_numeric_date
from ellipsa.data.errors import InputError
from ellipsa.data.limits import MAX_BATCHES
from ellipsa.data.periods import PERIODS, Period
from ellipsa.data.table import Column, Table
from ellipsa.wording import count, excerpt, quoted, row_list

_CODES_AND_NAMES: dict[Period, tuple[str, str]] = {
    "minute": ("min", "%Y-%m-%d %H:%M"),
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "week of %Y-%m-%d"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "%Y Q%q"),
    "year": ("Y", "%Y"),
}
USEFUL_ROWS = 30
USEFUL_BATCHES = 100
JUDGED_ROWS = 200
_PARTIAL_SHARE = 0.01

type Part = tuple[str, Ints]


@dataclass(frozen=True, eq=False)
class Parts:
    """A table cut into parts, in order."""

    table: Table
    names: tuple[str, ...]
    rows: tuple[Ints, ...]
    notices: tuple[str, ...] = ()
    period: Period | None = None
    days: tuple[tuple[date, date], ...] = ()
    """The first and last day of each part, where dates made them. A last part of blanks has none."""
    n_partial: int = 0
    """How many of the first periods have too few rows to count as one."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, place: int) -> Table:
        return replace(self.table.take(self.rows[place], self.names[place]), notices=self.notices)

    def first(self, n_parts: int) -> range:
        if n_parts > (whole := len(self) - self.n_partial):
            raise InputError(f"{self.table.name} splits into only {count(whole, 'part')}. Split it again.")
        return range(self.n_partial + n_parts)

    def between(self, first: str, last: str) -> range:
        """The parts that reach into these days, months or years. Strays go with the period after them."""
        if not self.days:
            raise InputError("A reference between two dates needs a split by a column of dates.")
        start, end = _span(first).start_time.date(), _span(last).end_time.date()
        inside = [place for place, days in enumerate(self.days) if days[1] >= start and days[0] <= end]
        if not inside or start > end:
            raise InputError(
                f"{self.table.name} has no rows from {first} to {last}. "
                f"Its dates run from {self.days[0][0]} to {self.days[-1][1]}."
            )
        return range(inside[0] if inside[0] > self.n_partial else 0, inside[-1] + 1)


def split_table(
    table: Table, column: str | None = None, run: int | None = None, period: Period | None = None
) -> Parts:
    """A part for each value or period of `column`, or runs of `run` rows in its order.

    A `period` with no column is one of the first column of dates.
    """
    if run is not None and run < 1:
        raise InputError(f"A run needs at least 1 row, not {run}.")
    if run is not None and period:
        raise InputError(f"Split by {period} or into runs of rows, not both.")
    if column is None and period and (column := first_date_column(table)) is None:
        raise InputError(f"{table.name} has no column of dates, so it cannot be split by {period}.")
    if column is not None:
        return _by_column(table, _comparable(table.column(column)), run, period)
    if run is None:
        raise InputError("To split a table, choose a column or a number of rows for each batch.")
    numbers, runs = table.row_numbers, _runs(np.arange(table.n_rows), run)
    names = (f"rows {numbers[rows[0]]} to {numbers[rows[-1]]}" for rows in runs)
    return Parts(table, tuple(names), tuple(runs))


def first_date_column(table: Table) -> str | None:
    return next((column.name for column in table.columns if column.kind == "date"), None)


def _by_column(table: Table, column: Column, run: int | None, period: Period | None) -> Parts:
    keys = column.sort_keys()
    known = np.flatnonzero(~np.isnan(keys))
    dated = column.kind == "date" and len(known) > 0
    if period and not dated:
        raise InputError(f"{quoted(column.name)} holds no dates, so it cannot be split by {period}.")
    n_partial = 0
    if run is not None:
        parts = _runs_along(column, run)
    elif dated:
        moments = _moments(keys[known])
        period = period or _useful_period(moments)
        parts = [(name, known[rows]) for name, rows in _by_period(moments, period, column.name)]
        n_partial = _n_partial([len(rows) for _, rows in parts])
    else:
        parts = _by_value(column, known)
    if run is None and len(known) < len(keys):
        parts.append((f"{column.name} = (blank)", np.flatnonzero(np.isnan(keys))))
    names, groups = zip(*parts, strict=True)
    days = _days(keys, groups) if dated else ()
    return Parts(table, names, groups, _date_notices(column, table.row_numbers), period, days, n_partial)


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


def _by_value(column: Column, known: Ints) -> list[Part]:
    keys = column.sort_keys()[known]
    refusal = "different values, too many for a batch each. "
    advice = "Give a number of rows as well, to split into runs in its order."
    groups = [known[rows] for rows in _groups(keys, column.name, refusal + advice)]
    if column.kind == "text" and np.count_nonzero(np.diff(keys)) < len(groups):
        # One block after another, such as Jan, Feb: keep that order.
        groups.sort(key=lambda rows: rows[0])
    return [(f"{column.name} = {column.text(rows[0])}", rows) for rows in groups]


def _groups(keys: Floats | Ints, name: str, too_many: str) -> list[Ints]:
    """The positions of each distinct key, in the keys' order."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order])) + 1
    if len(starts) >= min(MAX_BATCHES, max(USEFUL_ROWS, len(keys) // 2)):
        raise InputError(f"{quoted(name)} has {len(starts) + 1:,} {too_many}")
    return np.split(order, starts) if len(keys) else []


def _moments(seconds: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.floor(seconds).astype(np.int64), unit="s")


def _by_period(moments: pd.DatetimeIndex, period: Period, name: str) -> list[Part]:
    code, form = _CODES_AND_NAMES[period]
    starts = moments.to_period(code).asfreq("min", how="start")
    too_many = f"{period}s, too many for a batch each. Split by a longer period, or into runs of rows."
    return [(starts[rows[0]].strftime(form), rows) for rows in _groups(starts.asi8, name, too_many)]


def _useful_period(moments: pd.DatetimeIndex) -> Period:
    """The finest that gives batches of a useful size, or else the coarsest that gives several."""
    sizes = {
        period: np.unique_counts(moments.to_period(code).asi8).counts.astype(np.int64)
        for period, (code, _) in _CODES_AND_NAMES.items()
    }
    several: list[Period] = [p for p in PERIODS if len(sizes[p]) - _n_partial(sizes[p]) > 1] or ["day"]
    useful = (p for p in several if len(sizes[p]) <= USEFUL_BATCHES and np.median(sizes[p]) >= USEFUL_ROWS)
    period = next(useful, several[-1])
    return "day" if period in ("minute", "hour") and len(sizes["day"]) == len(sizes[period]) else period


def _n_partial(sizes: Sequence[int] | Ints) -> int:
    """An export often begins with a row or two from just before its first period."""
    usual = np.median(sizes)
    return int(np.argmax(np.asarray(sizes) > max(1, _PARTIAL_SHARE * usual))) if usual > 1 else 0


def _days(seconds: Floats, groups: Sequence[Ints]) -> tuple[tuple[date, date], ...]:
    ends = np.array([(np.fmin.reduce(seconds[rows]), np.fmax.reduce(seconds[rows])) for rows in groups])
    firsts, lasts = (_moments(end[~np.isnan(end)]).date for end in ends.T)
    return tuple(zip(firsts, lasts, strict=True))


def _span(text: str) -> pd.Period:
    if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        with suppress(ValueError):
            return pd.Period(text)
    raise InputError(f"{excerpt(text)} is no date. Write a day as 2024-01-31, or a month as 2024-01.")
