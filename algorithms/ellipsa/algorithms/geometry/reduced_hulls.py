"""The shortest vector between two reduced convex hulls.

Minimise |A'u - B'v| over weights u and v that each sum to 1, with 0 <= u <= 1 / k_a and
0 <= v <= 1 / k_b. A reduced hull's extreme point in a direction is the mean of its k most extreme
rows, which is all that Wolfe's minimum-norm-point method needs to know of it.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.kernels import kernel

_TOUCHING = 1e-12  # a squared length, as a share of the rows' mean, at which the hulls overlap
_DEPENDENT = 1e-14
_MAX_STEPS = 1000
_SCRAMBLE = 2_654_435_761  # a prime, to visit sorted rows out of order


def hull_gaps(A: Floats, B: Floats, ks: Iterable[tuple[int, int]], tol: float = 1e-6) -> Iterator[Floats]:
    """For each (k_a, k_b), the vector (d,) from the reduced hull of B (m, d) to that of A (n, d).

    The ks must not rise. Lowering them enlarges the hulls, and the vectors end when those overlap.
    Each length is right to the share `tol`.
    """
    d, sizes = A.shape[1], np.array(list(ks), dtype=np.int64).reshape(-1, 2)
    first, second = np.subtract(A.T, A[0, :, None], order="C"), np.subtract(A[0, :, None], B.T, order="C")
    most, gaps = min(d + 2, _MAX_STEPS), np.zeros((len(sizes) + 1, d))
    corners, cholesky, weights = np.zeros((most, d)), np.empty((most, most)), np.empty((3, most))
    work = np.empty((2, max(len(A), len(B))))
    return iter(gaps[: _find_gaps(first, second, sizes, tol, gaps, corners, cholesky, weights, work)])


@kernel
def _find_gaps(
    first: Floats,
    second: Floats,
    ks: Ints,
    tol: float,
    gaps: Floats,
    corners: Floats,
    cholesky: Floats,
    weights: Floats,
    work: Floats,
) -> int:
    """Fill `gaps` with the least-norm points of the sum of two hulls of columns. Returns their number."""
    point, d, scale = gaps[-1], len(first), 0.0
    for j in range(d):
        for columns in (first, second):
            total = 0.0
            for i in range(columns.shape[1]):
                total += columns[j, i]
                scale += columns[j, i] ** 2
            point[j] += total / columns.shape[1]
        corners[0, j] = point[j]
    scale /= first.shape[1] + second.shape[1]
    # Corners of smaller hulls lie within larger ones, so each solution starts from the one before.
    count, known, weights[0, 0] = 1, 0, 1.0
    for found in range(len(ks)):
        for _ in range(_MAX_STEPS):
            length, corner = 0.0, corners[count]
            for j in range(d):
                length += point[j] ** 2
                corner[j] = 0.0
            if length <= _TOUCHING * scale or count > d:
                return found
            reached = _add_lowest_mean(first, ks[found, 0], point, corner, work)
            reached += _add_lowest_mean(second, ks[found, 1], point, corner, work)
            if length - reached <= tol * length or count == len(corners) - 1:
                break
            kept = _descend(corners, count + 1, known, scale, cholesky, weights, point)
            if kept == 0:
                break
            count = known = kept
        for j in range(d):
            gaps[found, j] = point[j]
    return len(ks)


@kernel
def _descend(
    corners: Floats, count: int, known: int, scale: float, cholesky: Floats, vectors: Floats, point: Floats
) -> int:
    """Move `point` to the least norm among the corners, of which the last is new, and drop those unused.

    The least-norm point of their affine hull has weights in proportion to the solution of
    (scale + C C') w = 1. The first `known` rows of that matrix's Cholesky factor are up to date.
    Returns the number of corners left, or 0 if the new one adds nothing.
    """
    weights, target, forward = vectors[0], vectors[1], vectors[2]
    weights[count - 1] = 0.0
    while True:
        for a in range(known, count):
            forward[a] = 1.0
            for b in range(a + 1):
                total = scale
                for j in range(len(point)):
                    total += corners[a, j] * corners[b, j]
                for c in range(b):
                    total -= cholesky[a, c] * cholesky[b, c]
                if b < a:
                    cholesky[a, b] = total / cholesky[b, b]
                    forward[a] -= cholesky[a, b] * forward[b]
                elif total > _DEPENDENT * scale:
                    cholesky[a, a] = np.sqrt(total)
                    forward[a] /= cholesky[a, a]
                else:
                    return 0
        norm = 0.0
        for a in range(count):
            norm += forward[a] * forward[a]
        # Walk towards that point, as far as the first corner whose weight reaches 0.
        step, known = 1.0, count
        for a in range(count - 1, -1, -1):
            total = forward[a] / norm
            for b in range(a + 1, count):
                total -= cholesky[b, a] * target[b]
            target[a] = total / cholesky[a, a]
            if weights[a] < step * (weights[a] - target[a]):
                step, known = weights[a] / (weights[a] - target[a]), a
        for a in range(count):
            weights[a] += step * (target[a] - weights[a])
        if known == count:
            break
        count -= 1
        weights[known] = weights[count]
        for j in range(len(point)):
            corners[known, j] = corners[count, j]
    for j in range(len(point)):
        total = 0.0
        for a in range(count):
            total += weights[a] * corners[a, j]
        point[j] = total
    return count


@kernel
def _add_lowest_mean(columns: Floats, k: int, direction: Floats, out: Floats, work: Floats) -> float:
    """Add to `out` the mean of the k columns that lie lowest along `direction`, and return its height."""
    d, n = columns.shape
    heights, shares = work[0], work[1]
    for j in range(d):
        factor = direction[j]
        for i in range(n):
            heights[i] = factor * columns[j, i] + (heights[i] if j else 0.0)
    # Quickselect without moving anything: counting vectorises, where swapping mispredicts.
    low, high, below, tied, level = -np.inf, np.inf, 0, 0, 0.0
    for turn in range(n):
        probe = turn * _SCRAMBLE % n
        if low < heights[probe] < high:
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
    share_of_tied, height = (k - below) / tied, 0.0
    for i in range(n):
        shares[i] = 1.0 if heights[i] < level else share_of_tied if heights[i] == level else 0.0
    for j in range(d):
        total = 0.0
        for i in range(n):
            total += shares[i] * columns[j, i]
        out[j] += total / k
        height += direction[j] * total / k
    return height
