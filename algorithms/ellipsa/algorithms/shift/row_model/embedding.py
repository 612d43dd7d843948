"""Columns with blanks, categories and any scale, as coordinates that distances can be taken in.

The test needs its own, fitted on chosen rows only: an encoding that had seen the held-out
reference rows would make them look more ordinary than any real batch.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.scaling import standard_deviation
from ellipsa.algorithms.shift.constants import CONSTANTS

_MOST_LEVELS = 12
_MOST_COORDINATES = 400
_FARTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Embedding:
    numbers: Ints
    """The number columns, which are the first coordinates."""
    center: Floats
    scale: Floats
    level_columns: Ints
    levels: Floats
    """The category that each further coordinate stands for, NaN for a blank."""

    @property
    def sources(self) -> Ints:
        """The column behind each coordinate, in runs."""
        return np.concatenate([self.numbers, self.level_columns])

    def transform(self, rows: Floats) -> Floats:
        """(n, c) rows to (n, d). A blank number sits at the centre, and far ones grow as their logarithm."""
        with np.errstate(over="ignore"):
            z = ((rows[:, self.numbers] - self.center) / self.scale).clip(-_FARTHEST, _FARTHEST)
        z[np.isnan(z)] = 0
        far = np.abs(z) > (limit := CONSTANTS.linear_range)
        z[far] = np.sign(z[far]) * (limit + np.log1p(np.abs(z[far]) - limit))
        cells = rows[:, self.level_columns]
        at_level = (cells == self.levels) | (np.isnan(cells) & np.isnan(self.levels))
        return np.hstack([z, CONSTANTS.indicator_height * at_level])


def fit_embedding(rows: Floats, categorical: Bools) -> Embedding:
    """Fit on (n, c) rows. A very wide table is represented by an evenly spaced choice of its columns."""
    levels = {j: _frequent_levels(rows[:, j]) for j in np.flatnonzero(categorical)}
    width = np.count_nonzero(~categorical) + sum(map(len, levels.values()))
    columns = np.arange(0, rows.shape[1], -(-width // _MOST_COORDINATES))
    numbers, categories = columns[~categorical[columns]], columns[categorical[columns]]
    center, scale = center_and_scale(rows[:, numbers])
    return Embedding(
        numbers,
        center,
        scale,
        np.repeat(categories, [len(levels[j]) for j in categories]),
        np.concatenate([np.empty(0), *(levels[j] for j in categories)]),
    )


def _frequent_levels(cells: Floats) -> Floats:
    levels, counts = np.unique(cells, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


def center_and_scale(numbers: Floats) -> tuple[Floats, Floats]:
    """Median and standard deviation winsorised, unless only the extremes vary."""
    numbers = np.where(np.isnan(numbers).all(axis=0), 0, numbers)
    ordered = np.sort(numbers.T, axis=1)
    last = np.count_nonzero(~np.isnan(ordered), axis=1) - 1
    places = np.rint(np.outer([CONSTANTS.scale_trim, 0.5, 1 - CONSTANTS.scale_trim], last)).astype(int)
    low, center, high = ordered[np.arange(len(ordered)), places]
    offsets = np.where(low < high, numbers.clip(low, high), numbers) - center
    scale = standard_deviation(offsets)
    return center, np.where(scale > 0, scale, np.where(center == 0, 1, np.abs(center)))


def sum_by_source(scores: Floats, sources: Ints) -> tuple[Floats, Ints]:
    """(d, n) scores of coordinates, added up for each column; and those columns."""
    starts = np.flatnonzero(np.diff(sources, prepend=-1))
    return (scores if len(starts) == len(sources) else np.add.reduceat(scores, starts)), sources[starts]
