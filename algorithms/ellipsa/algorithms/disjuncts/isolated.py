"""The test of an isolated group: could a class of one mode have left these rows so close, so far out?

The null is any density that falls away no more slowly than a power of the distance, so a skewed or
heavy-tailed class is no surprise. A group can refute it in two ways: by being tight for its gap, or by
lying beyond a gap far wider than the class's own tail leaves.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from .embedded import POOL, DEBUG
from .group import Candidate, Group
from .neighbours import nearest, squared_distances
from .points import MAX_SIZE, MIN_SIZE, Points

_MIN_PURITY = 0.75
_MIN_CLEARANCE = 1.15
_MIN_GAP = 0.5
_MIN_GAP_IN_SPACINGS = 1.5
_MIN_GAP_IN_STEPS = 1.5
_TAIL_POINTS = 30
_SPACING_POINTS = 300


def isolated_groups(points: Points, candidates: list[Candidate], tick) -> list[Group]:
    """Test each candidate. Those that are not small, or not clear of every class, are left out."""
    centers = np.array([points.X[c.members].mean(axis=0) for c in candidates]).reshape(-1, points.X.shape[1])
    groups = []
    for done, (center, pool) in enumerate(zip(centers, nearest(centers, points.X, POOL)[0], strict=True)):
        tick(done / len(candidates))
        group = _test(points, center, pool)
        groups += [group] if group else []
    return groups


def _test(points: Points, center: Floats, pool: Ints) -> Group | None:
    for _ in range(2):
        distances = np.linalg.norm(points.X[pool] - center, axis=1)
        order = np.argsort(distances, kind="stable")
        pool, distances = pool[order], distances[order]
        size = MIN_SIZE + int(np.diff(distances[MIN_SIZE - 1 : MAX_SIZE + 2]).argmax())
        center = points.X[pool[:size]].mean(axis=0)
    inside, outside = pool[:size], pool[size:]
    members = inside[points.y[inside] == np.bincount(points.y[inside]).argmax()]
    radius, reach = float(distances[size - 1]), float(distances[size])
    if (
        len(members) < _MIN_PURITY * size
        or not points.is_small(members)
        or reach < _MIN_CLEARANCE * radius
        or len(outside) < 6
    ):
        return None
    between = squared_distances(points.X[inside], points.X[outside])
    a, b = np.unravel_index(between.argmin(), between.shape)
    gap = math.sqrt(between[a, b])
    step = points.steps[points.X[inside[a]] != points.X[outside[b]]].max(initial=0)
    around = squared_distances(points.X[outside[:20]], points.X[outside])
    spacing = float(np.sqrt(np.median(np.sort(around, axis=1)[:, 2])))
    if gap < max(_MIN_GAP, _MIN_GAP_IN_STEPS * step):
        return None
    t1 = (len(members) - 1) * math.log(reach / max(radius, 1e-3 * reach))
    t2 = _tail_evidence(points, members, inside)
    g = Group("isolated", members, (), max(t1, t2) - math.log(2 * len(points.y)))
    DEBUG.append((g, dict(t1=t1, t2=t2, gap=gap, spacing=spacing, radius=radius, reach=reach)))
    if gap < _MIN_GAP_IN_SPACINGS * spacing:
        return None
    return g


def _tail_evidence(points: Points, members: Ints, inside: Ints) -> float:
    """Minus the log chance of so wide a gap before the members, on the line from their class to them.

    In a power-law tail, i times the log ratio of the i-th furthest point to the next is exponential, with
    one mean for all i. Lighter tails only make the outer gaps smaller.
    """
    rest = points.y == points.y[members[0]]
    rest[inside] = False
    origin = np.median(points.X[np.flatnonzero(rest)[:2000]], axis=0)
    offsets = points.X[members] - origin
    # Each member is measured along the others' direction, which it has had no part in choosing.
    directions = offsets.sum(axis=0) - offsets
    own = (offsets * directions).sum(axis=1) / (np.linalg.norm(directions, axis=1) + 1e-9)
    direction = offsets.sum(axis=0) / (np.linalg.norm(offsets.sum(axis=0)) + 1e-9)
    others = (points.X @ direction)[rest] - origin @ direction
    count = min(_TAIL_POINTS, len(others) // 4) + 1
    tail = np.r_[np.sort(own)[::-1], np.sort(np.partition(others, -count)[-count:])[::-1]]
    if tail[-1] <= 0 or own.min() <= tail[len(own)]:
        return 0.0
    spacings = np.arange(1, len(tail)) * -np.diff(np.log(tail.astype(np.float64)))
    gap = spacings[len(own) - 1]
    return (len(spacings) - 1) * math.log1p(gap / (spacings.sum() - gap + 1e-9))
