"""Clusters with a size and a shape of their own, refined from those of fuzzy c-means.

As in Gath and Geva's method, a row's memberships become its posteriors in a mixture, and each cluster's
mean and covariance are those of the rows weighted by them. The components have Student's tails, and
their covariances are shrunk towards the pooled one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.pca import leading_axes
from ellipsa.algorithms.common.scaling import winsorised

from .cmeans import Clustering
from .constants import OCCLUSTE

MAX_ITERATIONS = 10
TOLERANCE = 0.003
"""The refinement ends when less than this share of all membership moves."""
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Space:
    """Coordinates in which far values are drawn in, and wide rows are reduced to principal components."""

    origin: Floats
    units: Floats
    reach: Floats
    """(d,) in units: offsets grow linearly up to about here, and logarithmically beyond."""
    axes: Floats

    def compressed(self, X: Floats) -> Floats:
        return self.reach * np.arcsinh((X - self.origin) / (self.units * self.reach))

    def place(self, X: Floats) -> Floats:
        return self.compressed(X) @ self.axes


@dataclass(frozen=True, eq=False)
class ShapedClustering:
    """A mixture in `space`. `centers` (c, d) are its clusters' means in the rows' own columns."""

    centers: Floats
    space: Space
    means: Floats
    precisions: Floats
    log_weights: Floats
    """(c,) each cluster's share of the rows, over its volume."""
    fuzzifier: ClassVar[float] = 1.0
    """The power of the memberships that weighs the rows in a centre."""

    def distances(self, X: Floats) -> Floats:
        """(n, c) minus the log density of each cluster at each row, up to a constant."""
        Z = self.space.place(X)
        offsets = (Z - mean for mean in self.means)
        squared = [np.vecdot(o @ precision, o) for o, precision in zip(offsets, self.precisions, strict=True)]
        return _surprise(np.array(squared), self.log_weights, Z.shape[1]).T

    def memberships(self, X: Floats) -> Floats:
        """Memberships (n, c). Each row sums to 1."""
        return _posteriors(self.distances(X).T).T

    def reordered(self, order: Ints) -> ShapedClustering:
        return ShapedClustering(
            self.centers[order],
            self.space,
            self.means[order],
            self.precisions[order],
            self.log_weights[order],
        )


@dataclass(frozen=True, eq=False)
class JoinedClustering:
    """Clusters that each join some of the clusters of `parts`, as `joins` (parts, c) marks with 1."""

    centers: Floats
    parts: ShapedClustering
    joins: Floats
    fuzzifier: ClassVar[float] = 1.0

    def distances(self, X: Floats) -> Floats:
        """(n, c) minus the log memberships."""
        return -np.log(self.memberships(X))

    def memberships(self, X: Floats) -> Floats:
        return self.parts.memberships(X) @ self.joins

    def reordered(self, order: Ints) -> JoinedClustering:
        return JoinedClustering(self.centers[order], self.parts, self.joins[:, order])


def joined(parts: ShapedClustering, sizes: Ints, groups: Ints) -> JoinedClustering:
    """The clusters of `parts`, which have `sizes` rows, joined where they have one of the `groups`."""
    joins = np.eye(groups.max() + 1)[groups]
    weights = joins.T * sizes
    return JoinedClustering(weights @ parts.centers / weights.sum(axis=1, keepdims=True), parts, joins)


type Areas = Clustering | ShapedClustering | JoinedClustering


