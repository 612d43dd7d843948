"""From a screen's rough candidates to the windows that are worth a test."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.background.model import Background
from ellipsa.algorithms.disjuncts.background.pool import Expectation, Pool
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate
from ellipsa.algorithms.disjuncts.points import MIN_POINTS, POOL, DistinctRows

from .subspaces import searched_columns
from .windows import ScanWindow, best_ball, best_box, best_stretched_ball

_ROUNDS = 3
_WORTH_GROWING = -9.0
WORTH_TESTING = -5.0
"""By how much a window's score may fall short of paying for the search."""
_MAX_TESTED = 60
_TRIALS_EACH = 3
_MIN_FRESH = 0.3
_RANKING_POINTS = 1000

type Shape = Callable[[Floats, Ints, Floats, Floats], ScanWindow]


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate on its way to its best window. Points are named by their place in the pool."""

    pool: Pool
    columns: tuple[int, ...]
    shape: Shape
    search_cost: float
    members: Ints
    window: ScanWindow

    @property
    def cost(self) -> float:
        """The log count of windows like this one in the whole search."""
        return self.search_cost + self.window.cost

    @property
    def points(self) -> Ints:
        """The members' places in the table's points."""
        return self.pool.points[self.members]

    @property
    def net_score(self) -> float:
        return self.window.score - self.cost

    def moved(self, expected: Expectation) -> Trial:
        """To the best window round the members."""
        place = self.pool.X[:, self.columns] if self.columns else self.pool.X
        window = self.shape(place, self.members, expected.log_ratios(), expected.log_priors)
        return replace(self, members=np.sort(expected.members(window.inside)), window=window)


def grow(
    background: Background, candidates: list[Candidate], progress: Progress, n_jobs: int | None
) -> list[Trial]:
    """The most promising trials, best first, with only a few on the same points."""
    points = background.points
    whole = [candidate for candidate in candidates if not candidate.columns]
    pools = dict(zip(whole, points.pools([c.members for c in whole], part(progress, 0, 0.2)), strict=True))
    balls: list[Shape] = [best_ball, *(partial(best_stretched_ball, s) for s in points.stretches[1:])]

    def trials_of(candidate: Candidate, step: Progress) -> list[Trial]:
        tick = part(step, 0, 0)
        trials = [] if candidate.columns else _grown(background, candidate, pools[candidate], balls, tick)
        for columns in _subspaces(points, candidate):
            narrowed = Candidate(candidate.members, columns)
            near = _pool_in_columns(points, narrowed)
            trials += _grown(background, narrowed, near, [best_ball, best_box], tick)
        return trials

    trials = chain.from_iterable(in_parallel(trials_of, candidates, part(progress, 0.2, 1), n_jobs))
    chosen, uses = [], np.zeros(len(points.y), dtype=int)
    for trial in sorted(trials, key=lambda trial: -trial.net_score):
        if trial.net_score > WORTH_TESTING and (uses[trial.points] < _TRIALS_EACH).mean() > _MIN_FRESH:
            chosen.append(trial)
            uses[trial.points] += 1
    return chosen[:_MAX_TESTED]


def _search_cost(points: DistinctRows, n_columns: int) -> float:
    """The log count of starting points, classes and sets of so many columns. 0 stands for all columns."""
    n_others = np.count_nonzero(points.class_sizes) - 1
    starts = len(points.y) * n_others * math.comb(len(searched_columns(points)), n_columns)
    return math.log(starts / CONSTANTS.column_priors[n_columns])


def _subspaces(points: DistinctRows, candidate: Candidate) -> list[tuple[int, ...]]:
    """The screen's columns, their pairs, and the two columns in which the candidate is tightest."""
    if points.X.shape[1] == 1:
        return []
    spare = len(candidate.members) // 6
    low, high = np.sort(points.X[candidate.members], axis=0)[[spare, -1 - spare]]
    sample = points.X[:_RANKING_POINTS]
    tightest = np.argsort(((low <= sample) & (sample <= high)).sum(axis=0), kind="stable")[:2]
    options = {candidate.columns, *combinations(candidate.columns, 2), tuple(sorted(tightest.tolist()))}
    return sorted(options - {()})


def _pool_in_columns(points: DistinctRows, candidate: Candidate) -> Ints:
    """The points nearest to a candidate in its columns, in a region of about its own shape."""
    members = points.X[candidate.members][:, candidate.columns]
    spreads = members.std(axis=0)
    spreads += 0.2 * spreads.mean() + 1e-3
    squared = np.zeros(len(points.y), dtype=np.float32)
    for column, center, spread in zip(candidate.columns, np.median(members, axis=0), spreads, strict=True):
        squared += ((points.X[:, column] - center) / spread) ** 2
    return np.argpartition(squared, min(POOL, len(squared)) - 1)[:POOL]


def _grown(
    background: Background, candidate: Candidate, near: Ints, shapes: list[Shape], progress: Progress
) -> list[Trial]:
    """For each shape: leave the members out, find the best window, take its members, and so on."""
    points = background.points
    seeds = np.flatnonzero((near[:, None] == candidate.members).any(axis=1))
    if len(seeds) == 0:
        return []
    pool = Pool(background, near, int(points.y[candidate.members[0]]))
    learnt = not candidate.columns and np.median(background.own_chance[near[seeds]]) > 0.5

    def leave_out(members: Ints) -> Expectation:
        progress(0.0)
        return pool.refit(members, members, progress) if learnt else pool.guess(members)

    first, cost, trials = leave_out(seeds), _search_cost(points, len(candidate.columns)), []
    for shape in shapes:
        trial = Trial(pool, candidate.columns, shape, cost, seeds, ScanWindow(seeds, 0, 0))
        for done in range(_ROUNDS):
            before, trial = trial.members, trial.moved(leave_out(trial.members) if done else first)
            hopeless = len(trial.members) < MIN_POINTS - 1 or trial.net_score < _WORTH_GROWING
            if hopeless or np.array_equal(before, trial.members):
                break
        if not hopeless:
            trials.append(trial)
    return trials
