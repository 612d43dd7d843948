"""Summary statistics of stretches: (k, m, c) arrays of k stretches, each of m rows in order.

Shares are on the arcsine scale and spreads on the log scale. A difference of 1 is then about as large a
change as a move by one standard deviation, and sampling noise hardly depends on the value.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.constants import CONSTANTS

_ROUNDING = 1e-9


class Statistic(Enum):
    MEAN = auto()
    MAGNITUDE = auto()
    SPREAD = auto()
    SPIKES = auto()
    STEPS = auto()
    ROUGHNESS = auto()
    LONGEST_RUN = auto()
    ODD_RUN = auto()
    MODE = auto()
    NEW_VALUES = auto()
    BLANK = auto()
    CATEGORY = auto()
    RESIDUAL_MEAN = auto()
    RESIDUAL_SPREAD = auto()
    RESIDUAL_STEPS = auto()
    CATEGORY_LOSS = auto()
    CLASS = auto()
    LOSS = auto()
    DUPLICATES = auto()


STATISTICS = tuple(Statistic)


@dataclass(frozen=True, eq=False)
class Summaries:
    statistic: Statistic
    values: Floats
    """(k, s), NaN where a stretch has no cells to take it from."""
    columns: ArrayLike
    details: ArrayLike = np.nan


def arcsine(shares: Floats) -> Floats:
    """The scale on which a difference is Cohen's h."""
    return 2 * np.arcsin(np.sqrt(shares))


def mean_present(cells: Floats) -> Floats:
    present = ~np.isnan(cells)
    n = present.sum(axis=1)
    return np.where(n > 0, cells.sum(axis=1, where=present) / np.maximum(n, 1), np.nan)


def _winsorised(cells: Floats) -> Floats:
    ordered, trim = np.sort(cells, axis=1), CONSTANTS.stretch_trim
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1, keepdims=True) - 1, 0)
    ends = (np.take_along_axis(ordered, np.rint(q * last).astype(np.intp), axis=1) for q in (trim, 1 - trim))
    return cells.clip(*ends)


def _log_size(offsets: Floats) -> Floats:
    """A log spread that a few spikes hardly move: twice the log of the mean square root."""
    return np.log(np.square(mean_present(np.sqrt(np.abs(offsets)))) + CONSTANTS.spread_floor)


def number_summaries(z: Floats, zero: Floats, residuals: Floats, columns: Ints) -> Iterator[Summaries]:
    """Of numbers in standard deviations from the median, and their residuals on the other columns.

    `zero` is where 0 lies on that scale, or NaN for a column that has values on both sides of it.
    """
    clipped = _winsorised(z)
    mean, residual_mean = mean_present(clipped), mean_present(_winsorised(residuals))
    deviation = mean_present(np.abs(clipped - mean[:, None]))
    # Whether a column varies at all is for its ties to tell. On the log scale it would drown all else.
    flat = np.where(deviation > _ROUNDING, 0, np.nan)
    spread, steps = np.log(deviation + CONSTANTS.spread_floor) + flat, _log_size(np.diff(z, axis=1)) + flat
    summaries = {
        Statistic.MEAN: mean,
        Statistic.MAGNITUDE: np.log(mean_present(np.where(clipped == zero, np.nan, np.abs(clipped - zero)))),
        Statistic.SPREAD: spread,
        Statistic.SPIKES: arcsine((np.abs(z - mean[:, None]) > CONSTANTS.spike_height).mean(axis=1)),
        Statistic.STEPS: steps,
        Statistic.ROUGHNESS: steps - spread,
        Statistic.RESIDUAL_MEAN: residual_mean,
        Statistic.RESIDUAL_SPREAD: _log_size(residuals - residual_mean[:, None]) + flat,
        Statistic.RESIDUAL_STEPS: _log_size(np.diff(residuals, axis=1)) + flat,
    }
    return (Summaries(statistic, values, columns) for statistic, values in summaries.items())


def _longest_run(cells: Floats) -> Floats:
    places = np.arange(1, cells.shape[1], dtype=np.int32)[:, None]
    starts = np.maximum.accumulate(np.where(cells[:, 1:] == cells[:, :-1], 0, places), axis=1)
    return (places - starts).max(axis=1, initial=0).astype(np.float64) + 1


def value_summaries(cells: Floats, new: Bools, modes: Floats) -> Iterator[Summaries]:
    """Of any columns' ties and blanks. `new` marks the cells whose value no other stretch has.

    A column's mode, such as no light at night, may have long runs where any other value's would be a fault.
    """
    columns, m = np.arange(cells.shape[2]), cells.shape[1]
    blank = np.isnan(cells)
    yield Summaries(Statistic.BLANK, arcsine(blank.mean(axis=1)), columns)
    yield Summaries(Statistic.NEW_VALUES, arcsine(mean_present(np.where(blank, np.nan, new))), columns)
    yield Summaries(Statistic.LONGEST_RUN, arcsine(_longest_run(cells) / m), columns)
    yield Summaries(
        Statistic.ODD_RUN, arcsine(_longest_run(np.where(cells == modes, np.nan, cells)) / m), columns
    )
    yield Summaries(Statistic.MODE, arcsine(_longest_run(np.sort(cells, axis=1)) / m), columns)


def duplicate_share(keys: Ints) -> Floats:
    """(k, 1) of the (k, m) row hashes."""
    return arcsine((np.diff(np.sort(keys), axis=1) == 0).sum(axis=1, keepdims=True) / keys.shape[1])
