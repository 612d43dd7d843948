"""The search for small disjuncts: screen, test, merge."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..progress import Progress, part, silent
from .background import Background, fit_background
from .embedded import embedded_groups
from .group import Candidate, Group, Kind
from .isolated import isolated_groups
from .neighbourhoods import embedded_candidates, isolated_candidates, lone_points, neighbourhoods
from .neighbours import nearest
from .points import MIN_SIZE, Points, distinct_points
from .subspaces import subspace_candidates

_CANDIDATES = 30
_SURROUNDINGS = 40
_LABEL_ERROR_CHANCE = 0.1


@dataclass(frozen=True, eq=False)
class Disjunct:
    """A compact group of rows of one class that lies away from the rest of it."""

    label: Any
    kind: Kind
    """"embedded" among other classes, or "isolated" from all of them."""
    rows: Ints
    p_value: float
    """At most this is the chance that a table without groups shows one as strong anywhere."""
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
        return [self.as_disjunct(group) for group in _merge(self.points, significant)]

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


def find_disjuncts(
    X: ArrayLike, y: ArrayLike, alpha: float = 0.05, progress: Progress = silent
) -> list[Disjunct]:
    """The small disjuncts of `X` (n, d) with labels `y` (n,), strongest first."""
    X = np.asarray(X, dtype=np.float64)
    labels, ids = np.unique(y, return_inverse=True)
    found = search_table(X, ids, progress).disjuncts(alpha)
    return [Disjunct(labels.tolist()[d.label], d.kind, d.rows, d.p_value, d.columns) for d in found]


def search_table(X: Floats, y: Ints, progress: Progress = silent) -> Search:
    """Screen and test `X` (n, d) float64 with class ids `y` (n,)."""
    points = distinct_points(X, y)
    if len(points.y) < 3 * MIN_SIZE:
        return Search(points, None, [], np.empty(0, dtype=int))
    background = fit_background(points, part(progress, 0.05, 0.2))
    chances = background.own_chance
    near = neighbourhoods(points, chances, part(progress, 0.2, 0.5))
    groups = isolated_groups(points, isolated_candidates(near, _CANDIDATES), part(progress, 0.5, 0.55))
    if np.count_nonzero(points.class_sizes) > 1:
        candidates = embedded_candidates(near, chances, _CANDIDATES)
        if points.X.shape[1] > 1:
            candidates += subspace_candidates(points, chances, _CANDIDATES, part(progress, 0.55, 0.85))
        groups += embedded_groups(background, candidates, part(progress, 0.85, 1))
    lone = lone_points(near)
    lone = lone[chances[lone] < _LABEL_ERROR_CHANCE]
    return Search(points, background, groups, lone[np.argsort(chances[lone], kind="stable")])


def _p_value(group: Group) -> float:
    return math.exp(-min(max(group.evidence, 0), 700))


def _merge(points: Points, groups: list[Group]) -> list[Group]:
    """Of groups that overlap keep one: the isolated one, whose edge is plain, or else the strongest."""
    kept: list[Group] = []
    for group in sorted(groups, key=lambda group: (group.kind != "isolated", -group.evidence)):
        if not any(np.isin(group.members, other.members).any() for other in kept):
            kept.append(group)
    return sorted(kept, key=lambda group: -group.evidence)
