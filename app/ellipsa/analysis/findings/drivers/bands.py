"""A column's rows in a few bands that can be named: its commonest values, or ranges with round bounds."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.data.columns.conversion import UNTICKED
from ellipsa.data.table import Column

_BLANK = "blank"
_FEW_VALUES = 8
_MAX_DIGITS = 15


@dataclass(frozen=True, eq=False)
class Bands:
    names: tuple[str, ...]
    """Each completes "where the column is …". The band of all rarer values has no name."""
    codes: Ints
    """Each row's band."""


def bands(column: Column, rows: Ints, ranges: int, levels: int) -> Bands:
    """At most that many `ranges` of a number or `levels` of a category, and one for blanks."""
    values = column.values[rows]
    absent = np.isnan(values) if column.kind == "number" else values < 0
    codes = np.empty(len(rows), np.intp)
    present = values[~absent]
    names, codes[~absent] = (
        _ranges(column, present, ranges) if column.kind == "number" else _levels(column, present, levels)
    )
    codes[absent] = len(names)
    return Bands((*names, *[_BLANK] * bool(absent.any())), codes)


def _levels(column: Column, values: Ints, at_most: int) -> tuple[list[str], Ints]:
    counts = np.bincount(values, minlength=len(column.levels))
    used = int(np.count_nonzero(counts))
    named = np.sort(np.argsort(-counts, kind="stable")[: min(used, at_most)])
    lookup = np.full(len(counts), len(named))
    lookup[named] = np.arange(len(named))
    levels = (column.levels[code] for code in named)
    names = [_BLANK if level == UNTICKED else wording.excerpt(level) for level in levels]
    return names + [""] * (used > at_most), lookup[values]


def _ranges(column: Column, values: Floats, at_most: int) -> tuple[list[str], Ints]:
    distinct = np.unique(values)
    if len(distinct) <= max(at_most, _FEW_VALUES):
        return [column.spelt(value) for value in distinct], np.searchsorted(distinct, values)
    ordered = np.sort(values)
    quantiles = ordered[len(ordered) * np.arange(1, at_most) // at_most]
    # A value that fills several quantiles, such as 0, gets a band to itself.
    above_ties = np.searchsorted(
        distinct, [a for a, b in pairwise([ordered[0], *quantiles]) if a == b], "right"
    )
    exact = np.union1d(quantiles, distinct[np.minimum(above_ties, len(distinct) - 1)])
    cuts = sorted({_rounded(cut, ordered, at_most) for cut in exact.tolist() if cut > ordered[0]})
    names, (under, more) = [], ("before", "later") if column.counts_days else ("under", "more")
    for low, high in pairwise([-np.inf, *cuts, np.inf]):
        inside = distinct[(low <= distinct) & (distinct < high)]
        if len(inside) == 1:
            names.append(column.spelt(inside[0]))
        elif low == -np.inf or high == np.inf:
            names.append(
                f"{under} {column.spelt(high)}" if low == -np.inf else f"{column.spelt(low)} or {more}"
            )
        else:
            names.append(f"{column.spelt(low)} to {under} {column.spelt(high)}")
    return names, np.searchsorted(cuts, values, "right")


def _rounded(cut: float, ordered: Floats, n_bands: int) -> float:
    """The roundest number that moves no more than a fifth of a band's rows across the cut."""
    below = np.searchsorted(ordered, cut)
    for digits in range(1, _MAX_DIGITS):
        trial = float(f"{cut:.{digits}g}")
        if (
            abs(np.searchsorted(ordered, trial) - below) <= len(ordered) / (5 * n_bands)
            and trial > ordered[0]
        ):
            return trial
    return cut
