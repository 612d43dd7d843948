"""Embedded groups: windows that stand out from the background, and lie among other classes."""

import math

import numpy as np

from ..arrays import Ints
from ..progress import Progress, part
from .background import Background
from .group import Candidate, Group
from .growth import WORTH_TESTING, Trial, grow
from .neighbours import nearest
from .points import MAX_SIZE, MIN_POINTS, Points
from .redrawing import clump_weight, window_evidence

_REFITS = 3
_MIN_SURROUNDING = 10
_MIN_PURITY = 0.45
_MAX_SHARE_OF_CLASS = 0.4
_NEIGHBOURS = 4
_MAX_OWN_NEIGHBOURS = 0.4
_FREE_OVERLAP = 0.1
_TOLLS = np.array([20, 10])
"""Where its class is at home a group is more likely a flaw of the model, and its evidence pays a toll:
so much for the class's share of the neighbours, and so much for its chance, beyond the free overlap."""


def embedded_groups(background: Background, candidates: list[Candidate], progress: Progress) -> list[Group]:
    """Test each candidate. Those that are not small, or not apart from their class, are left out."""
    trials = grow(background, candidates, part(progress, 0, 0.6))
    groups = []
    for done, trial in enumerate(trials):
        share = 0.6 + 0.4 * done / len(trials)
        groups.append(_test(background, trial, part(progress, share, share)))
    return [group for group in groups if group]


def _test(background: Background, trial: Trial, progress: Progress) -> Group | None:
    points, pool = background.points, trial.pool
    for _ in range(_REFITS):
        forgotten = trial.window.inside
        expected = pool.refit(forgotten, trial.members, progress)
        trial = trial.moved(expected)
        members, inside = pool.points[trial.members], trial.window.inside
        if trial.promise < WORTH_TESTING or not MIN_POINTS - 1 <= len(members) <= MAX_SIZE:
            return None
        if set(forgotten) == set(inside):
            break
    if len(pool.points) - len(inside) < _MIN_SURROUNDING or not _is_small(background, members):
        return None
    own_neighbours = _own_neighbours(points, members, trial)
    purity = len(members) / (len(members) + expected.hosts[inside].sum())
    if purity < _MIN_PURITY or own_neighbours > _MAX_OWN_NEIGHBOURS:
        return None

    # A group can be reached from any of its points, so the search has counted it that many times.
    evidence = window_evidence(expected, trial.window) - trial.cost + math.log(len(members))
    overlaps = np.array([own_neighbours, np.median(expected.chances(some=trial.members))])
    evidence -= float(_TOLLS @ np.maximum(overlaps - _FREE_OVERLAP, 0))
    if evidence > WORTH_TESTING:
        evidence += clump_weight(points, trial.columns, members, pool.points, progress)
    return Group("embedded", members, trial.columns, evidence)


def _is_small(background: Background, members: Ints) -> bool:
    """Small, too, against what is left of a rare class without its stray labels."""
    points = background.points
    if not points.is_small(members):
        return False
    label = points.y[members[0]]
    size, strays = points.class_sizes[label], background.noise.floors[label] * len(points.y)
    return len(members) <= _MAX_SHARE_OF_CLASS * max(size - strays, size / 3)


def _own_neighbours(points: Points, members: Ints, trial: Trial) -> float:
    """The share of the members' class among the other points that are nearest to them in all columns."""
    others = np.setdiff1d(np.arange(len(points.sample)) if trial.columns else trial.pool.points, members)
    neighbours = np.unique(others[nearest(points.X[members], points.X[others], _NEIGHBOURS)[0]])
    return float((points.y[neighbours] == trial.pool.label).mean())
