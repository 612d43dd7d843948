"""The density that a partition gives: one Student-t component for each partition."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from ..arrays import Floats, Ints
from .partitioning import Partitioning


@dataclass(frozen=True, eq=False)
class PartitionDensity:
    labels: Ints
    means: Floats
    whiteners: Floats
    log_scales: Floats
    freedom: float

    def log_components(self, X: Floats) -> Floats:
        squared = np.stack(
            [np.square((X - m) @ w).sum(axis=1) for m, w in zip(self.means, self.whiteners)], 1
        )
        return self.log_scales - (self.freedom + X.shape[1]) / 2 * np.log1p(squared / self.freedom)

    def log_joint(self, X: Floats) -> Floats:
        parts = self.log_components(X)
        return np.stack(
            [logsumexp(parts[:, self.labels == c], axis=1) for c in range(self.labels.max() + 1)], 1
        )

    def log_density(self, X: Floats) -> Floats:
        return logsumexp(self.log_components(X), axis=1)

    def component(self, X: Floats) -> Ints:
        return self.log_components(X).argmax(axis=1)

    def gradient(self, X: Floats) -> Floats:
        parts = self.log_components(X)
        shares = np.exp(parts - logsumexp(parts, axis=1, keepdims=True))
        total = np.zeros(X.shape)
        for share, mean, whitener in zip(shares.T, self.means, self.whiteners):
            z = (X - mean) @ whitener
            pull = share * (self.freedom + X.shape[1]) / (self.freedom + np.square(z).sum(axis=1))
            total -= pull[:, None] * z @ whitener.T
        return total


def fit_density(X: Floats, y: Ints, partitioning: Partitioning) -> PartitionDensity:
    d, freedom = X.shape[1], 8.0
    groups = [X[p.rows] for p in partitioning.partitions]
    means = np.array([g.mean(axis=0) for g in groups])
    scatters = np.array([(g - m).T @ (g - m) for g, m in zip(groups, means)])
    sizes = np.array([len(g) for g in groups])
    pooled = scatters.sum(axis=0) / len(X)
    target = 0.7 * pooled + (0.3 * np.trace(pooled) / d + 1e-6) * np.eye(d)
    factors = np.linalg.cholesky((scatters + 4 * d * target) / (sizes + 4 * d)[:, None, None])
    constant = gammaln((freedom + d) / 2) - gammaln(freedom / 2) - d / 2 * np.log(freedom * np.pi)
    log_scales = np.log(sizes / len(X)) - np.log(np.diagonal(factors, 0, 1, 2)).sum(axis=1) + constant
    labels = np.array([p.label for p in partitioning.partitions])
    return PartitionDensity(labels, means, np.linalg.inv(factors).transpose(0, 2, 1), log_scales, freedom)
