"""The minimum-volume ellipsoid of rows that fill their space, through its dual.

With lifted rows q = (1, x) in D dimensions, maximise log det M, where M = sum u q q', over weights
u >= 0 that sum to 1. At the optimum every leverage g = q' inv(M) q is at most D, and equals D where
u > 0. Wolfe and Atwood's method moves weight towards the largest g, or away from the smallest.
"""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

from .affine_hull import AffineHull

_ROUND_GAIN = 0.04  # a round on the active rows cuts the error to this share, then all rows are checked
_OVERSHOOT = 0.8  # of the tolerance, so that the last round is seldom repeated
_MAX_ROUNDS = 200
_MAX_STEPS = 20_000  # of a round, so that rounding errors cannot pile up


def solve_minimum_volume(hull: AffineHull, tol: float) -> tuple[Floats, Floats]:
    """The centre (r,) and upper triangular semi-axes (r, r), in the hull's coordinates.

    Squared distances of the rows are at most about 1 + `tol`.
    """
    lifted = hull.coordinates
    size, n = lifted.shape
    squares = np.zeros((3, size, size))
    _maximise(lifted, hull.corners, tol, squares, np.zeros((size + 6, n)))
    cholesky = squares[0]
    return cholesky[1:, 0], cholesky[1:, 1:].T * (size - 1) ** 0.5


@kernel
def _maximise(lifted: Floats, corners: Ints, tol: float, squares: Floats, work: Floats) -> None:
    """Start from equal weights on the corners, and leave M's Cholesky factor in the first of `squares`."""
    size = len(lifted)
    cholesky, root, inverse, weights, leverage = squares[0], squares[1], squares[2], work[-1], work[-2]
    for corner in corners:
        weights[corner] = 1 / size
    for _ in range(_MAX_ROUNDS):
        error = _refresh(lifted, weights, cholesky, root, leverage, work[0]) / size - 1
        if error <= tol:
            break
        for a in range(size):
            for b in range(a + 1):
                total = 0.0
                for c in range(a, size):
                    total += root[c, a] * root[c, b]
                inverse[a, b] = inverse[b, a] = total
        _improve(lifted, weights, leverage, inverse, max(_ROUND_GAIN * error, _OVERSHOOT * tol), work)


@kernel
def _refresh(
    lifted: Floats, weights: Floats, cholesky: Floats, root: Floats, leverage: Floats, spare: Floats
) -> float:
    """Compute M's lower Cholesky factor, its inverse `root` and the leverages. Returns the largest."""
    size, n = lifted.shape
    for a in range(size):
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += weights[i] * lifted[a, i] * lifted[b, i]
            for c in range(b):
                total -= cholesky[a, c] * cholesky[b, c]
            cholesky[a, b] = np.sqrt(total) if a == b else total / cholesky[b, b]
        for b in range(a + 1):
            total = 1.0 if a == b else 0.0
            for c in range(b, a):
                total -= cholesky[a, c] * root[c, b]
            factor = root[a, b] = total / cholesky[a, a]
            for i in range(n):
                spare[i] = factor * lifted[b, i] + (spare[i] if b else 0.0)
        for i in range(n):
            leverage[i] = spare[i] * spare[i] + (leverage[i] if a else 0.0)
    largest = 0.0
    for i in range(n):
        if leverage[i] > largest:
            largest = leverage[i]
    return largest


@kernel
def _improve(
    lifted: Floats, weights: Floats, leverage: Floats, inverse: Floats, goal: float, work: Floats
) -> None:
    """Wolfe-Atwood steps with rank-one updates, on the rows that have weight or lie outside."""
    size, n = len(lifted), 0
    u, g, products, direction = work[size], work[size + 1], work[size + 2], work[size + 3]
    for i in range(len(weights)):
        if weights[i] > 0 or leverage[i] > size:
            u[n], g[n], leverage[i] = weights[i], leverage[i], -1.0  # -1 marks the row as active
            for a in range(size):
                work[a, n] = lifted[a, i]
            n += 1
    for _ in range(_MAX_STEPS):
        high, low, highest, lowest = 0, 0, 0.0, np.inf
        for i in range(n):
            if g[i] > highest:
                high, highest = i, g[i]
            if g[i] < lowest and u[i] > 0:
                low, lowest = i, g[i]
        if highest <= size * (1 + goal):
            break
        row = high if highest - size >= size - lowest else low
        all_of_it = -u[row] / (1 - u[row])
        dropped = g[row] - size <= all_of_it * size * (g[row] - 1)
        step = all_of_it if dropped else (g[row] - size) / (size * (g[row] - 1))
        shrink, grow = step / (1 - step + step * g[row]), 1 / (1 - step)
        for a in range(size):
            total = 0.0
            for b in range(size):
                total += inverse[a, b] * work[b, row]
            direction[a] = total
        for a in range(size):
            factor = direction[a]
            for i in range(n):
                products[i] = factor * work[a, i] + (products[i] if a else 0.0)
            for b in range(size):
                inverse[a, b] = grow * (inverse[a, b] - shrink * factor * direction[b])
        for i in range(n):
            g[i] = grow * (g[i] - shrink * products[i] * products[i])
            u[i] *= 1 - step
        u[row] = 0.0 if dropped else u[row] + step
    for i in range(len(weights) - 1, -1, -1):
        if leverage[i] < 0:
            n -= 1
            weights[i] = u[n]
