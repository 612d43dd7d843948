"""Which columns are measurements and which are categories. Only a measurement can hold a gap."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

from .constants import CONSTANTS

_CORRELATED_POINTS = 2000
_MAX_SINGLETONS = 2 / 3


@dataclass(frozen=True, eq=False)
class Roles:
    """Places in the table. Constant columns have none."""

    measured: list[int]
    doubtful: list[int]
    """Numbers that may be codes. They are searched both as ranges and as categories."""
    categories: list[list[int]]
    """One column of codes, or the indicator columns of one category."""


def column_roles(X: Floats, y: Ints, sample: Ints, declared: Collection[int]) -> Roles:
    """`sample` holds distinct rows of `X` in a random order, and `declared` the columns known to be codes."""
    lows, highs, some = X.min(axis=0), X.max(axis=0), X[sample]
    varying = np.flatnonzero(highs > lows).tolist()
    extreme = ((some == lows) | (some == highs)).all(axis=0)
    categories: list[list[int]] = []
    numbers, taken = [], None
    for column in varying:
        values = X[:, column].copy() if extreme[column] and column not in declared else None
        if values is not None and ((on := values == highs[column]) | (values == lows[column])).all():
            # Neighbouring indicators that are never on together are the levels of one category.
            if taken is None or (taken & on).any():
                categories.append([])
                taken = np.zeros_like(on)
            categories[-1].append(column)
            taken |= on
            continue
        taken = None
        if column in declared:
            categories.append([column])
        else:
            numbers.append(column)
    rows = sample[:_CORRELATED_POINTS]
    doubtful = [numbers[place] for place in _unordered(X[rows][:, numbers], y[rows])]
    measured = [column for column in numbers if column not in doubtful]
    return Roles(measured, doubtful, categories + [[column] for column in doubtful])


def category_codes(block: Floats) -> Ints:
    """(n,) from 0, for one category's columns (n, b)."""
    if block.shape[1] == 1:
        return np.unique(block[:, 0], return_inverse=True)[1]
    on = block == block.max(axis=0)
    return np.where(on.any(axis=1), on.argmax(axis=1), block.shape[1])


def _unordered(X: Floats, y: Ints) -> Ints:
    """The columns of a few repeated values whose order agrees with no other column and no class."""
    ordered = np.sort(X, axis=0)
    rises = np.diff(ordered, axis=0, prepend=-np.inf, append=np.inf) > 0
    levels, singletons = rises[:-1].sum(axis=0), (rises[:-1] & rises[1:]).sum(axis=0)
    # Values that mostly occur once were measured, even if all other rows share a few.
    repeated = (levels > 1) & (singletons <= _MAX_SINGLETONS * levels)
    few = np.flatnonzero(repeated & (levels <= min(CONSTANTS.max_code_levels, len(X) // 10)))
    if len(few) == 0:
        return few
    ranks = [np.searchsorted(every, values) for every, values in zip(ordered.T, X.T, strict=True)]
    others = np.column_stack([*ranks, y[:, None] == np.unique(y)]).astype(float)
    others -= others.mean(axis=0)
    others /= np.linalg.norm(others, axis=0) + 1e-9
    z_scores = np.abs(others[:, few].T @ others) * np.sqrt(len(X))
    z_scores[np.arange(len(few)), few] = 0
    return few[z_scores.max(axis=1) < CONSTANTS.max_code_z_score]
