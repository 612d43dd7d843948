"""The shortest vector between two reduced convex hulls.

Minimise |A'u - B'v| over weights u and v that each sum to 1, with 0 <= u <= 1 / k_a and
0 <= v <= 1 / k_b. A reduced hull's extreme point in a direction is the mean of its k most extreme
rows, which is all that Wolfe's minimum-norm-point method needs to know of it.
"""

import numpy as np

from ..arrays import Floats
from ..kernels import kernel

_TOUCHING = 1e-10  # squared length, as a share of the first corner's, at which the hulls overlap
_MAX_STEPS = 1000


def hull_gap(A: Floats, B: Floats, k_a: int, k_b: int, tol: float = 1e-6) -> Floats:
    """The vector (d,) from the reduced hull of B (m, d) to that of A (n, d), or zeros if they overlap.

    Its length is right to the share `tol`.
    """
    d = A.shape[1]
    most = min(d + 2, _MAX_STEPS + 1)
    gap = A.mean(axis=0) - B.mean(axis=0)
    _minimum_norm_point(
        np.array(A.T, order="C"),
        np.negative(B.T, order="C"),
        k_a,
        k_b,
        tol,
        gap,
        np.empty((most, d)),
        np.empty((most, most)),
        np.empty((3, most)),
        np.empty((2, max(len(A), len(B)))),
    )
    return gap


@kernel
def _minimum_norm_point(
    first: Floats,
    second: Floats,
    k_first: int,
    k_second: int,
    tol: float,
    point: Floats,
    corners: Floats,
    cholesky: Floats,
    vectors: Floats,
    work: Floats,
) -> None:
    """Move `point` to the least norm in the sum of two reduced hulls, whose rows are columns here."""
    d = len(point)
    weights, target, forward = vectors[0], vectors[1], vectors[2]
    count, factored, scale = np.int64(0), np.int64(0), 0.0
    for _ in range(_MAX_STEPS):
        corner = corners[count]
        for j in range(d):
            corner[j] = 0.0
        _add_lowest_mean(first, k_first, point, corner, work[0], work[1])
        _add_lowest_mean(second, k_second, point, corner, work[0], work[1])
        length, along = 0.0, 0.0
        for j in range(d):
            length += point[j] * point[j]
            along += point[j] * corner[j]
            if count == 0:
                scale += corner[j] * corner[j]
        if length <= _TOUCHING * scale or count == len(corners) - 1:
            for j in range(d):
                point[j] = 0.0
            return
        if length - along <= tol * length:
            return
        weights[count] = 0.0
        count += 1
        while True:
            if not _affine_minimum(corners, factored, count, scale, cholesky, forward, target):
                return
            # Walk towards the affine minimum, and drop the corner whose weight first reaches 0.
            step, leaving = 1.0, count
            for a in range(count):
                if target[a] < 0 and weights[a] < step * (weights[a] - target[a]):
                    step, leaving = weights[a] / (weights[a] - target[a]), a
            for a in range(count):
                weights[a] += step * (target[a] - weights[a])
            factored = leaving
            if leaving == count:
                break
            count -= 1
            weights[leaving] = weights[count]
            for j in range(d):
                corners[leaving, j] = corners[count, j]
        for j in range(d):
            total = 0.0
            for a in range(count):
                total += weights[a] * corners[a, j]
            point[j] = total


@kernel
def _affine_minimum(
    corners: Floats, factored: int, count: int, scale: float, cholesky: Floats, forward: Floats, out: Floats
) -> bool:
    """The weights of the least-norm point in the corners' affine hull. False if they are dependent.

    Solves (scale + C C') w = 1, of whose Cholesky factor the first `factored` rows are known.
    """
    for a in range(factored, count):
        forward[a] = 1.0
        for b in range(a + 1):
            total = scale
            for j in range(corners.shape[1]):
                total += corners[a, j] * corners[b, j]
            for c in range(b):
                total -= cholesky[a, c] * cholesky[b, c]
            if b < a:
                cholesky[a, b] = total / cholesky[b, b]
                forward[a] -= cholesky[a, b] * forward[b]
            elif total > 1e-14 * scale:
                cholesky[a, a] = total**0.5
                forward[a] /= cholesky[a, a]
            else:
                return False
    norm = 0.0
    for a in range(count):
        norm += forward[a] * forward[a]
    for a in range(count - 1, -1, -1):
        total = forward[a] / norm
        for b in range(a + 1, count):
            total -= cholesky[b, a] * out[b]
        out[a] = total / cholesky[a, a]
    return True


@kernel
def _add_lowest_mean(
    columns: Floats, k: int, direction: Floats, out: Floats, heights: Floats, shares: Floats
) -> None:
    """Add to `out` the mean of the k columns that lie lowest along `direction`. Ties share a place."""
    d, n = columns.shape
    for i in range(n):
        heights[i] = 0.0
    for j in range(d):
        factor = direction[j]
        for i in range(n):
            heights[i] += factor * columns[j, i]
    # Quickselect without moving anything: counting vectorises, where swapping mispredicts.
    low, high, below, tied, level, probe = -np.inf, np.inf, 0, 0, 0.0, 0
    for _ in range(n):
        while heights[probe] <= low or heights[probe] >= high:
            probe += 1
        level, below, tied = heights[probe], 0, 0
        for i in range(n):
            below += heights[i] < level
            tied += heights[i] == level
        if below > k:
            high = level
        elif below + tied < k:
            low = level
        else:
            break
    for i in range(n):
        shares[i] = (heights[i] < level) + (heights[i] == level) * (k - below) / tied
    for j in range(d):
        total = 0.0
        for i in range(n):
            total += shares[i] * columns[j, i]
        out[j] += total / k
