"""Lone rows whose label is probably wrong."""

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.disjuncts.background.model import Background

_MAX_CHANCE = 0.2
_MAX_SUSPECTS = 2000
_NEIGHBOURS = 5
_MIN_AGREEING = 4


def mislabelled_points(background: Background, progress: Progress) -> Ints:
    """Points whose label is more likely noise than not, and whose neighbours agree on another class."""
    points, chances = background.points, background.own_chance
    suspects = np.flatnonzero(chances < np.minimum(2 * background.noise.floors, _MAX_CHANCE)[points.y])
    excess = chances[suspects] / background.noise.floors[points.y[suspects]]
    suspects = suspects[np.argsort(excess, kind="stable")[:_MAX_SUSPECTS]]
    found = nearest(points.X[suspects], points.sample, _NEIGHBOURS + 1, progress)[0]
    # A suspect that is in the sample finds itself first.
    around = points.y[np.where((suspects < len(points.sample))[:, None], found[:, 1:], found[:, :-1])]
    agreeing = (around[:, :, None] == around[:, None, :]).sum(axis=2).max(axis=1)
    return suspects[(agreeing >= _MIN_AGREEING) & (around != points.y[suspects, None]).all(axis=1)]
