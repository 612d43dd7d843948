"""How one column of the file becomes coordinates."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, sample_rows
from ellipsa.algorithms.common.scaling import deviation_quantile
from ellipsa.data.table import Column

FITTED_VALUES = 20_000
REACH_QUANTILE = 0.95
LINEAR_REACHES = 3.0
"""Values stay linear this many reaches from the median: 5.9 standard deviations of a normal column."""
LONGEST_REACH = 4.0
"""In encoded units. Without it, the few non-zero values of a sparse column would dwarf every other column."""
_HUGE = 1e290
"""The distance from a larger median to another value can overflow."""
MAX_LEVELS = 24
LEVEL_DISTANCE = np.sqrt(2)
"""Between two categories: that of one-hot columns, and the typical one between two standardised numbers."""


@dataclass(frozen=True)
class NumberScale:
    """Standardises the ordinary values of a column, and compresses those far beyond them."""

    source: str
    median: float
    reach: float
    """The distance from the median that holds most of the values that differ from it."""
    mean: float
    spread: float
    """`mean` and `spread` are those of the ordinary values, in reaches from the median."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.source,)

    def encode(self, column: Column, rows: slice) -> Floats:
        """(1, n), NaN where the cell is missing."""
        reaches = _in_reaches(column.values[rows], self.median, self.reach)
        far = np.flatnonzero(np.abs(reaches) > LINEAR_REACHES)
        if len(far):
            # Two logarithms keep the order and the slope at the joint, and bring even 1e300 within sight.
            excess = np.minimum(np.abs(reaches[far]), np.finfo(float).max) - LINEAR_REACHES
            reaches[far] = np.copysign(LINEAR_REACHES + np.log1p(np.log1p(excess)), reaches[far])
        return ((reaches - self.mean) / self.spread)[None]


@dataclass(frozen=True, eq=False)
class CategoryScale:
    """One centred indicator for each common category, or a single one for a column of two."""

    source: str
    names: tuple[str, ...]
    places: dict[str, int]
    """Each common category's column in `points`."""
    points: Floats
    """(len(names), len(places) + 2). The last two are for any other category and for a missing cell."""
    pooled: int
    """How many rare categories share the indicator `other`."""

    def encode(self, column: Column, rows: slice) -> Floats:
        """(len(names), n)."""
        codes, inverse = np.unique(column.values[rows], return_inverse=True)
        other = len(self.places)
        places = [self.places.get(column.levels[code], other) if code >= 0 else -1 for code in codes.tolist()]
        return self.points[:, places][:, inverse]


type Scale = NumberScale | CategoryScale


def fit_scale(column: Column) -> Scale:
    return _fit_numbers(column) if column.kind == "number" else _fit_categories(column)


def _in_reaches(values: Floats, median: float, reach: float) -> Floats:
    with np.errstate(over="ignore"):
        if abs(median) > _HUGE:
            return (values / 2 - median / 2) / (reach / 2)
        return (values - median) / reach


def _fit_numbers(column: Column) -> NumberScale:
    values = column.values[~column.absent] if column.missing else column.values
    if not len(values):
        return NumberScale(column.name, 0.0, 1.0, 0.0, 1.0)
    sample = values[sample_rows(len(values), FITTED_VALUES)]
    median = float(np.quantile(sample, 0.5, method="lower"))
    differing = sample[sample != median]
    if len(differing) < FITTED_VALUES // 100:
        differing = values[values != median]
    if not len(differing):
        return NumberScale(column.name, median, abs(median) or 1.0, 0.0, 1.0)
    distance = float(deviation_quantile(_in_reaches(differing, median, 1.0), REACH_QUANTILE))
    reach = min(distance, np.finfo(float).max)
    reaches = _in_reaches(sample, median, reach)
    ordinary = reaches[np.abs(reaches) <= LINEAR_REACHES]
    spread = max(float(ordinary.std()), 1 / LONGEST_REACH)
    return NumberScale(column.name, median, float(reach), float(ordinary.mean()), spread)


def _fit_categories(column: Column) -> CategoryScale:
    counts = column.counts
    n_used = int(np.count_nonzero(counts))
    n_common = n_used if n_used <= MAX_LEVELS else MAX_LEVELS - 1
    common = np.sort(np.argsort(-counts, kind="stable")[:n_common])
    levels = [column.levels[code] for code in common]
    names = [f"{column.name} = {level}" for level in levels]
    if n_used == 2:
        names, points = names[1:], LEVEL_DISTANCE * np.array([[0.0, 1.0, 0.5]])
    else:
        if n_common < n_used or not n_used:
            names.append(f"{column.name} = (other)")
        points = np.eye(len(names), n_common + 1)
    shares = np.append(counts[common], counts.sum() - counts[common].sum()) / max(1, int(counts.sum()))
    centred = np.column_stack([points - (points @ shares)[:, None], np.zeros(len(names))])
    places = {level: place for place, level in enumerate(levels)}
    return CategoryScale(column.name, tuple(names), places, centred, n_used - n_common)
