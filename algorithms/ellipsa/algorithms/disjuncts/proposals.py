"""The paper's small disjuncts, read from a partition and put to the same tests as the search's own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.distances import squared_distances
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.disjuncts.significance.embedded import embedded_groups
from ellipsa.algorithms.disjuncts.significance.isolated import isolated_groups
from ellipsa.algorithms.sepc.partitioning import Partitioning

from .group import Candidate, Group, Kind, distinct
from .points import MIN_SIZE
from .search import Disjunct, Search

_PAPER_MAX_SIZE = 15
_TESTED = 12


def proposed_rows(partitioning: Partitioning, y: Ints) -> Iterator[tuple[Kind, Ints]]:
    """The rows of each small ellipsoid, and each ellipsoid's foreign rows of one class."""
    for partition in partitioning.partitions:
        if MIN_SIZE <= len(partition.rows) <= _PAPER_MAX_SIZE:
            yield "isolated", partition.rows
        classes = y[partition.foreign_rows]
        for label in np.flatnonzero(np.bincount(classes) >= MIN_SIZE):
            yield "embedded", partition.foreign_rows[classes == label]


def weigh_proposals(
    search: Search,
    partitioning: Partitioning,
    alpha: float,
    progress: Progress = silent,
    n_jobs: int | None = 1,
) -> tuple[list[Disjunct], list[Disjunct]]:
    """All significant groups, the partition's included, and its most promising proposals that failed."""
    if not search.searched:
        return [], []
    points, background = search.points, search.background
    chances = background.own_chance if background else np.ones(len(points.y))
    found = search.disjuncts(alpha)
    taken = np.zeros(len(points.row_y), dtype=bool)
    for disjunct in found:
        taken[disjunct.rows] = True
    kinds: dict[Candidate, Kind] = {}
    for kind, rows in proposed_rows(partitioning, points.row_y):
        members = _core(search, rows[~taken[rows]])
        if len(members) and points.is_small(members):
            kinds[Candidate(members)] = kind
        progress(0.0)
    candidates = distinct(sorted(kinds, key=lambda c: np.log(chances[c.members]).sum()), _TESTED)
    measured = [Candidate(np.unique(points.in_measured[candidate.members])) for candidate in candidates]
    tested = isolated_groups(points, measured, part(progress, 0.2, 0.5))
    if background:
        tested += embedded_groups(background, candidates, part(progress, 0.5, 1), points.threads(n_jobs))
    found = replace(search, groups=search.groups + tested).disjuncts(alpha)

    rejected = []
    for candidate in candidates:
        same = [g for g in tested if 2 * np.isin(candidate.members, g.members).sum() > len(candidate.members)]
        evidence = max((group.evidence for group in same), default=0.0)
        proposal = search.as_disjunct(Group(kinds[candidate], candidate.members, (), evidence))
        if proposal.p_value > alpha and not any(np.isin(proposal.rows, d.rows).any() for d in found):
            rejected.append(proposal)
    return found, sorted(rejected, key=lambda proposal: proposal.p_value)


def _core(search: Search, rows: Ints) -> Ints:
    """The points of `rows`; of many, those nearest to the one whose label is least likely."""
    points = search.points
    members = np.unique(points.of_row[rows][points.y[points.of_row[rows]] == points.row_y[rows]])
    if len(members) <= _PAPER_MAX_SIZE or search.background is None:
        return members
    seed = members[[search.background.own_chance[members].argmin()]]
    return members[
        np.argsort(squared_distances(points.X[seed], points.X[members], exact=True)[0])[:_PAPER_MAX_SIZE]
    ]