class PlacedRows:
    """The rows X (n, d) of one class in their `Space`, with what all refinements of them share."""

    def __init__(self, X: Floats, units: Floats) -> None:
        origin = np.median(X, axis=0)
        spreads = winsorised((X - origin) / units, OCCLUSTE.winsor_quantile, OCCLUSTE.winsor_factor).std(
            axis=0
        )
        typical = float(np.median(spreads[spreads > 0])) if spreads.any() else 1.0
        reach = OCCLUSTE.linear_spreads * np.maximum(spreads / typical, 1)
        space = Space(origin, units * typical, reach, np.eye(0))
        compressed = space.compressed(X)
        axes = leading_axes(compressed, OCCLUSTE.volume_dimensions)
        self.X, self.Z, self.space = X, compressed @ axes, replace(space, axes=axes)
        self.blur = (axes.T * (OCCLUSTE.blur * _grains(compressed)) ** 2) @ axes
        """The covariance (p, p) of the noise that would fill the gaps between any one column's values."""
        # In a centre, a row counts as much as the compression leaves of it, so a wild one moves none.
        self._say = np.cosh(np.abs(compressed / reach).max(axis=1)).clip(2) ** -2.0

    @cached_property
    def _terms(self) -> Floats:
        """(n, t): 1, the coordinates and their products, so that each step is one matrix product."""
        first, second = np.triu_indices(self.Z.shape[1])
        Z = self.Z.T.astype(np.float32, order="C")
        return np.vstack([np.ones_like(Z[:1]), Z, Z[first] * Z[second]]).T

    def refine(self, areas: Ints) -> tuple[ShapedClustering, Ints]:
        """The mixture that grows from each row's cluster (n,), and each row's cluster in that mixture."""
        p = self.Z.shape[1]
        first, second = np.triu_indices(p)
        u = (np.unique(areas)[:, None] == areas).astype(np.float32)
        moments = np.empty((len(u), p, p))
        for _ in range(MAX_ITERATIONS):
            sums = (u @ self._terms).astype(float)
            sizes = sums[:, 0] + TINY
            means = sums[:, 1 : p + 1] / sizes[:, None]
            moments[:, first, second] = moments[:, second, first] = sums[:, p + 1 :] / sizes[:, None]
            covariances = self._shrunk(moments - means[:, None] * means[..., None], sizes)
            precisions = np.linalg.inv(covariances)
            log_weights = np.log(sizes) - np.linalg.slogdet(covariances).logabsdet / 2
            pulls = np.matvec(precisions, means)
            quadratic = precisions[:, first, second] * np.where(first == second, 1, 2)
            forms = np.column_stack([np.vecdot(pulls, means), -2 * pulls, quadratic]).astype(np.float32)
            before, u = u, _posteriors(_surprise(forms @ self._terms.T, log_weights.astype(np.float32), p))
            if np.abs(u - before).sum() < 2 * TOLERANCE * len(areas):
                break
        held, areas = np.unique(u.argmax(axis=0), return_inverse=True)
        weights = u * self._say
        centers = weights @ self.X / weights.sum(axis=1, keepdims=True)
        return ShapedClustering(centers, self.space, means, precisions, log_weights).reordered(held), areas

    def _shrunk(self, covariances: Floats, sizes: Floats) -> Floats:
        pooled = towards_ball(np.tensordot(sizes / sizes.sum(), covariances, 1), OCCLUSTE.ball_share)
        own = (OCCLUSTE.own_shape * sizes / (sizes + len(pooled)))[:, None, None]
        return own * covariances + (1 - own) * pooled + self.blur / 2


def towards_ball(covariance: Floats, share: float) -> Floats:
    """Moved by `share` towards a ball of the same mean variance. It is never flat."""
    return (1 - share) * covariance + (share * covariance.diagonal().mean() + 1e-4) * np.eye(len(covariance))


def _grains(X: Floats) -> Floats:
    """For each column (d,), the step between its values, or from a value that many rows share to the rest."""
    grains = np.zeros(X.shape[1])
    for place, column in enumerate(X.T):
        values, counts = np.unique(column, return_counts=True)
        if len(values) > 1:
            grains[place] = np.median(np.diff(values))
            if counts.max() > OCCLUSTE.tied_fraction * len(column):
                offsets = np.abs(column - values[counts.argmax()])
                grains[place] = max(grains[place], np.median(offsets[offsets > 0]))
    return grains


def _surprise(squared: Floats, log_weights: Floats, dimensions: int) -> Floats:
    """(c, n) from squared Mahalanobis distances."""
    freedom = OCCLUSTE.degrees_of_freedom
    return (freedom + dimensions) / 2 * np.log(freedom + np.maximum(squared, 0)) - log_weights[:, None]


def _posteriors(surprise: Floats) -> Floats:
    odds = np.exp(np.maximum(surprise.min(axis=0) - surprise, -30))
    return odds / odds.sum(axis=0)
