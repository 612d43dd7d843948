"""Errors with a planted weak spot, on the columns of real tables."""

import numpy as np

from ellipsa.algorithms.common.arrays import sample_rows

USUAL_ERROR, PLANTED_ERROR = 0.1, 0.4
FEWEST, MOST = 60, 250
LEAST_F1 = 0.7


def feature_arrays(dataset, at_most):
    rows = sample_rows(len(dataset.y), at_most)
    return [column.values[rows] for column in dataset.features]


def planted_rows(columns, n_conditions, rng):
    """The rows of a random rule of ranges and sets of categories. It is shorter if none fits the size."""
    for _ in range(2000):
        share = (rng.uniform(FEWEST, MOST) / len(columns[0])) ** (1 / n_conditions)
        chosen = rng.choice(len(columns), n_conditions, replace=False)
        met = np.logical_and.reduce([_condition(columns[place], share, rng) for place in chosen])
        if FEWEST <= met.sum() <= MOST:
            return met
    return planted_rows(columns, n_conditions % 3 + 1, rng)


def _condition(values, share, rng):
    if values.dtype.kind != "f":
        levels = np.unique(values[values >= 0])
        return np.isin(
            values, rng.choice(levels, max(1, round(min(share, 0.5) * len(levels))), replace=False)
        )
    start = rng.choice([0, 1 - share, rng.uniform(0, 1 - share)])
    low, high = np.nanquantile(values, [start, min(start + share, 1)])
    return (low <= values) & (values <= high)


def errors_with(planted, rng):
    return (rng.random(len(planted)) < np.where(planted, PLANTED_ERROR, USUAL_ERROR)).astype(float)


def is_found(planted, findings):
    """Whether one of the first three findings, each a mask of rows, matches the planted rows."""
    return any(2 * (met & planted).sum() >= LEAST_F1 * (met.sum() + planted.sum()) for met in findings[:3])
