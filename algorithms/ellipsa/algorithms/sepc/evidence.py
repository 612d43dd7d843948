"""What the ellipsoids and the density say about rows, and the class that follows from it."""

from typing import NamedTuple

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints

from .components import log_sums
from .density import PartitionDensity
from .discriminant_density import DiscriminantDensity
from .partitioning import Partitioning

_INSIDE_FIRST = 1e12  # outweighs any log density


class Evidence(NamedTuple):
    """For k classes and n rows. Rows are in the last axis."""

    likelihoods: Floats
    """(k, n) log p(row | class)."""
    discriminant_likelihoods: Floats
    """(k, n) the same for the row's discriminant coordinates."""
    log_priors: Floats
    """(k, n)"""
    enclosed: Bools
    """(k, n) whether an ellipsoid of the class holds the row."""
    partitions: Ints
    """(k, n) the class's likeliest partition: among those that hold the row, if any does."""
    purity: Floats
    """(k, n) that partition's log odds of members to impurities, or 0 if the row is outside it."""
    inside: Ints
    """(n,) how many ellipsoids hold the row."""
    least_squared_distance: Floats
    """(n,) squared Mahalanobis distance to the nearest component."""


class Weighing(NamedTuple):
    """How much the kinds of evidence count."""

    inverse_temperature: float = 1.0
    """The power of the likelihoods. Below 1 it tempers a density that is too sure of itself."""
    bonus: float = 0.0
    """The log odds that a class gains by holding the row in an ellipsoid."""
    discriminant_power: float = 0.0
    """The power of the likelihoods in the discriminant coordinates."""

    def scores(self, evidence: Evidence) -> Floats:
        """(k, n) log posteriors, up to a constant for each row."""
        tempered = self.inverse_temperature * evidence.likelihoods
        tempered += self.discriminant_power * evidence.discriminant_likelihoods
        return tempered + evidence.log_priors + self.bonus * evidence.enclosed

    def decide(self, evidence: Evidence) -> Ints:
        """(n,) the best of the classes whose ellipsoids hold the row, or of all if none does."""
        eligible = evidence.enclosed | (evidence.inside == 0)
        return np.where(eligible, self.scores(evidence), -np.inf).argmax(axis=0)


def gather_evidence(
    X: Floats, partitioning: Partitioning, density: PartitionDensity, discriminant: DiscriminantDensity
) -> Evidence:
    """For rows X (n, d). Memory goes with n times the number of partitions."""
    parts = partitioning.partitions
    holds = np.array([partition.ellipsoid.squared_distance(X) <= 1 for partition in parts])
    squared = density.squared_distances(X)
    components = density.log_components(squared)
    preference = components + _INSIDE_FIRST * holds
    best = np.zeros((len(density.membership), len(X)), dtype=np.intp)
    for label in np.unique(density.labels):
        own = np.flatnonzero(density.labels == label)
        best[label] = own[preference[own].argmax(axis=0)]
    enclosed = density.membership @ holds > 0
    odds = np.log([(len(partition.rows) + 1) / (partition.impurities + 1) for partition in parts])
    return Evidence(
        likelihoods=log_sums(components, density.membership),
        discriminant_likelihoods=discriminant.likelihoods(X),
        log_priors=np.broadcast_to(density.log_priors[:, None], enclosed.shape),
        enclosed=enclosed,
        partitions=best,
        purity=odds[best] * enclosed,
        inside=holds.sum(axis=0),
        least_squared_distance=squared.min(axis=0),
    )
