"""Columns that only count time. Every later batch differs in them, so they must not drive a verdict."""

import re

import numpy as np

from ellipsa.algorithms.common.arrays import Floats

_YEARS, _RECENT_YEARS = (1900, 2100), (2001, 2100)
_CALENDAR = {"year": _YEARS, "yr": _YEARS, "quarter": (0, 4), "month": (0, 12), "week": (0, 53)}
_COUNTERS = {*_CALENDAR, "day", "hour", "period", "time", "timestamp", "date", "epoch", "step", "t"}
_FILLERS = {"of", "the", "num", "number", "no", "nr", "index"}
_SPANS = {"per", "a", "each", "last", "past", "this", "next", "first", "previous", "prev"}
_NEARLY_ALL = 0.95
_MANY_VALUES = 20


def counts_time(cells: Floats, name: str, categorical: bool, in_series: bool) -> bool:
    """Judge a column by its name, which may be empty, and its cells in the reference's order.

    Outside a series a column that only rises is one that the file was sorted by, unless more speaks for time.
    """
    cells = cells[~np.isnan(cells)]
    if len(cells) < 2:
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = [word for word in words if word not in _FILLERS]
    named = bool(words) and words[-1] in _COUNTERS and _SPANS.isdisjoint(words)
    if categorical:
        return named and words[-1] in _CALENDAR

    def within(low: float, high: float) -> bool:
        return bool(np.all((cells == np.rint(cells)) & (low <= cells) & (cells <= high)))

    if named and any(within(*_CALENDAR[word]) for word in words if word in _CALENDAR):
        return True
    steps = np.diff(cells)
    if not (np.all(steps >= 0) or np.all(steps <= 0)):
        return False
    moves = np.abs(steps[steps != 0])
    if (
        len(moves) >= _MANY_VALUES
        and np.isclose(np.abs(steps), np.median(moves), 1e-3, 0).mean() >= _NEARLY_ALL
    ):
        return True  # a running number
    if not len(moves):
        return within(*_RECENT_YEARS) and (named or not name)
    by_ones = bool(np.all(moves == 1)) and within(1, np.inf)
    return named or (by_ones and within(*_YEARS)) or (in_series and (by_ones or len(moves) >= _MANY_VALUES))
