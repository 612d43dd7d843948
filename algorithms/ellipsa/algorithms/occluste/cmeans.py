"""Kernel fuzzy c-means with its centres in the input space.

    minimise  sum_ij u[i, j]^m (1 - k(x[j], v[i])),  where  k(x, v) = exp(-|x - v|^2 / width^2)

The memberships u are proportional to (1 - k)^(-1 / (m - 1)), and each centre v is the mean of the rows
weighted by u^m k. No row-by-row matrix is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, sample_rows
from ..progress import Progress, silent
from .metric import squared_distances

MAX_ITERATIONS = 40
TOLERANCE = 5e-4
"""A clustering has converged when one iteration lowers its objective by less than this share."""
SEED_CANDIDATES = 128
MIN_FUZZIFIER = 1.02
BULK = 0.98
"""The share of rows that set the width and the fuzzifier, so that a few wild rows do not."""
FAR = 1e3
"""In widths. The kernel is 0 long before this, and single precision still holds its square."""
TINY = 1e-12
LOWEST_EXPONENT = -40.0
"""Exponentials stop here, because arithmetic on denormal numbers is many times slower."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """Fuzzy competence areas: `centers` (c, d), with the kernel's width and the fuzzifier m."""

    centers: Floats
    width: float
    fuzzifier: float

    def distances(self, X: Floats) -> Floats:
        """Squared distances (n, c) from the rows to the centres, in widths."""
        origin = self.centers.mean(axis=0)
        return squared_distances((X - origin) / self.width, (self.centers - origin) / self.width)

    def areas(self, X: Floats) -> Ints:
        """The area (n,) in which each row's membership is strongest."""
        return self.distances(X).argmin(axis=1)

    def memberships(self, X: Floats) -> Floats:
        """Memberships (n, c). Each row sums to 1."""
        gaps = TINY - np.expm1(-self.distances(X))
        closeness = (gaps.min(axis=1, keepdims=True) / gaps) ** (1 / (self.fuzzifier - 1))
        return closeness / closeness.sum(axis=1, keepdims=True)


def fuzzy_cmeans(
    X: Floats, counts: Sequence[int], seed: int = 0, progress: Progress = silent
) -> tuple[Clustering, ...]:
    """One clustering of X (n, d) for each of the rising `counts` that its distinct rows allow.

    All counts advance together, so that the work lies in a few large array operations.
    """
    origin = np.median(X, axis=0)
    width, fuzzifier = _width_and_fuzzifier(X - origin)
    rows = np.clip((X - origin) / width, -FAR, FAR).astype(np.float32)
    seeds = _seeds(rows, counts[-1], seed)
    centers = {count: seeds[:count] for count in sorted({min(count, len(seeds)) for count in counts})}
    objectives = dict.fromkeys(centers, np.inf)
    moving = list(centers)
    for iteration in range(MAX_ITERATIONS):
        progress(iteration / MAX_ITERATIONS)
        moved, reached = _iterate(rows, [centers[count] for count in moving], fuzzifier)
        centers.update(zip(moving, moved, strict=True))
        before, objectives = objectives, dict(zip(moving, reached, strict=True))
        moving = [count for count in moving if objectives[count] < (1 - TOLERANCE) * before[count]]
        if not moving:
            break
    return tuple(Clustering(origin + width * v.astype(float), width, fuzzifier) for v in centers.values())


def _width_and_fuzzifier(offsets: Floats) -> tuple[float, float]:
    """The typical distance between two rows, and m = 1 + 1 / (effective number of dimensions).

    With a larger m every centre falls onto the mean once there are more than a few dimensions.
    """
    lengths = np.einsum("ij,ij->i", offsets, offsets)
    bulk = offsets[lengths <= (np.quantile(lengths, BULK, method="higher") or lengths.max())]
    bulk = bulk - bulk.mean(axis=0)
    variance = float(np.einsum("ij,ij->", bulk, bulk)) / len(bulk)
    if variance == 0:
        return 1.0, 2.0
    bulk /= np.sqrt(variance * len(bulk))
    scatter = bulk.T @ bulk if len(bulk) > bulk.shape[1] else bulk @ bulk.T
    return float(np.sqrt(2 * variance)), max(1 + float(np.sum(scatter**2)), MIN_FUZZIFIER)


def _seeds(rows: Floats, count: int, seed: int) -> Floats:
    """Up to `count` distinct rows, each the one that most lowers the objective given those before it."""
    distinct = rows[list({row.tobytes(): i for i, row in enumerate(rows + 0.0)}.values())]
    candidates = distinct[sample_rows(len(distinct), max(SEED_CANDIDATES, count), seed)]
    gaps = 1 - _exp(-squared_distances(candidates, rows))
    nearest = np.ones(len(rows), dtype=np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        costs = np.minimum(gaps, nearest).sum(axis=1)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
        nearest = np.minimum(nearest, gaps[chosen[-1]])
    return candidates[chosen]


def _iterate(rows: Floats, centers: list[Floats], fuzzifier: float) -> tuple[list[Floats], list[float]]:
    """One update of several clusterings: their new centres, and their objectives at the old ones."""
    ends = np.cumsum([len(v) for v in centers])
    blocks = [slice(end - len(v), end) for v, end in zip(centers, ends, strict=True)]
    stacked = np.concatenate(centers)
    similarity = _exp(-squared_distances(stacked, rows))
    gaps = np.maximum(1 - similarity, TINY)
    ratios = np.empty_like(gaps)
    for block in blocks:
        np.divide(gaps[block].min(axis=0), gaps[block], out=ratios[block])
    weights = _exp(np.log(ratios) / (fuzzifier - 1))
    for block in blocks:
        weights[block] *= weights[block].sum(axis=0) ** -fuzzifier
    weights *= ratios  # now u^m, at the cost of one power less
    objectives = np.add.reduceat(np.vecdot(weights, gaps), [block.start for block in blocks])
    weights *= similarity
    moved = (weights @ rows) / weights.sum(axis=1, keepdims=True)
    return [moved[block] for block in blocks], objectives.tolist()


def _exp(exponents: Floats) -> Floats:
    """The exponential, in place."""
    return np.exp(np.maximum(exponents, LOWEST_EXPONENT, out=exponents), out=exponents)
