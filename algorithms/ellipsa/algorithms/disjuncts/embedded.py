"""The test of an embedded group: could labels redrawn from the background have given one as strong?

A window is a row with its nearest rows, in all columns or in a few. As it grows, the likelihood ratio of
"a share of these rows was given the class" against the background is a martingale under redrawn labels, so
by Ville's inequality it ever reaches t with a chance of at most 1 / t. Multiplying by the number of
windows that the search could have opened bounds the chance that any redrawn table holds as strong a
group, without drawing one.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .background import Background
from .group import Candidate, Group, gain
from .neighbours import nearest, squared_distances
from .points import MAX_SIZE, Points
from .subspaces import searched_columns

POOL = 3 * MAX_SIZE
_SHARES = np.array([0.99, 0.8, 0.5, 0.25])
_SHARE_WEIGHTS = np.array([0.5, 0.25, 0.15, 0.1])
_MAX_SEEDS = 16
_MAX_STRETCH = 3
"""A column may count up to 2 ** this more, or less, than the first of a window's columns."""
_MIN_RING = 24
_MAX_RING_EXCESS = 0.2
_OFFSETS = np.linspace(-4, 4, 17)
_MODEL_ERROR = 0.04
"""The spread of the error that neighbouring rows' scores share, beyond what the model knows of itself."""
DEBUG = []


@dataclass(frozen=True, eq=False)
class _Window:
    inside: Ints
    ring: Ints
    """The next nearest points."""
    score: float


def embedded_groups(background: Background, candidates: list[Candidate], tick) -> list[Group]:
    """Test each candidate. Those that are not small, or not apart from their class, are left out."""
    points = background.points
    whole = [candidate for candidate in candidates if not candidate.columns]
    centers = np.array([points.X[c.members].mean(axis=0) for c in whole]).reshape(-1, points.X.shape[1])
    pools = dict(zip(whole, nearest(centers, points.X, POOL)[0], strict=True))
    n_columns = len(searched_columns(points))
    groups = []
    for done, candidate in enumerate(candidates):
        tick(done / len(candidates))
        if not candidate.columns:
            options = [_test(background, candidate, pools[candidate], np.ones(1, np.float32), math.log(2))]
        else:
            options = [
                _test(background, candidate, _pool(points, candidate, stretch), stretch, cost)
                for stretch, cost in _shapes(points, candidate, n_columns)
            ]
        groups += sorted(filter(None, options), key=lambda group: -group.evidence)[:1]
    return groups


def _shapes(points: Points, candidate: Candidate, n_columns: int) -> list[tuple[Floats, float]]:
    """A round window and one of the candidate's own shape: the columns' weights, and the log count of such."""
    count = len(candidate.columns)
    cost = math.log(6 * math.comb(n_columns, count))
    spreads = points.X[candidate.members][:, candidate.columns].std(axis=0) + 1e-3
    powers = np.clip(np.round(np.log2(spreads[0] / spreads)), -_MAX_STRETCH, _MAX_STRETCH)
    shapes = [(np.ones(count, dtype=np.float32), cost + math.log(1.5))]
    if powers.any():
        shapes.append((2**powers, cost + math.log(3 * (2 * _MAX_STRETCH + 1) ** (count - 1))))
    return shapes


def _pool(points: Points, candidate: Candidate, stretch: Floats) -> Ints:
    center = points.X[candidate.members].mean(axis=0)
    squared = sum(
        ((points.X[:, column] - center[column]) * weight) ** 2
        for column, weight in zip(candidate.columns, stretch, strict=True)
    )
    return np.argpartition(squared, min(POOL, len(squared)) - 1)[:POOL]


