"""Grouped permutation importance on held-out rows.

A column counts by how much the held-out loss rises when it is shuffled (Breiman, "Random forests", 2001).
Unlike a count of splits, that does not favour columns of many values. Columns that say nearly the same are
shuffled together, since either alone could stand in for the other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import ndtri, xlogy

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent

TWIN_ASSOCIATION = 0.9
_MAX_CROSSED_CELLS = 2000
_ROWS_AT_ONCE = 30_000


@dataclass(frozen=True)
class Importance:
    columns: tuple[int, ...]
    rise: float
    """Of the mean loss."""
    real: bool
    """Whether chance would give such a rise, in any of the groups, less often than the level asked for."""


def twin_groups(values: Floats, bins: Ints, ordered: Bools) -> list[tuple[int, ...]]:
    """The columns in groups, within which every pair is associated by `TWIN_ASSOCIATION` or more.

    `values` (n, d) may hold NaN, and `bins` (n, d) codes them from 0. Two `ordered` columns are compared by
    their rank correlation, and any two by the share of their entropy that they have in common.
    """
    if values.shape[1] == 1:
        return [(0,)]
    association = np.where(np.outer(ordered, ordered), np.abs(_rank_correlation(values)), 0)
    sizes = bins.max(axis=0) + 1
    if not ordered.all() and sizes.sum() <= _MAX_CROSSED_CELLS:
        association = np.maximum(association, np.sqrt(_shared_entropy(bins, sizes)))
    distances = squareform(np.clip(1 - association, 0, 1), checks=False)
    group_of = fcluster(linkage(distances, "complete"), 1 - TWIN_ASSOCIATION, "distance")
    return sorted(tuple(np.flatnonzero(group_of == group).tolist()) for group in np.unique(group_of))


def permutation_importance(
    loss: Callable[[Ints, Sequence[Ints], Progress], Floats],
    rows: Ints,
    groups: Sequence[tuple[int, ...]],
    alpha: float = 0.05,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Importance]:
    """`loss(rows, sources, progress)` is each row's held-out loss with column j from `sources[j]`."""
    n_columns, n = sum(map(len, groups)), len(rows)
    shuffled = np.random.default_rng(seed).permutation(rows)
    intact = loss(rows, [rows] * n_columns, part(progress, 0, 0))
    least_z = ndtri(1 - alpha / len(groups))
    found = []
    step = max(1, _ROWS_AT_ONCE * 20 // (n * max(n_columns, 20)))
    for start in range(0, len(groups), step):
        some = groups[start : start + step]
        sources = [np.tile(rows, len(some))] * n_columns
        for place, group in enumerate(some):
            source = np.concatenate([shuffled if other == place else rows for other in range(len(some))])
            for column in group:
                sources[column] = source
        share = part(progress, start / len(groups), (start + len(some)) / len(groups))
        rises = loss(np.tile(rows, len(some)), sources, share).reshape(len(some), n) - intact
        for group, rise in zip(some, rises, strict=True):
            real = rise.mean() > least_z * rise.std() / np.sqrt(n)
            found.append(Importance(group, float(rise.mean()), bool(real)))
    return found


def _rank_correlation(values: Floats) -> Floats:
    ranks = np.empty(values.shape, np.float32)
    for place, (column, ordered) in enumerate(zip(values.T, np.sort(values.T), strict=True)):
        ranks[:, place] = np.searchsorted(ordered, column) + np.searchsorted(ordered, column, "right")
    ranks -= ranks.mean(axis=0)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    return ranks.T @ ranks


def _shared_entropy(bins: Ints, sizes: Ints) -> Floats:
    """Mutual information over the larger of the two entropies, from all cross tables at once."""
    starts = np.cumsum(sizes) - sizes
    indicators = np.zeros((len(bins), sizes.sum()), np.float32)
    np.put_along_axis(indicators, bins + starts, 1, axis=1)
    chances = (indicators.T @ indicators).astype(float) / len(bins)
    joint = -np.add.reduceat(np.add.reduceat(xlogy(chances, chances), starts, axis=0), starts, axis=1)
    own = np.diag(joint)
    return np.maximum(own[:, None] + own - joint, 0) / np.maximum(np.maximum.outer(own, own), 1e-9)
