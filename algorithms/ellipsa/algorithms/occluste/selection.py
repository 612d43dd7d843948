"""The default rule for the number of clusters.

No single index will do: six cannot choose one cluster, and the other four split round clusters. The rule
gives each row to its nearest centre, and takes the first of these that exists:

1. the most clusters that are compact by the Xie-Beni ratio and have a valley between every two;
2. the clusters with valleys that have the best Xie-Beni ratio, as when most columns are noise;
3. the count with the least hypervolume after a penalty for each area. That splits a curved or branching
   class, and leaves a round one whole.
"""

from collections.abc import Iterable

import numpy as np

from .constants import OCCLUSTE
from .indexes import FuzzyPartition, log_fuzzy_hypervolume


def choose_count(partitions: Iterable[FuzzyPartition]) -> int:
    """The default choice among crisp partitions into 1, 2, ... clusters."""
    ratios, costs = {}, {}
    for p in partitions:
        if p.c > 1 and _have_valleys(p):
            # With the median in place of the mean, so that a few outliers do not decide.
            ratios[p.c] = np.median(p.squared.min(axis=1)) / p.gaps.min() ** 2
        elif not ratios and (
            p.c == 1 or p.u.sum(axis=0).min() >= OCCLUSTE.rows_per_dimension * (p.dimensions + 1)
        ):
            costs[p.c] = _volume_cost(p)
    compact = [count for count, ratio in ratios.items() if ratio < OCCLUSTE.compact_ratio]
    scores = ratios or costs
    return max(compact) if compact else min(scores, key=scores.__getitem__)


def _have_valleys(p: FuzzyPartition) -> bool:
    """Whether, on the line between any two centres, the middle third is emptier than around each end."""
    areas, sizes = p.u.argmax(axis=1), p.u.sum(axis=0)
    if sizes.min() < 2 or p.gaps.min() == 0:
        return False
    # A row pulls its own centre towards it, which in many columns digs a valley in pure noise.
    own = p.squared.min(axis=1) * (sizes / (sizes - 1))[areas] ** 2
    positions = 0.5 + (own[:, None] - p.squared) / (2 * (p.squared_gaps + np.eye(p.c))[areas])
    peaks = p.u.T @ (np.abs(positions) < 1 / 6)
    slopes = p.u.T @ (positions > 1 / 3)
    pairs = np.triu_indices(p.c, 1)
    peak, valley = np.minimum(peaks, peaks.T)[pairs], (slopes + slopes.T)[pairs]
    deep = valley <= OCCLUSTE.valley_depth * peak
    return bool(np.all(deep & (peak - valley > OCCLUSTE.valley_z * np.sqrt(peak + valley))))


def _volume_cost(p: FuzzyPartition) -> float:
    """The log hypervolume, with Schwarz's penalty for each area's mean and covariance."""
    parameters = p.dimensions * (p.dimensions + 3) / 2
    penalty = OCCLUSTE.volume_penalty * p.dimensions + parameters * np.log(p.n) / (2 * p.n)
    return log_fuzzy_hypervolume(p) + p.c * penalty