def _test(
    background: Background, candidate: Candidate, pool: Ints, stretch: Floats, cost: float
) -> Group | None:
    points, calibration = background.points, background.calibration
    label = int(points.y[candidate.members[0]])
    place = (points.X[pool][:, candidate.columns] if candidate.columns else points.X[pool]) * stretch
    alike = points.y[pool] == label
    seeds = np.flatnonzero(np.isin(pool, candidate.members))
    if len(seeds) == 0:
        return None
    scores, _ = background.without(candidate.members, pool)
    chances = calibration.chance(scores, np.full(len(pool), label))
    window = _best_window(place, seeds, alike, chances)
    inside, ring = window.inside, window.ring
    if not points.is_small(pool[_members(inside, alike, chances)]):
        return None

    scores, error = background.without(pool[inside], pool)
    shifted = calibration.shifted_chances(scores, label, _OFFSETS * math.hypot(error, _MODEL_ERROR))
    chances = shifted[len(_OFFSETS) // 2]
    members = _members(inside, alike, chances)
    excess = _excess(alike[ring], chances[ring])
    if excess > _MAX_RING_EXCESS or not points.is_small(pool[members]):
        return None
    shifted = shifted + excess * (1 - shifted)
    log_weights = -(_OFFSETS**2) / 2 + _log_likelihoods(alike[ring], shifted[:, ring])
    log_weights -= np.logaddexp.reduce(log_weights)
    null = np.logaddexp.reduce(log_weights + _log_likelihoods(alike[inside], shifted[:, inside]))
    raised = shifted[:, inside] + _SHARES[:, None, None] * (1 - shifted[:, inside])
    planted = _log_likelihoods(alike[inside], raised) + log_weights + np.log(_SHARE_WEIGHTS)[:, None]
    starts = len(points.y) * (len(points.class_sizes) - 1)
    evidence = float(np.logaddexp.reduce(planted, axis=None) - null) - math.log(starts) - cost
    g = Group("embedded", pool[members], candidate.columns, evidence)
    DEBUG.append(
        (
            g,
            dict(
                raw=window.score,
                ins=len(inside),
                ring=alike[ring].mean(),
                exp=chances[ring].mean(),
                p=chances[members].mean(),
                err=error,
                excess=excess,
            ),
        )
    )
    return g


def _best_window(place: Floats, seeds: Ints, alike: Bools, chances: Floats) -> _Window:
    """The strongest window round any of the most central seeds, among points at `place` (m, d)."""
    offsets = ((place[seeds] - place[seeds].mean(axis=0)) ** 2).sum(axis=1)
    squared = squared_distances(place[seeds[np.argsort(offsets)[:_MAX_SEEDS]]], place)
    orders = np.argsort(squared, axis=1, kind="stable")
    shares = _SHARES[:, None]
    steps = np.where(alike, gain(chances, shares), np.log1p(-shares))
    scores = (steps[:, orders].cumsum(axis=2) + np.log(_SHARE_WEIGHTS)[:, None, None]).max(axis=0)
    # Equally near points come in together.
    ordered = np.take_along_axis(squared, orders, axis=1)
    scores[:, :-1][ordered[:, 1:] <= ordered[:, :-1] * (1 + 1e-5)] = -np.inf
    seed, last = np.unravel_index(scores.argmax(), scores.shape)
    size = int(last) + 1
    return _Window(
        orders[seed, :size], orders[seed, size : size + max(_MIN_RING, 2 * size)], scores[seed, last]
    )


def _members(inside: Ints, alike: Bools, chances: Floats) -> Ints:
    """A window's points of the class, less the ordinary ones where those are many."""
    members = inside[alike[inside]]
    surprising = members[chances[members] < 0.5]
    return members if len(surprising) >= 0.7 * len(members) or not len(surprising) else surprising


def _excess(alike: Bools, chances: Floats) -> float:
    """The share of these points that have the class beyond what the model expects, and beyond luck."""
    luck = math.sqrt((chances * (1 - chances)).sum()) + 0.5
    return float(max(0, alike.sum() - chances.sum() - luck) / ((1 - chances).sum() + 1e-9))


def _log_likelihoods(alike: Bools, chances: Floats) -> Floats:
    return np.log(np.where(alike, chances, np.maximum(1 - chances, 1e-12))).sum(axis=-1)
