"""Columns that only count time or name runs. Every later batch differs in them, so they drive no verdict."""

import re

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.shift.constants import CONSTANTS

_YEARS, _RECENT_YEARS = (1900, 2100), (2001, 2100)
_CALENDAR = {"year": _YEARS, "yr": _YEARS, "quarter": (0, 4), "month": (0, 12), "week": (0, 53)}
_COUNTERS = {*_CALENDAR, "day", "hour", "period", "time", "timestamp", "date", "epoch", "step", "t"}
_FILLERS = {"of", "the", "num", "number", "no", "nr", "index"}
_SPANS = {"per", "a", "each", "last", "past", "this", "next", "first", "previous", "prev"}
_NEARLY_ALL = 0.95
_MANY_VALUES = 20


def counts_time(cells: Floats, name: str, categorical: bool) -> bool:
    """Judge a column by its name, which may be empty, and its cells in the reference's order."""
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
    if (steps := _monotone_steps(cells)) is None:
        return False
    moves = steps[steps > 0]
    if not len(moves):
        return within(*_RECENT_YEARS) and (named or not name)
    is_running_number = (
        len(moves) >= _MANY_VALUES and np.isclose(steps, np.median(moves), 1e-3, 0).mean() >= _NEARLY_ALL
    )
    return bool(named or is_running_number or (np.all(moves == 1) and within(*_YEARS)))


def rises_steadily(cells: Floats) -> bool:
    """Whether a column only rises or only falls, often or by ones, as a clock or a sort key does."""
    if (steps := _monotone_steps(cells[~np.isnan(cells)])) is None or not steps.any():
        return False
    moves = steps[steps > 0]
    return len(moves) >= _MANY_VALUES or bool(np.all(moves == 1) and np.nanmin(cells) >= 1)


def run_length(codes: Floats) -> float:
    """The mean length of the runs, if each of many codes has just one, as sites or customers do. Else 0."""
    codes = codes[~np.isnan(codes)]
    n_runs = 1 + np.count_nonzero(codes[1:] != codes[:-1])
    return len(codes) / n_runs if CONSTANTS.sorted_groups < n_runs == len(np.unique(codes)) else 0.0


def _monotone_steps(cells: Floats) -> Floats | None:
    steps = np.diff(cells)
    return np.abs(steps) if np.all(steps >= 0) or np.all(steps <= 0) else None
