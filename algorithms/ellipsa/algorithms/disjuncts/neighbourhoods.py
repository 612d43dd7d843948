"""The screens for groups that are compact in all columns, from one pass of nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..progress import Progress, part, silent
from .group import Candidate, distinct, gain
from .neighbours import nearest
from .points import MAX_SIZE, MIN_SIZE, Points

_EXHAUSTIVE_POINTS = 4000
_SURPRISING_SHARE = 0.04
_REMOTE_SHARE = 0.005
_SAMPLE_POINTS = 20_000
_LANDMARKS = 128
_SHARES = (0.95, 0.6)
_TRIED = 2000


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Seeds and their nearest points. In a large table those come from the seeds and a random sample."""

    seeds: Ints
    neighbours: Ints
    """(len(seeds), k), each seed itself included."""
    distances: Floats
    alike: Bools
    """Whether a neighbour has the seed's class."""
    is_seed: Bools
    """(m,)"""
    sampled_share: float


def neighbourhoods(points: Points, own_chance: Floats, progress: Progress = silent) -> Neighbourhoods:
    """Look round every point of a small table, and round the surprising and remote ones of a large one."""
    m = len(points.y)
    is_seed = np.full(m, m <= _EXHAUSTIVE_POINTS)
    if m > _EXHAUSTIVE_POINTS:
        # The second nearest, since a small group may hold one landmark but hardly two.
        landmarks = points.X[: min(_LANDMARKS, m // 100)]
        remoteness = nearest(points.X, landmarks, 2, part(progress, 0, 0.15))[1][:, 1]
        for values, share in ((own_chance, _SURPRISING_SHARE), (-remoteness, _REMOTE_SHARE)):
            count = max(_EXHAUSTIVE_POINTS // 2, int(share * m))
            is_seed[np.argpartition(values, count)[:count]] = True
    seeds = np.flatnonzero(is_seed)
    reference = np.flatnonzero(is_seed | (np.arange(m) < _SAMPLE_POINTS))
    found, distances = nearest(points.X[seeds], points.X[reference], MAX_SIZE + 2, part(progress, 0.15, 1))
    neighbours = reference[found]
    alike = points.y[neighbours] == points.y[seeds, None]
    return Neighbourhoods(seeds, neighbours, distances, alike, is_seed, min(1, _SAMPLE_POINTS / m))


def embedded_candidates(near: Neighbourhoods, own_chance: Floats, at_most: int) -> list[Candidate]:
    """Seeds' nearest points where the class is commoner than the model, or the points beyond, would have it."""
    chances = own_chance[near.neighbours]
    # Thinning the ordinary points makes the seeds' labels likelier among those that are left.
    chances = chances / (chances + (1 - chances) * np.float32(near.sampled_share))
    k = chances.shape[1]
    beyond = (near.alike[:, k // 3 :].sum(axis=1, dtype=np.float32) + 1) / (k - k // 3 + 2)
    best, sizes = np.zeros(len(chances)), np.zeros(len(chances), dtype=int)
    # The model may have learnt a group, which the points beyond it then give away.
    for assumed in (chances, np.minimum(chances, beyond[:, None] + np.float32(0.1))):
        for share in _SHARES:
            scores = np.where(near.alike, gain(assumed, share), np.float32(np.log1p(-share))).cumsum(axis=1)
            top = scores.max(axis=1)
            sizes = np.where(top > best, scores.argmax(axis=1) + 1, sizes)
            best = np.maximum(best, top)
    return _candidates(near, best, sizes, at_most)


def isolated_candidates(near: Neighbourhoods, at_most: int) -> list[Candidate]:
    """Seeds' nearest points where nearly all share a class and a gap follows."""
    sizes = np.arange(1, near.alike.shape[1])
    pure = near.alike[:, :-1].cumsum(axis=1) >= np.maximum(0.75 * sizes, MIN_SIZE)
    gaps = np.where(pure, np.diff(near.distances, axis=1) * np.sqrt(sizes, dtype=np.float32), 0)
    return _candidates(near, gaps.max(axis=1), gaps.argmax(axis=1) + 1, at_most)


def lone_points(near: Neighbourhoods) -> Ints:
    """The seeds with hardly a point of their own class among their nearest five."""
    weights = np.where(near.is_seed[near.neighbours[:, 1:6]], near.sampled_share, 1)
    return near.seeds[(weights * near.alike[:, 1:6]).sum(axis=1) < 0.19 * weights.sum(axis=1)]


def _candidates(near: Neighbourhoods, scores: Floats, sizes: Ints, at_most: int) -> list[Candidate]:
    ranked = np.argsort(-scores, kind="stable")[:_TRIED]
    sets = (near.neighbours[i, : sizes[i]][near.alike[i, : sizes[i]]] for i in ranked if scores[i] > 0)
    return distinct([Candidate(members) for members in sets if len(members) >= MIN_SIZE - 1], at_most)
