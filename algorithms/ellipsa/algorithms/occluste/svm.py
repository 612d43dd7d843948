"""The weighted one-class SVM, solved in its dual.

    minimise    a' K a / 2
    subject to  sum(a) = 1  and  0 <= a[i] <= weights[i] / (nu * sum(weights))

A row x is inside the boundary when sum_i a[i] k(x, x[i]) exceeds the offset. This is the problem that
scikit-learn's `OneClassSVM` solves with `sample_weight`. It is solved here so that the members of an
ensemble share one kernel matrix, and so that the app need not import scikit-learn to draw a map.
"""

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.kernels import kernel

TOLERANCE = 1e-3
"""The largest violation of optimality that is left, as a share of the starting point's objective."""
STEPS_PER_ROW = 20
FLAT = 1e-12


def one_class_svm(gram: Floats, weights: Floats, nu: float) -> tuple[Floats, float]:
    """The coefficients (n,) and the offset, from a kernel matrix (n, n) with a unit diagonal.

    `nu` is the largest share of the total weight that may lie outside the boundary.
    """
    gram = np.ascontiguousarray(gram, dtype=np.float32)
    start = np.asarray(weights, dtype=np.float64) / np.sum(weights, dtype=np.float64)
    coefficients = start.copy()
    gradient = (gram @ start.astype(np.float32)).astype(np.float64)
    tolerance = TOLERANCE * float(start @ gradient)
    offset = _exchange(gram, start / nu, coefficients, gradient, tolerance, STEPS_PER_ROW * len(gram))
    return coefficients, offset


@kernel
def _exchange(
    gram: Floats, bounds: Floats, coefficients: Floats, gradient: Floats, tolerance: float, steps: int
) -> float:
    """Move weight between the pair of rows that most violates optimality, in place. Gives the offset."""
    low = high = 0.0
    for _ in range(steps):
        gainer = loser = 0
        low, high = np.inf, -np.inf
        for i in range(len(gradient)):
            if gradient[i] < low and coefficients[i] < bounds[i]:
                gainer, low = i, gradient[i]
            if gradient[i] > high and coefficients[i] > 0.0:
                loser, high = i, gradient[i]
        if high - low <= tolerance:
            break
        step = (high - low) / (2.0 - 2.0 * gram[gainer, loser] + FLAT)
        room = bounds[gainer] - coefficients[gainer]
        if step > room:
            step = room
        if step > coefficients[loser]:
            step = coefficients[loser]
        coefficients[gainer] += step
        coefficients[loser] -= step
        for i in range(len(gradient)):
            gradient[i] += step * (gram[gainer, i] - gram[loser, i])
    return high
