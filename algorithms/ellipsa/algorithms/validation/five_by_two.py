"""Five times two-fold cross-validation, and Alpaydin's combined F-test on its results."""

import numpy as np
from scipy.special import fdtrc

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints

REPEATS = 5


def five_by_two(y: Ints, seed: int = 0) -> list[Bools]:
    """Ten masks (n,) of held-out rows. Masks 2i and 2i + 1 are the two halves of repeat i.

    Each class is split as evenly as it can be, so a class of one row is in one half only.
    """
    random = np.random.default_rng(seed)
    masks = []
    for _ in range(REPEATS):
        held = np.zeros(len(y), dtype=bool)
        held[np.lexsort((random.random(len(y)), y))[::2]] = True
        masks += [held, ~held]
    return masks


def combined_f_test(first: Floats, second: Floats, n_rows: int) -> float:
    """The p-value that two methods are equally accurate, from their accuracies (10,) on `five_by_two`."""
    differences = np.reshape(np.subtract(first, second), (REPEATS, 2))
    if not differences.any():
        return 1.0
    # Folds that tie do not make a difference certain. If the methods are equal, each row on which only one
    # is right is a coin toss, and a fold of m rows that differs by d has at least m|d| of them.
    least_variance = np.abs(differences).mean(axis=1).sum() / (n_rows / 2)
    variance = max(differences.var(axis=1, ddof=1).sum(), least_variance)
    return float(fdtrc(2 * REPEATS, REPEATS, np.sum(differences**2) / (2 * variance)))
