"""The search for small disjuncts: screen, test, merge."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import one_blas_thread

from .background import Background, fit_background
from .embedded import embedded_groups
from .group import Group, Kind
from .isolated import isolated_groups, outlying_groups
from .neighbourhoods import whole_candidates
from .points import MIN_SIZE, Points, distinct_points
from .strays import stray_points
from .subspaces import subspace_candidates

_CANDIDATES = 24
_SURROUNDINGS = 40


@dataclass(frozen=True, eq=False)
class Disjunct:
    """A compact group of rows of one class that lies away from the rest of it."""

    label: Any
    kind: Kind
    """"embedded" among other classes, or "isolated" from all of them."""
    rows: Ints
    p_value: float
    """The chance that a table without groups shows one as strong anywhere."""
    columns: tuple[int, ...] = ()
    """The columns in which it is compact. Empty means all."""


@dataclass(frozen=True, eq=False)
class Search:
    """Everything that was tested in one table. Labels are class ids."""

    points: Points
    background: Background | None
    """None if the table is too small or too uniform to search."""
    groups: list[Group]
    lone: Ints
    """Points whose label neither the model nor their neighbours support, the least likely first."""

    def disjuncts(self, alpha: float) -> list[Disjunct]:
        """The groups that are significant at `alpha`, strongest first, with no row in two."""
        significant = [group for group in self.groups if _p_value(group) <= alpha]
        return [self.as_disjunct(group) for group in _merge(significant)]

    def as_disjunct(self, group: Group) -> Disjunct:
        label, rows = int(self.points.y[group.members[0]]), self.points.rows(group.members)
        columns = tuple(int(self.points.columns[column]) for column in group.columns)
        return Disjunct(label, group.kind, rows, _p_value(group), columns)

    def surroundings(self, disjunct: Disjunct) -> Ints:
        """The rows nearest to a disjunct, in the columns in which it is compact."""
        points = self.points
        X = points.X[:, np.isin(points.columns, disjunct.columns)] if disjunct.columns else points.X
        members = np.unique(points.of_row[disjunct.rows])
        pool = nearest(X[members].mean(axis=0, keepdims=True), X, len(members) + _SURROUNDINGS)[0][0]
        return points.rows(np.setdiff1d(pool, members))

    def label_errors(self, found: list[Disjunct]) -> Ints:
        """The rows of the lone points that are in no group, the least likely first."""
        place = np.full(len(self.points.y), -1)
        place[self.lone] = np.arange(len(self.lone))
        for disjunct in found:
            place[self.points.of_row[disjunct.rows]] = -1
        rows = self.points.rows(np.flatnonzero(place >= 0))
        return rows[np.argsort(place[self.points.of_row[rows]], kind="stable")]


@one_blas_thread()
def find_disjuncts(
    X: ArrayLike, y: ArrayLike, alpha: float = 0.05, progress: Progress = silent, n_jobs: int | None = None
) -> list[Disjunct]:
    """The small disjuncts of `X` (n, d) with labels `y` (n,), strongest first.

    `alpha` is the accepted chance of a false finding. Nothing is drawn at random, and the result does not
    depend on `n_jobs`, the number of threads.
    """
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_X_y

    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, got {alpha}.")
    table, targets = check_X_y(X, y, dtype=np.float64)
    check_classification_targets(targets)
    labels, ids = np.unique(targets, return_inverse=True)
    found = search_table(table, ids, progress, n_jobs).disjuncts(alpha)
    return [replace(disjunct, label=labels.tolist()[disjunct.label]) for disjunct in found]


def search_table(X: Floats, y: Ints, progress: Progress = silent, n_jobs: int | None = 1) -> Search:
    """Screen and test `X` (n, d) float64 with class ids `y` (n,)."""
    points = distinct_points(X, y, part(progress, 0, 0.05))
    if len(points.y) < 3 * MIN_SIZE or points.X.shape[1] == 0:
        return Search(points, None, [], np.empty(0, dtype=int))
    n_jobs = points.threads(n_jobs)
    background = fit_background(points, part(progress, 0.05, 0.2), n_jobs)
    chances = background.own_chance
    apart, candidates = whole_candidates(points, chances, _CANDIDATES, part(progress, 0.2, 0.45), n_jobs)
    groups = isolated_groups(points, apart, part(progress, 0.45, 0.48))
    groups += outlying_groups(points, part(progress, 0.48, 0.5))
    if points.X.shape[1] > 1:
        candidates += subspace_candidates(points, chances, _CANDIDATES, part(progress, 0.5, 0.7), n_jobs)
    groups += embedded_groups(background, candidates, part(progress, 0.7, 0.97), n_jobs)
    return Search(points, background, groups, stray_points(background, part(progress, 0.97, 1)))


def _p_value(group: Group) -> float:
    return math.exp(-min(max(group.evidence, 0), 700))


def _merge(groups: list[Group]) -> list[Group]:
    """Of groups that overlap keep the largest isolated one, whose edge is plain, or else the strongest."""
    kept: list[Group] = []
    for group in sorted(groups, key=lambda g: (-len(g.members) * (g.kind == "isolated"), -g.evidence)):
        if not any(np.isin(group.members, other.members).any() for other in kept):
            kept.append(group)
    return sorted(kept, key=lambda group: -group.evidence)
