"""The test of an embedded group: could labels redrawn from the background have given one as strong?

As a window grows, the likelihood ratio of "a fraction of these rows was relabelled" against the background
is a martingale under redrawn labels, so it ever reaches t with a chance of at most 1 / t. Multiplying by the
number of windows in the search gives the chance that a redrawn table holds as strong a group, without
drawing one. Windows may be weighted in that count in any way that does not look at the labels.
"""

import math

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.disjuncts.background.pool import Expectation
from ellipsa.algorithms.disjuncts.candidates.windows import ScanWindow
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.points import DistinctRows

_OFFSETS = np.linspace(-6, 6, 25)
_COMPARED_POINTS = 1200
_TAIL_POINTS = 30
_TIED = 2e-3
_DENSITY_POINTS = 4000


def window_evidence(expected: Expectation, window: ScanWindow) -> float:
    """The window's log likelihood ratio, averaged over how far the model may be off round there."""
    shifts = _OFFSETS[:, None] * math.hypot(min(expected.error, CONSTANTS.max_error), CONSTANTS.local_bias)
    chances = expected.chances(shifts, window.inside)
    null = np.log(np.where(expected.alike[window.inside], chances, 1 - chances)).sum(axis=1) - _OFFSETS**2 / 2
    null -= np.logaddexp.reduce(null)
    ratios = expected.log_ratios(shifts, window.inside).sum(axis=2) + expected.log_priors
    return float(np.logaddexp.reduce(ratios + null[:, None], axis=None))


def density_weight(
    points: DistinctRows, columns: tuple[int, ...], members: Ints, near: Ints, progress: Progress
) -> float:
    """The log of a window's weight in the search: more if its points are crowded together as few others are.

    The weights average about 1 over the table. `near` are the points round the members.
    """
    size, some = len(members), points.ordered(columns)
    sample = points.sample[:_DENSITY_POINTS, some]
    if sample.size == 0 or len(near) < 3 * size:
        return 0.0
    compared = np.setdiff1d(np.arange(min(len(sample), _COMPARED_POINTS)), members)
    own = nearest(points.X[members][:, some], points.X[near][:, some], 3 * size)[1]
    usual = nearest(sample[compared], sample, own.shape[1], progress)[1]
    inner, outer = np.r_[own, usual][:, [size - 2, -1]].T
    # A heap of equal values is no clump.
    crowding = np.where(inner > _TIED, outer / np.maximum(inner, _TIED), 0)
    tightest, others = np.sort(crowding[:size])[-2], np.sort(crowding[size:])
    weights = np.arange(1, len(compared) + 2) ** -1.5
    weight = weights[np.count_nonzero(others >= tightest)] / weights.mean()
    # The compared points cannot show how rare a clump is in a large table, so their tail is extended.
    rarity = np.clip((tightest - others[-1]) / (others[-_TAIL_POINTS:].std() + _TIED), 0, 30)
    weight *= min(math.exp(rarity), len(points.y) / len(points.sample))
    return math.log(1 - CONSTANTS.density_prior + CONSTANTS.density_prior * weight)
