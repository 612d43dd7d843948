"""Kernel fuzzy c-means with its centres in the input space.

    minimise  sum_ij u[i, j]^m (1 - k(x[j], v[i])),  where  k(x, v) = exp(-|x - v|^2 / width^2)

The memberships u are proportional to (1 - k)^(-1 / (m - 1)), and each centre v is the mean of the rows
weighted by u^m k. No row-by-row matrix is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.distances import falloff, squared_distances
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.algorithms.common.scaling import deviation_quantile

from .constants import OCCLUSTE

MAX_ITERATIONS = 40
TOLERANCE = 5e-4
"""A clustering has converged when one iteration lowers its objective by less than this share."""
SEED_CANDIDATES = 128
FAR = 1e3
"""In widths. The kernel is 0 long before this, and single precision still holds its square."""
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Clustering:
    """Fuzzy competence areas: `centers` (c, d), with the kernel's `width` (d,) along each column."""

    centers: Floats
    width: Floats
    exponent: int
    """1 / (m - 1). It is a whole number, because a few products cost far less than a general power."""

    @property
    def fuzzifier(self) -> float:
        return 1 + 1 / self.exponent

    def distances(self, X: Floats) -> Floats:
        """Squared distances (n, c) from the rows to the centres, in widths."""
        origin = self.centers.mean(axis=0)
        return squared_distances((self.centers - origin) / self.width, (X - origin) / self.width).T

    def memberships(self, X: Floats) -> Floats:
        """Memberships (n, c). Each row sums to 1."""
        gaps = TINY - np.expm1(-self.distances(X))
        closeness = _power(gaps.min(axis=1, keepdims=True) / gaps, self.exponent)
        return closeness / closeness.sum(axis=1, keepdims=True)

    def reordered(self, order: Ints) -> Clustering:
        return replace(self, centers=self.centers[order])


def fuzzy_cmeans(
    X: Floats, counts: Sequence[int], seed: int = 0, progress: Progress = silent
) -> tuple[Clustering, ...]:
    """One clustering of X (n, d) for each of the rising `counts` that its distinct rows allow.

    All counts advance together, so that the work lies in a few large array operations.
    """
    origin = np.median(X, axis=0)
    units = _units(X - origin)
    length, exponent = _width_and_dimensions((X - origin) / units)
    width = length * units
    rows = np.clip((X - origin) / width, -FAR, FAR).astype(np.float32)
    seeds = _seeds(rows, counts[-1], seed)
    centers = {count: seeds[:count] for count in sorted({min(count, len(seeds)) for count in counts})}
    objectives = dict.fromkeys(centers, np.inf)
    moving = list(centers)
    for iteration in range(MAX_ITERATIONS):
        progress(iteration / MAX_ITERATIONS)
        moved, reached = _iterate(rows, [centers[count] for count in moving], exponent)
        centers.update(zip(moving, moved, strict=True))
        before, objectives = objectives, dict(zip(moving, reached, strict=True))
        moving = [count for count in moving if objectives[count] < (1 - TOLERANCE) * before[count]]
        if not moving:
            break
    return tuple(Clustering(origin + width * v.astype(float), width, exponent) for v in centers.values())


def _units(offsets: Floats) -> Floats:
    """(d,) ones, unless columns differ in scale both near their medians and far from them.

    A column that is wide only because its clusters lie far apart thus keeps its say.
    """
    near, far = (deviation_quantile(offsets, share) for share in (0.25, OCCLUSTE.winsor_quantile))
    varies = far > 0
    if varies.any() and all(s.max() > OCCLUSTE.comparable_units * s[varies].min() for s in (near, far)):
        return np.where(varies, far, far.max())
    return np.ones(len(far))


def _width_and_dimensions(offsets: Floats) -> tuple[float, int]:
    """The typical distance between two rows, and the effective number of dimensions.

    The fuzzifier is 1 + 1 / dimensions. With the usual 2, every centre falls onto the mean in many columns.
    """
    lengths = np.einsum("ij,ij->i", offsets, offsets)
    limit = np.quantile(lengths, OCCLUSTE.inlier_fraction, method="higher") or lengths.max()
    inliers = offsets[lengths <= limit]
    inliers = inliers - inliers.mean(axis=0)
    variance = float(np.einsum("ij,ij->", inliers, inliers)) / len(inliers)
    if variance == 0:
        return 1.0, 1
    inliers /= np.sqrt(variance * len(inliers))
    scatter = inliers.T @ inliers if len(inliers) > inliers.shape[1] else inliers @ inliers.T
    return float(np.sqrt(2 * variance)), min(round(1 / np.sum(scatter**2)), OCCLUSTE.max_dimensions)


def _seeds(rows: Floats, count: int, seed: int) -> Floats:
    """Up to `count` distinct rows, each the one that most lowers the objective given those before it."""
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    distinct = rows[list({row.tobytes(): i for i, row in enumerate(rows + 0.0)}.values())]
    candidates = distinct[sample_rows(len(distinct), max(SEED_CANDIDATES, count), seed)]
    gaps = 1 - falloff(squared_distances(candidates, rows))
    nearest = np.ones(len(rows), dtype=np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        costs = np.minimum(gaps, nearest).sum(axis=1)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
        nearest = np.minimum(nearest, gaps[chosen[-1]])
    return candidates[chosen]


def _iterate(rows: Floats, centers: list[Floats], exponent: int) -> tuple[list[Floats], list[float]]:
    """One update of several clusterings: their new centres, and their objectives at the old ones."""
    ends = np.cumsum([len(v) for v in centers])
    blocks = [slice(end - len(v), end) for v, end in zip(centers, ends, strict=True)]
    stacked = np.concatenate(centers)
    similarity = falloff(squared_distances(stacked, rows))
    gaps = np.clip(1 - similarity, TINY, 1)
    ratios = np.empty_like(gaps)
    for block in blocks:
        np.divide(gaps[block].min(axis=0), gaps[block], out=ratios[block])
    weights = _power(ratios, exponent)
    for block in blocks:
        weights[block] *= weights[block].sum(axis=0) ** -(1 + 1 / exponent)
    weights *= ratios  # now u^m, at the cost of one power less
    objectives = np.add.reduceat(np.vecdot(weights, gaps), [block.start for block in blocks])
    weights *= similarity
    weights += TINY**2  # a centre that has lost all its rows moves to their mean
    moved = (weights @ rows) / weights.sum(axis=1, keepdims=True)
    return [moved[block] for block in blocks], objectives.tolist()


def _power(ratios: Floats, exponent: int) -> Floats:
    """ratios ** exponent by repeated squaring, kept above `TINY` because denormal numbers are slow."""
    base = np.clip(ratios, TINY ** (1 / exponent), 1)
    result = base.copy(order="K")
    for bit in f"{exponent:b}"[1:]:
        result *= result
        if bit == "1":
            result *= base
    return result
