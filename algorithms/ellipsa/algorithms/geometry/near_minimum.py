"""Quick stand-ins for the minimum-volume solver, for many rows in many dimensions.

There the optimum rests on thousands of rows, and Wolfe and Atwood's method takes a step for each.
"""

import numpy as np
from scipy.linalg.blas import ssyrk, strmm
from scipy.linalg.lapack import dtrtri, spotrf, strtri

from ellipsa.algorithms.common.arrays import Floats

from .affine_hull import AffineHull

_MAX_UPDATES = 24
_POWER = 1.5  # of the leverages; the updates are stable below 2
_MOMENTUM = 0.7
_LIGHTEST = -25.0  # a log weight, so that single precision does not underflow


def solve_covariance(hull: AffineHull, tol: float) -> tuple[Floats, Floats]:
    """The centre and semi-axes for equal weights: the rows' squared distances average 1."""
    cholesky = _moment_root(hull.coordinates)
    return cholesky[1:, 0], cholesky[1:, 1:].T * len(hull.basis) ** 0.5


def solve_near_minimum(hull: AffineHull, tol: float) -> tuple[Floats, Floats]:
    """As `solve_minimum_volume`, but it stops short of `tol` after a fixed amount of work.

    Titterington's update multiplies every weight of the dual by its row's leverage, in two matrix
    products. Here it has momentum, and runs on whitened rows, for which single precision is enough.
    """
    size, n = hull.coordinates.shape
    outer = _moment_root(hull.coordinates)
    rows = (dtrtri(outer, lower=True)[0] @ hull.coordinates).astype(np.float32).T
    log_weights, velocity = np.zeros(n, np.float32), np.zeros(n, np.float32)
    best = cholesky = np.eye(size, dtype=np.float32)
    whitened, least = rows, np.inf
    for update in range(_MAX_UPDATES):
        leverage = np.einsum("ij,ij->i", whitened, whitened) / size
        error = float(leverage.max()) - 1
        log_volume = size / 2 * np.log1p(error) + np.log(cholesky.diagonal()).sum()
        if log_volume < least:
            best, least = cholesky, log_volume
        if error <= tol:
            break
        # The first step is plain, since it gives a lone row its whole weight at once.
        velocity = _MOMENTUM * velocity + _POWER * np.log(leverage) if update else velocity
        log_weights += velocity if update else np.log(leverage)
        weights = np.exp(np.maximum(log_weights - log_weights.max(), _LIGHTEST))
        weighted = rows * np.sqrt(weights / weights.sum())[:, None]
        cholesky, failed = spotrf(ssyrk(1.0, weighted, trans=True, lower=True), lower=True)
        if failed:
            break
        whitened = strmm(1.0, strtri(cholesky, lower=True)[0], rows, side=True, lower=True, trans_a=True)
    root = outer @ best
    return root[1:, 0] / root[0, 0], root[1:, 1:].T * (size - 1) ** 0.5


def _moment_root(lifted: Floats) -> Floats:
    """The lower Cholesky factor of the mean of q q' over lifted rows q."""
    return np.linalg.cholesky(lifted @ lifted.T / lifted.shape[1])
