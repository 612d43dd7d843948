"""A label that is a quantity, and the few ranges that stand in as its classes."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.wording import number

ROWS_FOR_RANGES = {200: 4, 30: 3, 0: 2}
"""From this many rows on, that many ranges."""
SLACK = 0.3
"""A bound may move by this part of a range's share of the rows, to reach a rounder number."""
FITTED_VALUES = 100_000
DIGITS = 15


@dataclass(frozen=True)
class Ranges:
    bounds: tuple[float, ...]
    """Ascending. A value on a bound belongs to the range above it."""
    names: tuple[str, ...]

    def codes(self, values: Floats) -> Ints:
        """(n,) each value's range, -1 where it is missing."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.bounds, values, side="right"))


def fit_ranges(values: Floats) -> Ranges:
    """Ranges of about equally many rows, with the roundest bounds that keep them so. None is empty."""
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values[sample_rows(len(values), FITTED_VALUES)], return_counts=True)
    if len(distinct) < 2:
        distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return Ranges((), (_text(distinct[0]),))
    whole = bool(np.all(values == np.floor(values)))
    n_ranges = next(n for rows, n in ROWS_FOR_RANGES.items() if len(values) >= rows)
    below = np.cumsum(counts) / counts.sum()
    bounds: list[float] = []
    first, taken = 0, 0.0
    # Each range shares out what is left, so a heap of zeros does not use up all the bounds.
    for left in range(n_ranges, 1, -1):
        share = (1 - taken) / left
        misses = np.abs(below[first:-1] - taken - share)
        if not len(misses):
            break
        near = first + np.flatnonzero(misses <= max(SLACK * share, misses.min()))
        bounds.append(_roundest(float(distinct[near[0]]), float(distinct[near[-1] + 1])))
        first = int(np.searchsorted(distinct, bounds[-1]))
        taken = below[first - 1]
    return Ranges(tuple(bounds), _names(bounds, whole))


def _roundest(above: float, up_to: float) -> float:
    middle = above / 2 + up_to / 2
    largest = math.floor(math.log10(max(abs(above), abs(up_to))))
    for power in range(min(largest + 1, 300), max(largest - DIGITS, -300), -1):
        for step in (10.0**power, 10.0**power / 2):
            if above < (bound := float(f"{round(middle / step) * step:.{DIGITS}g}")) <= up_to:
                return bound
    return up_to


def _names(bounds: list[float], whole: bool) -> tuple[str, ...]:
    if whole:
        bounds = [float(math.ceil(bound)) for bound in bounds]
    inner = (dict.fromkeys((_text(low), _text(high - whole))) for low, high in pairwise(bounds))
    return (f"under {_text(bounds[0])}", *map(" to ".join, inner), f"{_text(bounds[-1])} or more")


def _text(value: float) -> str:
    return number(value, DIGITS, year=False)
