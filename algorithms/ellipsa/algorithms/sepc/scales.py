"""Units that make columns comparable, for the few steps of SEP-C that measure plain distances."""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, sample_rows

from .constants import SEPC

_SAMPLE = 2048
_NEGLIGIBLE = 1e-120  # so that squares do not underflow


def column_units(X: Floats) -> Floats:
    """(d,) what to divide the columns of X by. One shared unit, if the caller has already scaled them.

    A column's size is its typical deviation among the rows that deviate at all. Unlike the standard
    deviation, that is the same for a rare category as for a common one.
    """
    sample = X[sample_rows(len(X), _SAMPLE)]
    deviations = np.abs(sample - np.sort(sample, axis=0)[len(sample) // 2])
    totals = deviations.sum(axis=0)
    varying = totals > _NEGLIGIBLE
    if not varying.any():
        return np.ones(X.shape[1])
    sizes = np.square(deviations[:, varying]).sum(axis=0) / totals[varying]
    units = np.full(X.shape[1], sizes.max())
    if sizes.max() > SEPC.comparable_units * sizes.min():
        units[varying] = sizes
    return units
