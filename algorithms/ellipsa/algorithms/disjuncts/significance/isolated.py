"""The test of an isolated group: could a class of one mode have left these rows so close, so far out?

The null is any density that falls away no more slowly than a power of the distance, so a skewed or
heavy-tailed class is no surprise. A group can refute it in two ways: by being tight for its gap, or by
lying beyond a gap far wider than the class's own tail leaves.
"""

import math

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.distances import squared_distances
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate, Group
from ellipsa.algorithms.disjuncts.points import MAX_SIZE, MIN_PURITY, MIN_SIZE, DistinctRows

_RING_POINTS = 20
_MEDIAN_POINTS = 2000


def isolated_groups(points: DistinctRows, candidates: list[Candidate], progress: Progress) -> list[Group]:
    """Test candidates among `points.measured`. Those not small, or not clear of every class, are left out."""
    if (measured := points.measured) is None:
        return []
    pools = measured.pools([candidate.members for candidate in candidates], (), part(progress, 0, 0.5))
    groups = []
    for done, (candidate, pool) in enumerate(zip(candidates, pools, strict=True)):
        progress(0.5 + 0.5 * done / len(candidates))
        groups += [_test_ball(measured, candidate.members, pool, stretch) for stretch in measured.stretches]
    return _with_categories(points, groups)


def outlying_groups(points: DistinctRows, progress: Progress) -> list[Group]:
    """Groups that lie beyond a gap at either end of one column, however spread they are in the others."""
    if (measured := points.measured) is None:
        return []
    groups, (m, d) = [], measured.X.shape
    count = min(MAX_SIZE + 1, m // 2)
    for column in range(d):
        progress(column / d)
        values = measured.X[:, column].copy()
        ends = np.argpartition(values, [count, m - count])
        for end, sign in ((ends[:count], 1), (ends[-count:], -1)):
            end = end[np.argsort(sign * values[end], kind="stable")]
            groups.append(_test_end(measured, end, column))
    return _with_categories(points, groups)


def _with_categories(points: DistinctRows, groups: list[Group | None]) -> list[Group]:
    """Groups of `points.measured`, as groups of `points`."""
    mapped = (
        Group(g.kind, points.from_measured(g.members), g.columns or points.measured_columns, g.evidence)
        for g in groups
        if g
    )
    return [group for group in mapped if len(group.members)]


def _test_ball(points: DistinctRows, seeds: Ints, pool: Ints, stretch: Floats) -> Group | None:
    inside = seeds
    for _ in range(2):
        distances = np.linalg.norm((points.X[pool] - points.X[inside].mean(axis=0)) * stretch, axis=1)
        order = np.argsort(distances, kind="stable")
        pool, distances = pool[order], distances[order]
        size = _size_before_gap(distances[: MAX_SIZE + 2])
        inside, outside = pool[:size], pool[size:]
    members, radius, reach = _members(points, inside), float(distances[size - 1]), float(distances[size])
    if members is None or not _is_clear(points, inside, outside, stretch):
        return None
    tightness = (len(members) - 1) * math.log(reach / max(radius, 1e-3 * reach))
    evidence = max(tightness, _tail_evidence(points, members, inside, stretch**2))
    return Group("isolated", members, (), evidence - math.log(4 * len(points.y) / len(members)))


def _test_end(points: DistinctRows, end: Ints, column: int) -> Group | None:
    """`end` holds the column's most extreme points, from the outermost inwards."""
    values = points.X[end, column]
    size = _size_before_gap(values)
    members, gap = _members(points, end[:size]), abs(values[size] - values[size - 1])
    if members is None or gap < max(CONSTANTS.min_gap, CONSTANTS.min_gap_in_steps * points.steps[column]):
        return None
    if _is_code(values[:size]):
        return None
    evidence = _tail_evidence(points, members, end[:size], np.eye(1, points.X.shape[1], column)[0])
    return Group("isolated", members, (column,), evidence - math.log(4 * points.X.shape[1] * MAX_SIZE))


def _is_code(values: Floats) -> bool:
    """Rows with one odd value, such as 0 for "not measured", have a code in common and not a place."""
    return 2 * len(np.unique(values)) < len(values)


def _size_before_gap(ordered: Floats) -> int:
    return MIN_SIZE + int(np.abs(np.diff(ordered[MIN_SIZE - 1 :])).argmax())


def _members(points: DistinctRows, inside: Ints) -> Ints | None:
    """The points of the commonest class, if they are nearly all, and a small part of that class."""
    members = inside[points.y[inside] == np.bincount(points.y[inside]).argmax()]
    return members if len(members) >= MIN_PURITY * len(inside) and points.is_small(members) else None


def _is_clear(points: DistinctRows, inside: Ints, outside: Ints, stretch: Floats) -> bool:
    """Whether the gap is wide for the table, for the points beyond it, and for the steps between codes.

    It must be so without any one column in which the group has a code.
    """
    if len(outside) <= MIN_SIZE:
        return False
    within, beyond = points.X[inside] * stretch, points.X[outside] * stretch
    coded = np.array([_is_code(values) for values in within.T])
    squares = (within[:, None] - beyond) ** 2
    between = squares.sum(axis=2, dtype=float) - squares[..., coded].max(axis=2, initial=0)
    last, first = np.unravel_index(between.argmin(), between.shape)
    step = (points.steps * stretch)[coded & (within[last] != beyond[first])].max(initial=0)
    spacing = np.sqrt(
        np.median(np.sort(squared_distances(beyond[:_RING_POINTS], beyond, exact=True), axis=1)[:, 2])
    )
    needed = max(
        CONSTANTS.min_gap, CONSTANTS.min_gap_in_steps * step, CONSTANTS.min_gap_in_spacings * spacing
    )
    return bool(between[last, first] >= needed**2)


def _tail_evidence(points: DistinctRows, members: Ints, inside: Ints, weights: Floats) -> float:
    """Minus the log chance of so wide a gap before the members, on the line from their class to them.

    In a power-law tail, i times the log ratio of the i-th furthest point to the next is exponential, with
    one mean for all i. Lighter tails only make the outer gaps smaller. `weights` are those of the columns.
    """
    rest = points.y == points.y[members[0]]
    rest[inside] = False
    origin = np.median(points.X[np.flatnonzero(rest)[:_MEDIAN_POINTS]], axis=0)
    offsets = points.X[members] - origin
    # Each member is measured along the others' direction, which it has had no part in choosing.
    own = (offsets * _unit(weights * (offsets.sum(axis=0) - offsets))).sum(axis=1)
    direction = _unit(weights * offsets.sum(axis=0))
    others = (points.X @ direction)[rest] - origin @ direction
    count = min(CONSTANTS.tail_points, len(others) // 4) + 1
    tail = np.r_[np.sort(own)[::-1], np.sort(np.partition(others, -count)[-count:])[::-1]]
    if tail[-1] <= 0 or own.min() <= tail[len(own)]:
        return 0.0
    spacings = np.arange(1, len(tail)) * -np.diff(np.log(tail.astype(np.float64)))
    gap = spacings[len(own) - 1]
    return (len(spacings) - 1) * math.log1p(gap / (spacings.sum() - gap + 1e-9))


def _unit(vectors: Floats) -> Floats:
    return (vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)).astype(np.float32)
