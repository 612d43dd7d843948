"""The ten validity indexes that compare clusterings with different numbers of clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.distances import squared_distances
from ellipsa.algorithms.common.pca import leading_axes

from .constants import OCCLUSTE

CVM_PENALTY = 20


class Rows:
    """The rows X (n, d) of one class, with what all their clusterings share."""

    def __init__(self, X: Floats) -> None:
        self.origin = np.median(X, axis=0)
        self.X = X - self.origin

    @cached_property
    def axes(self) -> Floats:
        return leading_axes(self.X, OCCLUSTE.volume_dimensions)

    @cached_property
    def reduced(self) -> Floats:
        return self.X @ self.axes

    @cached_property
    def products(self) -> Floats:
        """Outer products of the rows, flat (n, p * p), so that a quadratic form is a dot product."""
        return np.einsum("ij,ik->ijk", self.reduced, self.reduced).reshape(len(self.X), -1)

    @cached_property
    def ridge(self) -> Floats:
        variance = self.reduced.var(axis=0).mean() or 1.0
        return OCCLUSTE.volume_ridge * variance * np.eye(self.axes.shape[1])


class FuzzyPartition:
    """Centres (c, d) and memberships `u` (n, c), with the terms that several indexes use.

    Without `u`, each row belongs wholly to its nearest centre.
    """

    def __init__(self, rows: Rows, centers: Floats, fuzzifier: float, u: Floats | None = None) -> None:
        self.rows, self.fuzzifier = rows, fuzzifier
        self.centers = centers - rows.origin
        self.n, self.c = len(rows.X), len(centers)
        # Stored centre by centre, which makes minima over the centres several times faster.
        self.squared = squared_distances(self.centers, rows.X).T
        self.squared_gaps = squared_distances(self.centers, self.centers)
        self.u = np.eye(self.c)[:, self.squared.argmin(axis=1)].T if u is None else u

    @property
    def dimensions(self) -> int:
        """Those in which volumes are taken."""
        return self.rows.axes.shape[1]

    @cached_property
    def gaps(self) -> Floats:
        """The distances between pairs of centres."""
        return np.sqrt(self.squared_gaps[np.triu_indices(self.c, 1)])

    @cached_property
    def mean_distance(self) -> float:
        """The mean distance from a row to its own centre."""
        return float(np.sqrt(self.squared.min(axis=1)).mean())

    @cached_property
    def covariances(self) -> Floats:
        """Each area's membership-weighted covariance (c, p, p) about its centre."""
        weights = self.u.T / (self.u.sum(axis=0)[:, None] + np.finfo(float).tiny)
        means = weights @ self.rows.reduced
        shifts = means - self.centers @ self.rows.axes
        moments = (weights @ self.rows.products).reshape(self.c, self.dimensions, self.dimensions)
        return (
            moments
            - means[:, None] * means[..., None]
            + shifts[:, None] * shifts[..., None]
            + self.rows.ridge
        )

    @cached_property
    def log_volumes(self) -> Floats:
        return np.linalg.slogdet(self.covariances).logabsdet / 2


def partition_coefficient(p: FuzzyPartition) -> float:
    return float(np.sum(p.u**2)) / p.n


def partition_entropy(p: FuzzyPartition) -> float:
    return -float(np.sum(p.u * np.log(p.u + np.finfo(float).tiny))) / p.n


def modified_partition_coefficient(p: FuzzyPartition) -> float:
    return 1 - p.c * (1 - partition_coefficient(p)) / (p.c - 1)


def i_index(p: FuzzyPartition) -> float:
    total = np.linalg.norm(p.rows.X - p.rows.X.mean(axis=0), axis=1).sum()
    return (total * p.gaps.max() / (p.c * np.sum(p.u * np.sqrt(p.squared)))) ** 2


def cluster_validity_measure(p: FuzzyPartition) -> float:
    # The bell around 2 offsets the ratio's leaning towards few clusters.
    bell = np.exp(-((p.c - 2) ** 2) / 2) / np.sqrt(2 * np.pi)
    return (CVM_PENALTY * bell + 1) * p.mean_distance / p.gaps.min()


