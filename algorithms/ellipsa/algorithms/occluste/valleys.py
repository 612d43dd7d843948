"""Whether clusters are really there: is there a valley between every two that one lump could not have?

Along any line, the density f of one lump has a convex f^(-1/2). That holds for Gaussians of any shape,
for even spreads, and for skewed and heavy-tailed lumps up to Cauchy's. So between two places, f cannot
fall below a power mean of its values there. A dip breaks that bound, and so does the shoulder that a
broad cluster makes beside a dense one.

Categories and small whole numbers leave gaps that mean nothing. Noise of half a column's step closes
them whatever their frequencies, so the density is blurred by that much. A gap then stays only where
several columns agree on it.
"""

from itertools import combinations

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.distances import falloff, squared_distances

from .constants import OCCLUSTE
from .shapes import PlacedRows, towards_ball

BETWEEN = np.linspace(0.3, 0.7, 5)[:, None]
"""Where valleys are looked for, with one cluster's median at 0 and the other's at 1."""
FEWEST_ROWS = 3
EMPTY_VARIANCE = 0.3
"""Added to a valley's variance, which would otherwise be 0 where no row lies."""


def have_valleys(rows: PlacedRows, areas: Ints) -> bool:
    """Whether a valley parts every two of the clusters that `areas` (n,) gives the rows."""
    groups = [rows.Z[areas == area] for area in np.unique(areas)]
    if len(groups) < 2 or min(map(len, groups)) < FEWEST_ROWS:
        return False
    means = np.array([group.mean(axis=0) for group in groups])
    first, second = np.triu_indices(len(groups), 1)
    nearest_first = np.argsort(squared_distances(means, means)[first, second])
    return all(_parted(groups[first[pair]], groups[second[pair]], rows) for pair in nearest_first)


def islands(rows: PlacedRows, areas: Ints) -> Ints:
    """A number from 0 for each cluster of `areas` (n,). Two with no valley between them share theirs."""
    groups = [rows.Z[areas == area] for area in np.unique(areas)]
    island = np.arange(len(groups))
    for (i, A), (j, B) in combinations(enumerate(groups), 2):
        if island[i] != island[j] and (min(len(A), len(B)) < FEWEST_ROWS or not _parted(A, B, rows)):
            island[island == island[j]] = island[i]
    return np.unique(island, return_inverse=True)[1]


def _parted(A: Floats, B: Floats, rows: PlacedRows) -> bool:
    """Judged along Fisher's discriminant of the two groups of rows."""
    gap = B.mean(axis=0) - A.mean(axis=0)
    offsets = np.vstack([A - A.mean(axis=0), B - B.mean(axis=0)])
    n, p = offsets.shape
    share = OCCLUSTE.ball_share + (1 - OCCLUSTE.ball_share) * min(1, p / n)
    precision = np.linalg.inv(towards_ball(offsets.T @ offsets / n, share) + rows.blur)
    direction = precision @ gap
    # A row pulls its own group's mean towards it, which in many columns digs a valley in pure noise.
    pulls = np.vecdot(offsets @ precision, offsets)
    along = offsets @ direction
    a = along[: len(A)] + pulls[: len(A)] / (len(A) - 1)
    b = along[len(A) :] - pulls[len(A) :] / (len(B) - 1) + direction @ gap
    start = np.median(a)
    length = np.median(b) - start
    if length <= 0:
        return False
    width = np.sqrt(OCCLUSTE.valley_width**2 + direction @ rows.blur @ direction / length**2)
    # The clusters were chosen to lie apart, and the fewer rows a column has, the more chance can help.
    needed = OCCLUSTE.valley_z + OCCLUSTE.search_z * np.sqrt(rows.X.shape[1] / n)
    return _has_valley((np.concatenate([a, b]) - start) / length, width, needed)


def _has_valley(places: Floats, width: float, needed: float) -> bool:
    """Whether a kernel density of `places` (n,) is `needed` standard errors under one lump's bound."""
    kernels = falloff(np.square((places - np.vstack([0, 1, BETWEEN])) / width) / 2)
    ends, middles = kernels[:2], kernels[2:]
    at_ends, found = ends.sum(axis=1), middles.sum(axis=1)
    shares = np.hstack([1 - BETWEEN, BETWEEN])
    bound = (shares @ at_ends**-0.5) ** -2
    # Each row's influence on the difference of square roots, whose variance does not depend on the counts.
    influence = (shares * bound[:, None] * at_ends**-1.5) @ ends - middles / np.sqrt(found)[:, None]
    error = np.sqrt(len(places) * influence.var(axis=1) + EMPTY_VARIANCE) / 2
    significant = np.sqrt(bound) - np.sqrt(found) > needed * error
    return bool(np.any(significant & (found <= OCCLUSTE.valley_depth * bound)))
