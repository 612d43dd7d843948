"""Folds that keep the classes' proportions, and keep copies of a row together."""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows

_BY_CHANCE = 0.05
"""Rows are copies if independent columns would give fewer than this many more like them."""
_FEWEST_DISTINCT = 30
_COUNTED_ROWS = 20_000


def assign_folds(X: Floats, keys: Ints, strata: Ints, n_folds: int) -> Ints:
    """(n,) the fold of each row of X (n, d), given random `keys` (n,) that equal rows share.

    A copy of a row in the training folds would vouch for it. Rows that recur because the columns have few
    values are different: new rows will recur too, so these are dealt out like any others.
    """
    order = np.lexsort((strata, keys))
    follows = np.append(False, keys[order][1:] == keys[order][:-1])
    if len(keys) - follows.sum() < _FEWEST_DISTINCT:
        follows[:] = False
    elif follows.any():
        follows[follows] = _expected_twins(X, order[follows]) < _BY_CHANCE
    leaders = order[~follows]
    dealt = np.empty(len(leaders), np.int8)
    dealt[np.argsort(strata[leaders], kind="stable")] = np.arange(len(leaders)) % n_folds
    folds = np.empty(len(keys), np.int8)
    folds[order] = dealt[np.cumsum(~follows) - 1]
    return folds


def _expected_twins(X: Floats, rows: Ints) -> Floats:
    """How many rows would equal each of `rows`, if the columns were independent."""
    counted = sample_rows(len(X), _COUNTED_ROWS)
    expected = np.full(len(rows), float(len(X)))
    for column in X.T:
        known, values = np.sort(column[counted]), column[rows]
        equal = np.searchsorted(known, values, "right") - np.searchsorted(known, values, "left")
        expected *= equal / len(counted)
    return expected
