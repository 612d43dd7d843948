"""From a screen's rough candidates to the windows that are worth a test."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.background.model import Background
from ellipsa.algorithms.disjuncts.background.pool import Expectation, Pool
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate
from ellipsa.algorithms.disjuncts.points import MIN_POINTS, POOL, DistinctRows

from .subspaces import searched_columns
from .windows import ScanWindow, best_ball, best_box, best_stretched_ball

_MAX_COLUMNS = 3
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
    place: Floats
    """The pool's values in those columns. All of it has one level of any category among them."""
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
        window = self.shape(self.place, self.members, expected.log_ratios(), expected.log_priors)
        return replace(self, members=np.sort(expected.members(window.inside)), window=window)


def grow(
    background: Background, candidates: list[Candidate], progress: Progress, n_jobs: int | None
) -> list[Trial]:
    """The most promising trials, best first, with only a few on the same points."""
    points = background.points
    pools: dict[Candidate, Ints] = {}
    for view in {(), points.measured_columns}:
        whole = [candidate for candidate in candidates if candidate.columns == view]
        pools |= zip(whole, points.pools([c.members for c in whole], view, part(progress, 0, 0)), strict=True)

    def trials_of(candidate: Candidate, step: Progress) -> list[Trial]:
        trials = []
        for columns in _column_sets(points, candidate):
            narrowed = Candidate(candidate.members, columns)
            known = columns == candidate.columns and candidate in pools
            near = pools[candidate] if known else pool_in_columns(points, narrowed)
            trials += _grown(background, narrowed, near, part(step, 0, 0))
        return trials

    trials = chain.from_iterable(in_parallel(trials_of, candidates, part(progress, 0.2, 1), n_jobs))
    chosen, uses = [], np.zeros(len(points.y), dtype=int)
    for trial in sorted(trials, key=lambda trial: -trial.net_score):
        if trial.net_score > WORTH_TESTING and (uses[trial.points] < _TRIALS_EACH).mean() > _MIN_FRESH:
            chosen.append(trial)
            uses[trial.points] += 1
    return chosen[:_MAX_TESTED]


def _is_whole(points: DistinctRows, columns: tuple[int, ...]) -> bool:
    """Whether a window has all columns, or at least all measurements."""
    return not columns or (
        points.measured is not None and set(range(len(points.measured.steps))) <= set(columns)
    )


def _search_cost(points: DistinctRows, columns: tuple[int, ...]) -> float:
    """The log count of starting points, classes and sets of columns, over the prior of such sets.

    In a mixed table, whole windows have all columns, all measurements, or those and one category.
    """
    counts = []
    if 0 < len(columns) <= _MAX_COLUMNS:
        sets = math.comb(len(searched_columns(points)), len(columns))
        counts.append(sets / CONSTANTS.column_priors[len(columns)])
    measured = points.measured_columns
    if not columns or (measured and measured in (columns, columns[:-1])):
        sets = 3 * (len(points.codes) if len(columns) > len(measured) else 1) if measured else 1
        counts.append(sets / CONSTANTS.column_priors[0])
    return math.log(len(points.y) * (np.count_nonzero(points.class_sizes) - 1) * min(counts))


def _column_sets(points: DistinctRows, candidate: Candidate) -> list[tuple[int, ...]]:
    """The screen's columns and their pairs, the two tightest, and a category that the members share."""
    options, n_ordered = {candidate.columns}, len(points.steps)
    if len(candidate.columns) == _MAX_COLUMNS:
        options |= set(combinations(candidate.columns, 2))
    spare = len(candidate.members) // 6
    low, high = np.sort(points.X[candidate.members, :n_ordered], axis=0)[[spare, -1 - spare]]
    sample = points.X[:_RANKING_POINTS, :n_ordered]
    spans = list(((low <= sample) & (sample <= high)).mean(axis=0))
    for codes, sizes in zip(points.codes, points.level_sizes, strict=True):
        counts = np.bincount(codes[candidate.members])
        common = counts.max() >= len(candidate.members) - 2 * spare
        spans.append(sizes[counts.argmax()] / len(codes) if common else 1)
    ranked = np.argsort(spans, kind="stable").tolist()
    if len(spans) > 1:
        options.add(tuple(sorted(ranked[:2])))
    category = next((column for column in ranked if column >= n_ordered and spans[column] < 1), None)
    if category is not None and points.measured_columns:
        options.add((*points.measured_columns, category))
    return sorted(options)


def pool_in_columns(points: DistinctRows, candidate: Candidate) -> Ints:
    """The points of a candidate's levels that are nearest to it, in few columns by its own shape."""
    stratum, ordered = points.stratum(candidate.members, candidate.columns), points.ordered(candidate.columns)
    rows, members = np.arange(len(points.y))[stratum], points.X[candidate.members][:, ordered]
    if members.shape[1] == 0:
        return rows if len(rows) <= POOL else rows[:0]
    if members.shape[1] > _MAX_COLUMNS:
        return rows[nearest(members.mean(axis=0, keepdims=True), points.X[stratum, ordered], POOL)[0][0]]
    spreads = members.std(axis=0)
    spreads += 0.2 * spreads.mean() + 1e-3
    squared = np.zeros(len(rows), dtype=np.float32)
    columns = np.arange(points.X.shape[1])[ordered]
    for column, center, spread in zip(columns, np.median(members, axis=0), spreads, strict=True):
        squared += ((points.X[stratum, column] - center) / spread) ** 2
    return rows[np.argpartition(squared, min(POOL, len(squared)) - 1)[:POOL]]


def _shapes(points: DistinctRows, columns: tuple[int, ...], n_ordered: int) -> list[Shape]:
    shapes: list[Shape] = [best_ball]
    if 0 < len(columns) <= _MAX_COLUMNS and n_ordered:
        shapes.append(best_box)
    measured = points.measured
    if measured and columns[:n_ordered] == points.measured_columns:
        shapes += [partial(best_stretched_ball, stretch) for stretch in measured.stretches[1:]]
    return shapes


def _grown(background: Background, candidate: Candidate, near: Ints, progress: Progress) -> list[Trial]:
    """For each shape: leave the members out, find the best window, take its members, and so on."""
    points, columns = background.points, candidate.columns
    seeds = np.flatnonzero((near[:, None] == candidate.members).any(axis=1))
    if len(seeds) == 0:
        return []
    pool = Pool(background, near, int(points.y[candidate.members[0]]))
    place = points.X[near][:, points.ordered(columns)]
    learnt = _is_whole(points, columns) and np.median(background.own_chance[near[seeds]]) > 0.5

    def leave_out(members: Ints) -> Expectation:
        progress(0.0)
        return pool.refit(members, members, progress) if learnt else pool.guess(members)

    first, cost, trials = leave_out(seeds), _search_cost(points, columns), []
    for shape in _shapes(points, columns, place.shape[1]):
        trial = Trial(pool, columns, place, shape, cost, seeds, ScanWindow(seeds, 0, 0))
        for done in range(_ROUNDS):
            before, trial = trial.members, trial.moved(leave_out(trial.members) if done else first)
            hopeless = len(trial.members) < MIN_POINTS - 1 or trial.net_score < _WORTH_GROWING
            if hopeless or np.array_equal(before, trial.members):
                break
        if not hopeless:
            trials.append(trial)
    return trials
