"""The density that a partition gives: one Student-t component for each of its parts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints

from .components import Axes, Frame, Moments, fit_frame, log_student, log_sums
from .partitioning import Partitioning


class Smoothing(NamedTuple):
    prior_rows: float
    """How many rows' worth of its class's mean and covariance a partition borrows."""
    shrinkage: float = 0.15
    """How far, from 0 to 1, each covariance moves towards one common ball."""
    degrees_of_freedom: float = 10.0
    """The fewer, the heavier the tails."""


@dataclass(frozen=True, eq=False)
class PartitionDensity:
    """A mixture over rows X (n, d). Component i belongs to partition i."""

    frame: Frame
    axes: Axes
    """Scaled to unit variance."""
    degrees_of_freedom: float
    log_weights: Floats
    """(p,) each component's share of its class, over its volume."""
    labels: Ints
    """(p,)"""
    membership: Floats
    """(k, p) 1 where a component is of a class."""
    log_priors: Floats
    """(k,)"""

    def log_joint(self, X: Floats) -> Floats:
        """(n, k) log p(row, class)."""
        return self.likelihoods(X).T + self.log_priors

    def likelihoods(self, X: Floats) -> Floats:
        """(k, n) log p(row | class)."""
        chunks = (self.log_components(self.squared_distances(X[rows])) for rows in self.axes.chunks(len(X)))
        return np.hstack([log_sums(chunk, self.membership) for chunk in chunks])

    def squared_distances(self, X: Floats) -> Floats:
        """(p, n) Mahalanobis distances from the components, squared."""
        Z = self.frame.place(X)
        return np.hstack([_squared(self.axes.offsets(Z[chunk])) for chunk in self.axes.chunks(len(Z))])

    def log_components(self, squared: Floats) -> Floats:
        """(p, n) log p(row, partition | class), from `squared_distances`."""
        return self.log_weights[:, None] + log_student(
            squared, self.degrees_of_freedom, self.axes.directions.shape[1]
        )


def fit_density(
    X: Floats, y: Ints, partitioning: Partitioning, smoothing: Smoothing | None = None
) -> PartitionDensity:
    """The density of the rows X (n, d) of classes y (n,) that were partitioned.

    The default smoothing suits most tables. `fit_model` chooses the one that classifies best.
    """
    frame = fit_frame(X)
    moments = Moments(X, partitioning, frame, int(y.max()) + 1)
    return density_from(moments, frame, smoothing or Smoothing(prior_rows=2.0 * X.shape[1]))


def density_from(moments: Moments, frame: Frame, smoothing: Smoothing) -> PartitionDensity:
    means, directions, variances = moments.shapes(smoothing.prior_rows)
    variances = moments.shrunk(variances, smoothing.shrinkage)
    return PartitionDensity(
        frame=frame,
        axes=Axes(means, directions / np.sqrt(variances)[:, :, None]),
        degrees_of_freedom=smoothing.degrees_of_freedom,
        log_weights=moments.log_mixing_weights
        - np.log(variances).sum(axis=1) / 2
        - np.log(frame.units).sum(),
        labels=moments.labels,
        membership=moments.membership,
        log_priors=moments.log_priors,
    )


def _squared(offsets: Floats) -> Floats:
    return np.einsum("prn,prn->pn", offsets, offsets)
