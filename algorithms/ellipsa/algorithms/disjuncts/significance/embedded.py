"""Embedded groups: windows that stand out from the background, and lie among other classes."""

import math

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.background.model import Background
from ellipsa.algorithms.disjuncts.background.pool import Expectation
from ellipsa.algorithms.disjuncts.candidates.growth import WORTH_TESTING, Trial, grow
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate, Group
from ellipsa.algorithms.disjuncts.points import MAX_SIZE, MIN_POINTS, DistinctRows

from .evidence import density_weight, window_evidence

_REFITS = 3
_HOPELESS, _CERTAIN = -3, 20
"""Evidence beyond which the costly weight of a window cannot change the verdict."""


def embedded_groups(
    background: Background, candidates: list[Candidate], progress: Progress, n_jobs: int | None = 1
) -> list[Group]:
    """Test each candidate. Those that are not small, or not apart from their class, are left out."""
    trials = grow(background, candidates, part(progress, 0, 0.6), n_jobs)
    settled = in_parallel(_settled, trials, part(progress, 0.6, 0.9), n_jobs)
    settled = [(trial, expected) for trial, expected in settled if trial.net_score > WORTH_TESTING]
    broad = [trial for trial, _ in settled if _is_broad(background.points, trial)]
    small = [
        (trial, expected)
        for trial, expected in settled
        if background.points.is_small(trial.points) and not any(_is_part(trial, whole) for whole in broad)
    ]
    groups = in_parallel(
        lambda pair, step: _test(background, *pair, step), small, part(progress, 0.9, 1), n_jobs
    )
    return [group for group in groups if group]


def _settled(trial: Trial, progress: Progress) -> tuple[Trial, Expectation]:
    """The best window by a background that is fitted again without it."""
    for _ in range(_REFITS):
        left_out = trial.window.inside
        expected = trial.pool.refit(left_out, trial.members, progress)
        trial = trial.moved(expected)
        plausible = trial.net_score > WORTH_TESTING and MIN_POINTS - 1 <= len(trial.members) <= MAX_SIZE
        if not plausible or set(left_out) == set(trial.window.inside):
            break
    return trial, expected


def _is_broad(points: DistinctRows, trial: Trial) -> bool:
    """Too large for a group, but not the class itself, which always surprises a fit that leaves it out."""
    return bool(points.size_limit < len(trial.members) <= points.class_sizes[trial.pool.label] / 2)


def _is_part(trial: Trial, whole: Trial) -> bool:
    """A piece of a larger region that the model misses, such as a sharp corner of a class, is not a group."""
    return whole.net_score > trial.net_score and bool(np.isin(trial.points, whole.points).mean() >= 0.5)


def _test(background: Background, trial: Trial, expected: Expectation, progress: Progress) -> Group | None:
    points, pool, members = background.points, trial.pool, trial.points
    own_neighbours = _own_neighbours(points, members, trial)
    if own_neighbours > CONSTANTS.max_own_neighbours:
        return None

    misfit_signs = np.array([own_neighbours, len(members)])
    penalties = np.maximum(misfit_signs - CONSTANTS.penalty_thresholds, 0) * CONSTANTS.penalty_slopes
    evidence = window_evidence(expected, trial.window) - float(penalties.sum())
    # A group can be reached from most of its points, so the search has counted it that many times.
    evidence += CONSTANTS.overlap_credit * math.log(len(members) - MIN_POINTS + 1) - trial.cost
    evidence += math.log(CONSTANTS.embedded_alpha)
    # The more classes, the more modes they have that the background cannot follow.
    evidence -= CONSTANTS.class_penalty * math.log(np.count_nonzero(points.class_sizes) / 2)
    if _HOPELESS < evidence < _CERTAIN:
        evidence += density_weight(points, trial.columns, members, pool.points, progress)
    return Group("embedded", members, trial.columns, evidence)


def _own_neighbours(points: DistinctRows, members: Ints, trial: Trial) -> float:
    """The fraction of the members' class among the other points that are nearest to them in all columns."""
    X = points.X[:, points.telling_columns]
    # The sample is a view, where picking its rows would copy it for every trial.
    sampled = nearest(X[members], X[: len(points.sample)], len(members) + CONSTANTS.neighbours)[0]
    others = np.setdiff1d(np.r_[sampled.ravel(), trial.pool.points], members)
    neighbours = np.unique(others[nearest(X[members], X[others], CONSTANTS.neighbours)[0]])
    return float((points.y[neighbours] == trial.pool.label).mean())
