"""A rule's bounds moved from the edges of bins to round numbers, on the rows themselves."""

import math
from collections.abc import Sequence

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

from .conditions import Between, Columns, Condition, meeting
from .scan import WEIGHT_SHIFT, Goal, gains

_MOST_DIGITS = 15


def rounded(
    conditions: Sequence[Condition], columns: Columns, tallies: Ints, goal: Goal, slack: float
) -> list[Condition]:
    """Each bound at the roundest number whose gain is within `slack` of the best bound's."""
    final = list(conditions)
    for place, condition in enumerate(conditions):
        if not isinstance(condition, Between) or condition == Between(condition.column):
            continue
        values = columns[condition.column]
        rows = np.flatnonzero(
            meeting([*final[:place], *final[place + 1 :], Between(condition.column)], columns)
        )
        rows = rows[np.argsort(values[rows])]
        numbers, own = values[rows].astype(float), tallies[rows]
        low, high = condition.low, condition.high
        if math.isfinite(high):
            start = int(np.searchsorted(numbers, low))
            high = _upper_bound(numbers[start:], own[start:], high, goal, slack)
        if math.isfinite(low):
            end = int(np.searchsorted(numbers, high, side="right"))
            low = 0.0 - _upper_bound(-numbers[:end][::-1], own[:end][::-1], -low, goal, slack)
        final[place] = Between(condition.column, low, high)
    return final


def _upper_bound(numbers: Floats, tallies: Ints, bound: float, goal: Goal, slack: float) -> float:
    """For sorted `numbers`. A bound may lie anywhere from the last number that it keeps up to the next."""
    last = np.flatnonzero(np.append(numbers[1:] > numbers[:-1], True))
    if not len(numbers):
        return bound
    sums = np.cumsum(tallies)[last]
    weights = sums >> WEIGHT_SHIFT
    scores = np.where((goal.fewest <= weights) & (weights <= goal.most), gains(sums, goal), -np.inf)
    if not np.isfinite(scores.max()):
        return bound
    good = np.flatnonzero(scores >= scores.max() - slack)
    good = good[np.argsort(-scores[good], kind="stable")]
    lows, highs = numbers[last[good]], np.append(numbers, np.inf)[last[good] + 1]
    if np.isinf(highs[0]):
        return math.inf
    return _roundest(lows, highs, float(lows[0] - numbers[0]) or abs(float(lows[0])) or 1.0)


def _roundest(lows: Floats, highs: Floats, width: float) -> float:
    """The roundest number in any range from `lows` up to, not including, `highs`. Earlier ones win ties.

    It is rounded to at most about the `width` of what the condition keeps, and so stays near those rows.
    """
    finest = math.floor(math.log10(np.abs(lows).max() or width)) - _MOST_DIGITS
    for power in range(math.floor(math.log10(width)) - 1, max(finest, -300), -1):
        for multiple in (10, 5):
            with np.errstate(over="ignore"):
                nearest = np.round(lows / 10.0**power / multiple)
            for counts in (nearest, nearest + 1):
                # Dividing by a whole number gives the float that reading the decimal would.
                bounds = counts * multiple * 10.0 ** max(power, 0) / 10.0 ** max(-power, 0)
                if len(inside := np.flatnonzero((lows <= bounds) & (bounds < highs))):
                    return float(bounds[inside[0]]) + 0.0
    return float(lows[0])