def fukuyama_sugeno(p: FuzzyPartition) -> float:
    separation = np.sum((p.centers - p.centers.mean(axis=0)) ** 2, axis=1)
    return float(np.sum(p.u**p.fuzzifier * (p.squared - separation)))


def log_fuzzy_hypervolume(p: FuzzyPartition) -> float:
    return float(np.logaddexp.reduce(p.log_volumes))


def log_average_partition_density(p: FuzzyPartition) -> float:
    centers, precisions = p.centers @ p.rows.axes, np.linalg.inv(p.covariances)
    pulls = np.matvec(precisions, centers)
    mahalanobis = precisions.reshape(p.c, -1) @ p.rows.products.T - 2 * pulls @ p.rows.reduced.T
    central = np.vecdot(p.u.T, mahalanobis + np.vecdot(pulls, centers)[:, None] < 1)
    return float(np.logaddexp.reduce(np.log(central) - p.log_volumes) - np.log(p.c))


def xie_beni(p: FuzzyPartition) -> float:
    return np.sum(p.u**2 * p.squared) / (p.n * p.gaps.min() ** 2)


def akaike(p: FuzzyPartition, finest: FuzzyPartition) -> float:
    """The noise level comes from `finest`, the partition with the most clusters."""
    noise = finest.mean_distance / max(abs(p.n - _degrees_of_freedom(finest)), 1)
    return p.mean_distance + 2 * _degrees_of_freedom(p) * noise


def _degrees_of_freedom(p: FuzzyPartition) -> int:
    return (p.c - 1) * p.n + p.c


@dataclass(frozen=True)
class Index:
    name: str
    title: str
    direction: Literal["max", "min"]
    """Which end is best."""
    sentence: str
    formula: Callable[[FuzzyPartition, FuzzyPartition], float]
    """From a partition and the sweep's finest one."""
    fewest_clusters: int = 2

    def value(self, partition: FuzzyPartition, finest: FuzzyPartition) -> float:
        """NaN where the index is undefined."""
        if partition.c < self.fewest_clusters:
            return np.nan
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            value = self.formula(partition, finest)
        return float(value) if np.isfinite(value) else np.nan

    def choose(self, counts: Sequence[int], values: Floats) -> int:
        """The count with the best value, the smallest of equals. One cluster if none is defined."""
        if np.isnan(values).all():
            return 1
        return counts[int(np.nanargmax(values if self.direction == "max" else -values))]


# fmt: off
INDEXES = {index.name: index for index in (
    Index("PC", "Partition coefficient", "max",
          "High when each row belongs clearly to one cluster.",
          lambda p, _: partition_coefficient(p)),
    Index("PE", "Partition entropy", "min",
          "Low when few rows are shared between clusters.",
          lambda p, _: partition_entropy(p)),
    Index("MPC", "Modified partition coefficient", "max",
          "The partition coefficient, without its leaning towards few clusters.",
          lambda p, _: modified_partition_coefficient(p)),
    Index("I", "I index", "max",
          "High when a few tight clusters span a long distance.",
          lambda p, _: i_index(p)),
    Index("CVM", "Cluster validity measure", "min",
          "Low when rows are near their centre and no two centres are close; it avoids two clusters.",
          lambda p, _: cluster_validity_measure(p)),
    Index("FS", "Fukuyama-Sugeno index", "min",
          "Low when clusters are tight and their centres are spread out.",
          lambda p, _: fukuyama_sugeno(p), fewest_clusters=1),
    Index("FHV", "Fuzzy hypervolume (logarithm)", "min",
          "Low when the clusters together take up little room.",
          lambda p, _: log_fuzzy_hypervolume(p), fewest_clusters=1),
    Index("APD", "Average partition density (logarithm)", "max",
          "High when many rows crowd around each centre.",
          lambda p, _: log_average_partition_density(p), fewest_clusters=1),
    Index("XBI", "Xie-Beni index", "min",
          "Low when clusters are tight compared with the gap between the closest two.",
          lambda p, _: xie_beni(p)),
    Index("AIC", "Akaike information criterion", "min",
          "Low when rows are near their centres, with a charge for every added cluster.",
          akaike, fewest_clusters=1),
)}
# fmt: on
