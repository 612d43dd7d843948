"""The search for small disjuncts: screen, test, merge."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.algorithms.disjuncts.background.model import Background, fit_background
from ellipsa.algorithms.disjuncts.candidates.growth import pool_in_columns
from ellipsa.algorithms.disjuncts.candidates.neighbourhoods import whole_candidates
from ellipsa.algorithms.disjuncts.candidates.subspaces import subspace_candidates
from ellipsa.algorithms.disjuncts.significance.embedded import embedded_groups
from ellipsa.algorithms.disjuncts.significance.isolated import isolated_groups, outlying_groups

from .group import Candidate, Group, Kind
from .points import FEWEST_POINTS, MIN_SIZE, DistinctRows, distinct_points

_CANDIDATES = 12
"""From each screen, in a table of few classes."""
_SURROUNDINGS = 40


@dataclass(frozen=True, eq=False)
class Disjunct:
    """A compact group of rows of one class that lies away from the rest of it.

    Attributes
    ----------
    label : object
        The group's class, as given in `y`.
    kind : {"embedded", "isolated"}
        Among other classes, or apart from all of them.
    rows : ndarray of int
        The group's rows of `X`, ascending.
    p_value : float
        The chance that a table without groups shows one as strong anywhere.
    columns : tuple of int
        The columns in which it is compact. Empty means all.

    References
    ----------
    Holte, Acker and Porter (1989). Concept learning and the problem of small disjuncts. IJCAI.

    Examples
    --------
    >>> group = Disjunct("fraud", "embedded", np.array([3, 8, 9, 14, 20]), 0.001, columns=(0, 2))
    >>> np.arange(100, 200)[group.rows].tolist()
    [103, 108, 109, 114, 120]
    """

    label: Any
    kind: Kind
    rows: Ints
    p_value: float
    columns: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Search:
    """Everything that was tested in one table. Labels are class ids."""

    points: DistinctRows
    background: Background | None
    """None if the table has one class, or too few distinct rows."""
    groups: list[Group]

    @property
    def searched(self) -> bool:
        return _can_search(self.points)

    def disjuncts(self, alpha: float) -> list[Disjunct]:
        """The groups that are significant at `alpha`, strongest first, with no row in two."""
        significant = [group for group in self.groups if _p_value(group) <= alpha]
        return [self.as_disjunct(group) for group in _merge(significant)]

    def as_disjunct(self, group: Group) -> Disjunct:
        label, rows = int(self.points.y[group.members[0]]), self.points.rows(group.members)
        columns = tuple(
            sorted({source for column in group.columns for source in self.points.sources[column]})
        )
        return Disjunct(label, group.kind, rows, _p_value(group), columns)

    def surroundings(self, disjunct: Disjunct) -> Ints:
        """The rows nearest to a disjunct, in the columns in which it is compact."""
        points = self.points
        members = np.unique(points.of_row[disjunct.rows])
        columns = tuple(c for c, sources in enumerate(points.sources) if sources[0] in disjunct.columns)
        pool = np.setdiff1d(pool_in_columns(points, Candidate(members, columns)), members)
        if len(pool) < MIN_SIZE:
            columns, pool = (), np.setdiff1d(pool_in_columns(points, Candidate(members)), members)
        X = points.X[np.r_[members, pool]][:, points.ordered(columns)]
        distances = np.linalg.norm(X[len(members) :] - X[: len(members)].mean(axis=0), axis=1)
        return points.rows(pool[np.argsort(distances, kind="stable")[:_SURROUNDINGS]])


@one_blas_thread()
def find_disjuncts(
    X: ArrayLike,
    y: ArrayLike,
    alpha: float = 0.05,
    progress: Progress = silent,
    n_jobs: int | None = None,
    *,
    categorical: Collection[int] = (),
) -> list[Disjunct]:
    """Find the small groups of one class that chance is unlikely to have made.

    Parameters
    ----------
    X : array-like of shape (n, d)
        Finite numbers, in any units.
    y : array-like of shape (n,)
        Class labels. With one class, only isolated groups are sought.
    alpha : float, default=0.05
        The accepted chance of a false finding in the whole table.
    progress : callable, optional
        Called with the fraction done. An exception from it stops the search.
    n_jobs : int, optional
        The number of threads. It does not change the result.
    categorical : collection of int, optional
        Columns whose numbers are the codes of a category. One-hot and two-valued columns need not be named.
        Nor need codes, but naming them finds more, as the order of their values then means nothing.

    Returns
    -------
    list of Disjunct
        Strongest first, with no row in two.

    Notes
    -----
    Embedded groups are found by a scan statistic against kernel logistic regression that is refitted
    without them, and isolated ones by the spacings of their class's tail. Nothing is drawn at random.

    References
    ----------
    Kulldorff (1997). A spatial scan statistic. Communications in Statistics 26(6).

    Hill (1975). A simple general approach to inference about the tail of a distribution. Annals of
    Statistics 3(5).

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = np.vstack([rng.normal(0, 1, (300, 2)), rng.normal(6, 1, (300, 2)), rng.normal(0, 0.05, (8, 2))])
    >>> (group,) = find_disjuncts(X, ["a"] * 300 + ["b"] * 308)
    >>> group.label, group.kind, group.rows.tolist()
    ('b', 'embedded', [600, 601, 602, 603, 604, 605, 606, 607])
    """
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_X_y

    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, got {alpha}.")
    table, targets = check_X_y(X, y, dtype=np.float64)
    check_classification_targets(targets)
    if not set(categorical) <= set(range(table.shape[1])):
        raise ValueError(
            f"categorical must hold column numbers from 0 to {table.shape[1] - 1}, got {categorical}."
        )
    labels, ids = np.unique(targets, return_inverse=True)
    found = search_table(table, ids, progress, n_jobs, categorical).disjuncts(alpha)
    return [replace(disjunct, label=labels.tolist()[disjunct.label]) for disjunct in found]


def search_table(
    X: Floats, y: Ints, progress: Progress = silent, n_jobs: int | None = 1, categorical: Collection[int] = ()
) -> Search:
    """Screen and test `X` (n, d) float64 with class ids `y` (n,)."""
    points = distinct_points(X, y, categorical, part(progress, 0, 0.05))
    if not _can_search(points):
        return Search(points, None, [])
    n_jobs, background, chances = points.threads(n_jobs), None, None
    n_classes = int(np.count_nonzero(points.class_sizes))
    if n_classes > 1:
        background = fit_background(points, part(progress, 0.05, 0.2), n_jobs)
        chances = background.own_chance
    # Each class has clumps of its own, which compete with a group for a place on the list.
    at_most = min(max(_CANDIDATES, 2 * n_classes), 3 * _CANDIDATES)
    apart, candidates = whole_candidates(points, chances, at_most, part(progress, 0.2, 0.45), n_jobs)
    groups = isolated_groups(points, apart, part(progress, 0.45, 0.48))
    groups += outlying_groups(points, part(progress, 0.48, 0.5))
    if background is None:
        return Search(points, None, groups)
    if len(points.sources) > 1:
        candidates += subspace_candidates(
            points, background.own_chance, _CANDIDATES, part(progress, 0.5, 0.7), n_jobs
        )
    groups += embedded_groups(background, candidates, part(progress, 0.7, 1), n_jobs)
    return Search(points, background, groups)


def _can_search(points: DistinctRows) -> bool:
    return len(points.y) >= FEWEST_POINTS and points.X.shape[1] > 0


def _p_value(group: Group) -> float:
    return math.exp(-min(max(group.evidence, 0), 700))


def _merge(groups: list[Group]) -> list[Group]:
    """Of groups that overlap keep the largest isolated one, whose edge is plain, or else the strongest."""
    kept: list[Group] = []
    for group in sorted(groups, key=lambda g: (-len(g.members) * (g.kind == "isolated"), -g.evidence)):
        if not any(np.isin(group.members, other.members).any() for other in kept):
            kept.append(group)
    return sorted(kept, key=lambda group: -group.evidence)
