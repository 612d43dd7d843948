"""A mixture of Student-t ellipsoids fitted by EM, for judging how well a row's columns fit together.

The partition's own density follows the class boundaries, and has a single component without labels.
This one follows the rows' shape, and tells broken rows from real ones much better.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.shift.constants import CONSTANTS

_MOST_COMPONENTS = 10
_SEEDING_ROUNDS = 4
_EM_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Mixture:
    means: Floats
    """(k, d, 1)"""
    precisions: Floats
    """(k, d, d)"""
    log_scales: Floats
    """(k, 1)"""

    def measure(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """For (d, n) points: log density (plus a constant), minus its gradient, responsibilities (k, n)."""
        log_density, responsibilities, weights, gradients = self.expect(points)
        return log_density, np.einsum("kn,kdn->dn", weights, gradients), responsibilities

    def expect(self, points: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """EM's expectation: log density, responsibilities, Student weights, gradients (k, d, n)."""
        offsets = points - self.means
        gradients = self.precisions @ offsets
        kernel = 1 + np.einsum("kdn,kdn->kn", offsets, gradients) / CONSTANTS.degrees_of_freedom
        power = CONSTANTS.degrees_of_freedom + len(points)
        parts = self.log_scales - power / 2 * np.log(kernel)
        responsibilities = softmax(parts, axis=0)
        log_density = parts.max(axis=0) - np.log(responsibilities.max(axis=0))
        weights = responsibilities * (power / CONSTANTS.degrees_of_freedom) / kernel
        return log_density, responsibilities, weights, gradients


def fit_mixture(points: Floats, progress: Progress) -> Mixture:
    """Fit (d, n) points that are in random order.

    A few rounds of EM raise sum_i log sum_k pi_k t(x_i; mu_k, Sigma_k), with fixed degrees of freedom and
    each Sigma_k shrunk towards the pooled covariance.
    """
    n_components = int(np.clip(points.shape[1] // CONSTANTS.rows_a_component, 1, _MOST_COMPONENTS))
    responsibilities = _nearest_mean(points, n_components)
    mixture = _maximise(points, responsibilities, responsibilities)
    for done in range(_EM_ROUNDS):
        progress(done / _EM_ROUNDS)
        _, responsibilities, weights, _ = mixture.expect(points)
        mixture = _maximise(points, responsibilities + 1e-9, weights + 1e-9)
    return mixture


def _nearest_mean(points: Floats, k: int) -> Floats:
    """(k, n) indicators after a few rounds of k-means."""
    means = points[:, :k].T
    for _ in range(_SEEDING_ROUNDS):
        nearest = np.argmin(np.vecdot(means, means)[:, None] - 2 * means @ points, axis=0)
        responsibilities = (nearest == np.arange(k)[:, None]) + 1e-9
        means = responsibilities @ points.T / responsibilities.sum(axis=1, keepdims=True)
    return responsibilities


def _maximise(points: Floats, responsibilities: Floats, weights: Floats) -> Mixture:
    """Each covariance borrows as many rows from the pooled one as there are dimensions."""
    d, n = points.shape
    sizes = responsibilities.sum(axis=1)
    means = (weights @ points.T / weights.sum(axis=1, keepdims=True))[:, :, None]
    offsets = points - means
    scatters = (offsets * weights[:, None]) @ offsets.mT
    covariances = (scatters + d / n * scatters.sum(axis=0)) / (sizes + d)[:, None, None]
    covariances += CONSTANTS.covariance_ridge * np.eye(d)
    log_scales = np.log(sizes / n) - np.linalg.slogdet(covariances)[1] / 2
    return Mixture(means, np.linalg.inv(covariances), log_scales[:, None])
