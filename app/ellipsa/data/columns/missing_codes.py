"""Numbers such as -999 that stand for a missing value."""

from dataclasses import replace

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.data.table import Column

NINES = [float("9" * digits) for digits in range(2, 10)]
CODES = {
    -9.0,
    *NINES,
    *(-nines for nines in NINES),
    *(sign * n for sign in (1, -1) for n in (99.9, 999.9, 9999.9)),
}
CODES |= {-99.99, -999.99, 999.99, -999.25}
FAR = 2.0
"""A code lies this many times the range of all other values beyond them."""
FEWEST_OTHERS = 5
"""Distinct values. Fewer have no range to speak of."""


def without_missing_codes(column: Column, reference: Column | None = None) -> Column:
    """A number column with its lone, far code made missing. A batch is judged together with its reference."""
    codes = [code for code in (reference.missing_codes if reference else ()) if code in column.values]
    values = np.where(np.isin(column.values, codes), np.nan, column.values) if codes else column.values
    for extreme in (np.fmin, np.fmax):
        if (code := float(extreme.reduce(values))) in CODES:
            others = values[values != code]
            if _is_lone(code, np.concatenate([others, reference.values]) if reference else others):
                codes.append(code)
                values = np.where(values == code, np.nan, values)
    return replace(column, values=values, missing_codes=tuple(codes), typed=None) if codes else column


def _is_lone(code: float, others: Floats) -> bool:
    distinct = np.unique(others[~np.isnan(others)])
    if len(distinct) < FEWEST_OTHERS:
        return False
    low, high = float(distinct[0]), float(distinct[-1])
    # Among amounts that are never negative, -999 is a code however large they are.
    return max(low - code, code - high) > FAR * (high - low) or code <= -99 < 0 <= low
