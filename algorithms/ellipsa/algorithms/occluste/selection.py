"""The default rule for the number of clusters.

No single index will do: six cannot choose one cluster, and the other four split round clusters.
The rule takes the most clusters that are compact by the Xie-Beni index and have a valley between every
two. A class with no valleys is split only where that clearly lowers the fuzzy hypervolume, as it does
for a curved or branching class.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .indexes import INDEXES, FuzzyPartition

MAX_XIE_BENI = 1.5
VALLEY_DEPTH = 0.5
"""A valley holds at most this share of the rows that the lower of its two peaks holds."""
VALLEY_SCORE = 2.0
"""And it falls short of that peak by this many standard errors."""
ROWS_PER_DIMENSION = 5
"""An area needs this many rows for each dimension before its volume means anything."""
VOLUME_GAIN = 0.03
"""What each added area must take off the logarithm of the hypervolume, for each dimension."""


def choose_count(counts: Sequence[int], partition: Callable[[int], FuzzyPartition]) -> int:
    """The default choice among `counts`, which run from 1. `partition(count)` gives each candidate."""
    for count in reversed(counts[1:]):
        if _stand_apart(partition(count)):
            return count
    return _least_volume(counts, partition)


def _stand_apart(p: FuzzyPartition) -> bool:
    """Whether, on the line between any two centres, the middle third is emptier than around each end."""
    if not INDEXES["XBI"].value(p, p) < MAX_XIE_BENI:
        return False
    areas = p.squared.argmin(axis=1)
    members = np.eye(p.c)[areas]
    sizes = members.sum(axis=0)
    if sizes.min() < 2:
        return False
    # A row pulls its own centre towards it, which in many columns digs a valley in pure noise.
    own = p.squared.min(axis=1) * (sizes / (sizes - 1))[areas] ** 2
    positions = 0.5 + (own[:, None] - p.squared) / (2 * (p.squared_gaps + np.eye(p.c))[areas])
    peaks = members.T @ (np.abs(positions) < 1 / 6)
    slopes = members.T @ (positions > 1 / 3)
    pairs = np.triu_indices(p.c, 1)
    peak, valley = np.minimum(peaks, peaks.T)[pairs], (slopes + slopes.T)[pairs]
    deep = valley <= VALLEY_DEPTH * peak
    return bool(np.all(deep & (peak - valley > VALLEY_SCORE * np.sqrt(peak + valley))))


def _least_volume(counts: Sequence[int], partition: Callable[[int], FuzzyPartition]) -> int:
    costs = {}
    for count in counts:
        p = partition(count)
        dimensions = p.rows.axes.shape[1]
        if count > 1 and p.u.sum(axis=0).min() < ROWS_PER_DIMENSION * (dimensions + 1):
            break
        parameters = dimensions * (dimensions + 3) / 2
        charge = VOLUME_GAIN * dimensions + parameters * np.log(p.n) / (2 * p.n)
        costs[count] = INDEXES["FHV"].value(p, p) + count * charge
    return min(costs, key=costs.__getitem__)
