"""The minimum-volume ellipsoid of rows that fill their space, through its dual.

With lifted rows q = (1, x) in D dimensions, maximise log det M, where M = sum u q q', over weights
u >= 0 that sum to 1. At the optimum every leverage g = q' inv(M) q is at most D, and equals D where
u > 0. Wolfe and Atwood's method moves weight towards the largest g, or away from the smallest.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel
from .affine_hull import AffineHull

_ROUND_GAIN = 0.15  # a round on the active rows cuts the error to this share, then all rows are checked
_MAX_ROUNDS = 200
_MAX_STEPS = 20_000  # of a round, so that rounding errors cannot pile up


def solve_minimum_volume(hull: AffineHull, tol: float) -> tuple[Floats, Floats]:
    """The centre (r,) and upper triangular semi-axes (r, r), in the hull's coordinates.

    Squared distances of the rows are at most about 1 + `tol`.
    """
    lifted = hull.coordinates
    size, n = lifted.shape
    weights = np.zeros(n)
    weights[hull.corners] = 1 / size
    matrices = np.zeros((3, size, size))
    _solve(lifted, weights, tol, matrices, np.empty((size, n)), np.empty((4, n)), np.empty(n, dtype=np.int64))
    cholesky = matrices[0]
    return cholesky[1:, 0], cholesky[1:, 1:].T * (size - 1) ** 0.5


@kernel
def _solve(
    lifted: Floats, weights: Floats, tol: float, matrices: Floats, packed: Floats, work: Floats, active: Ints
) -> None:
    """Improve `weights` in rounds, and leave the Cholesky factor of M in `matrices[0]`."""
    size, n = lifted.shape
    cholesky, root, inverse = matrices[0], matrices[1], matrices[2]
    leverage, active_weights, products, direction = work[0], work[1], work[2], work[3]
    for rounds in range(_MAX_ROUNDS + 1):
        _factor(lifted, weights, cholesky, root, inverse, products)
        for i in range(n):
            leverage[i] = 0.0
        for a in range(size):
            _combine(lifted, root[a], a + 1, n, products)
            for i in range(n):
                leverage[i] += products[i] * products[i]
        count, error = np.int64(0), 0.0
        for i in range(n):
            if leverage[i] / size - 1 > error:
                error = leverage[i] / size - 1
            if weights[i] > 0 or leverage[i] > size:
                active[count], active_weights[count], leverage[count] = i, weights[i], leverage[i]
                for a in range(size):
                    packed[a, count] = lifted[a, i]
                count += 1
        if error <= tol or rounds == _MAX_ROUNDS:
            return
        goal = _ROUND_GAIN * error if _ROUND_GAIN * error > 0.8 * tol else 0.8 * tol
        _step(packed, count, active_weights, leverage, inverse, goal, products, direction)
        for i in range(count):
            weights[active[i]] = active_weights[i]


@kernel
def _factor(
    lifted: Floats, weights: Floats, cholesky: Floats, root: Floats, inverse: Floats, weighted: Floats
) -> None:
    """Compute afresh the lower Cholesky factor of M, that factor's inverse `root`, and inv(M)."""
    size, n = lifted.shape
    for a in range(size):
        for i in range(n):
            weighted[i] = weights[i] * lifted[a, i]
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += weighted[i] * lifted[b, i]
            for c in range(b):
                total -= cholesky[a, c] * cholesky[b, c]
            cholesky[a, b] = total**0.5 if a == b else total / cholesky[b, b]
        for b in range(a + 1):
            total = 1.0 if a == b else 0.0
            for c in range(b, a):
                total -= cholesky[a, c] * root[c, b]
            root[a, b] = total / cholesky[a, a]
    for a in range(size):
        for b in range(a + 1):
            total = 0.0
            for c in range(a, size):
                total += root[c, a] * root[c, b]
            inverse[a, b] = inverse[b, a] = total


@kernel
def _combine(rows: Floats, factors: Floats, n_rows: int, n: int, out: Floats) -> None:
    """out[:n] = factors[:n_rows] @ rows[:n_rows, :n]"""
    for i in range(n):
        out[i] = 0.0
    for a in range(n_rows):
        factor, row = factors[a], rows[a]
        for i in range(n):
            out[i] += factor * row[i]


@kernel
def _step(
    packed: Floats,
    n: int,
    weights: Floats,
    leverage: Floats,
    inverse: Floats,
    goal: float,
    products: Floats,
    direction: Floats,
) -> None:
    """Wolfe-Atwood steps on the first `n` columns of `packed`, with rank-one updates."""
    size = len(packed)
    for _ in range(_MAX_STEPS):
        high, low, highest, lowest = 0, 0, 0.0, np.inf
        for i in range(n):
            if leverage[i] > highest:
                high, highest = i, leverage[i]
            if leverage[i] < lowest and weights[i] > 0:
                low, lowest = i, leverage[i]
        if highest <= size * (1 + goal):
            return
        row = high if highest - size >= size - lowest else low
        g = leverage[row]
        all_of_it = -weights[row] / (1 - weights[row])
        dropped = g - size <= all_of_it * size * (g - 1)
        step = all_of_it if dropped else (g - size) / (size * (g - 1))
        for a in range(size):
            products[a] = packed[a, row]
        _combine(inverse, products, size, size, direction)
        _combine(packed, direction, size, n, products)
        shrink, grow = step / (1 - step + step * g), 1 / (1 - step)
        for i in range(n):
            leverage[i] = grow * (leverage[i] - shrink * products[i] * products[i])
            weights[i] *= 1 - step
        weights[row] = 0.0 if dropped else weights[row] + step
        for a in range(size):
            factor = shrink * direction[a]
            for b in range(size):
                inverse[a, b] = grow * (inverse[a, b] - factor * direction[b])
