"""The screens for groups that are compact in all columns, from one pass of nearest neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import chunks, in_parallel
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate, distinct, log_ratio
from ellipsa.algorithms.disjuncts.points import MAX_SIZE, MIN_PURITY, MIN_SIZE, DistinctRows

_EXHAUSTIVE_POINTS = 4000
_FEWEST_SEEDS = 2000
_SURPRISING_FRACTION = 0.04
_REMOTE_FRACTION = 0.005
_CROWDED_POINTS = 20
_LANDMARKS = 128
_TRIED = 2000
_MAX_CROWDING = 4
"""So that heaps of near-copies do not outrank everything else."""
_SEEDS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class _Neighbourhoods:
    """Seeds and their nearest points. In a large table those come from the seeds and a random sample."""

    neighbours: Ints
    """(s, k) for each of s seeds, which is itself included."""
    distances: Floats
    alike: Bools
    """Whether a neighbour has the seed's class."""
    sampled_fraction: float


def whole_candidates(
    points: DistinctRows, own_chance: Floats | None, at_most: int, progress: Progress, n_jobs: int | None
) -> tuple[list[Candidate], list[Candidate]]:
    """Candidates for isolated groups among `points.measured`, and for embedded ones among `points`.

    The measurements are screened by themselves, on both their scales if the table is small, and then
    together with the categories. Without `own_chance`, no embedded groups are sought.
    """
    isolated, embedded = [], []
    if measured := points.measured:
        chances = np.full(len(measured.y), 0.5, dtype=np.float32)
        if own_chance is not None:
            agrees = points.y == measured.y[points.in_measured]
            chances[points.in_measured[agrees]] = own_chance[agrees]
        stretches = measured.stretches[: 1 if len(measured.y) > _EXHAUSTIVE_POINTS else None]
        for done, stretch in enumerate(stretches):
            table = replace(measured, X=measured.X * stretch) if done else measured
            near = _neighbourhoods(table, chances, part(progress, done / 3, (done + 1) / 3), n_jobs)
            count = at_most // (1 + done)
            clumps = _isolated(near, 2 * count)
            isolated += clumps
            if own_chance is not None:
                found = clumps[: count // 4] + _embedded(near, chances, count)
                embedded += [
                    Candidate(points.from_measured(c.members), points.measured_columns) for c in found
                ]
    if len(points.codes) and own_chance is not None:
        near = _neighbourhoods(points, own_chance, part(progress, 2 / 3, 1), n_jobs)
        embedded += _embedded(near, own_chance, at_most // 2 if measured else at_most)
    return isolated, [candidate for candidate in embedded if 0 < len(candidate.members) <= 2 * MAX_SIZE]


def _embedded(near: _Neighbourhoods, own_chance: Floats, at_most: int) -> list[Candidate]:
    return _enclosed(near, at_most) + _surprising(near, own_chance, at_most)


def _neighbourhoods(
    points: DistinctRows, own_chance: Floats, progress: Progress, n_jobs: int | None
) -> _Neighbourhoods:
    """Look round every point of a small table, and round the surprising, remote or crowded in a large one."""
    m = len(points.y)
    is_seed = np.full(m, m <= _EXHAUSTIVE_POINTS)

    def seed_lowest(values: Floats, fraction: float) -> None:
        count = max(_FEWEST_SEEDS, int(fraction * m))
        is_seed[np.argpartition(values, count)[:count]] = True

    if m > _EXHAUSTIVE_POINTS:
        seed_lowest(own_chance, _SURPRISING_FRACTION)
    if m > _EXHAUSTIVE_POINTS and not len(points.codes):
        # The second nearest, since a small group may hold one landmark but hardly two.
        landmarks = points.X[: min(_LANDMARKS, m // 100)]
        remoteness = nearest(points.X, landmarks, 2, part(progress, 0, 0.15))[1][:, 1]
        seed_lowest(-remoteness, _REMOTE_FRACTION)
        is_seed[_crowded(points, remoteness, part(progress, 0.15, 0.15))] = True
    seeds = np.flatnonzero(is_seed)
    reference = np.flatnonzero(is_seed | (np.arange(m) < len(points.sample)))
    others, runs = points.X[reference], [points.X[seeds[run]] for run in chunks(len(seeds), _SEEDS_AT_ONCE)]
    near = in_parallel(
        lambda run, step: nearest(run, others, MAX_SIZE + 2, step), runs, part(progress, 0.15, 1), n_jobs
    )
    found, distances = map(np.concatenate, zip(*near, strict=True))
    neighbours = reference[found]
    alike = points.y[neighbours] == points.y[seeds, None]
    return _Neighbourhoods(neighbours, distances, alike, len(points.sample) / m)


def _crowded(points: DistinctRows, remoteness: Floats, progress: Progress) -> Ints:
    """The points of small classes that lie closest to their own kind. Among many, no label surprises."""
    crowded = [np.empty(0, dtype=np.intp)]
    for label in np.flatnonzero(
        (points.class_sizes >= 3 * MIN_SIZE) & (points.class_sizes <= _EXHAUSTIVE_POINTS)
    ):
        own = np.flatnonzero(points.y == label)
        reach = nearest(points.X[own], points.X[own], MIN_SIZE, progress)[1][:, -1]
        crowded.append(own[np.argsort(reach / (remoteness[own] + 1e-6), kind="stable")[:_CROWDED_POINTS]])
    return np.concatenate(crowded)


def _surprising(near: _Neighbourhoods, own_chance: Floats, at_most: int) -> list[Candidate]:
    """Seeds' nearest points where the class is commoner than the model would have it."""
    chances = own_chance[near.neighbours]
    # Thinning the ordinary points makes the seeds' labels likelier among those that are left.
    chances = chances / (chances + (1 - chances) * np.float32(near.sampled_fraction))
    scores = np.maximum.reduce(
        [
            np.where(near.alike, log_ratio(chances, s), np.float32(np.log1p(-s))).cumsum(axis=1)
            for s in CONSTANTS.screen_fractions
        ]
    )
    return _candidates(near, scores, at_most)


def _enclosed(near: _Neighbourhoods, at_most: int) -> list[Candidate]:
    """Seeds' nearest points where the class is rare in the ring beyond. The model may have learnt these."""
    counts = near.alike.cumsum(axis=1, dtype=np.float32)
    sizes = np.arange(1, counts.shape[1] - CONSTANTS.screen_ring + 1)
    ends = np.minimum(sizes + np.maximum(sizes, 2 * CONSTANTS.screen_ring), counts.shape[1])
    inside = counts[:, sizes - 1]
    rates = (counts[:, ends - 1] - inside + 1) / (ends - sizes + 2).astype(np.float32)
    scores = inside * log_ratio(rates, CONSTANTS.screen_fractions[0]) + (
        sizes.astype(np.float32) - inside
    ) * np.log1p(-CONSTANTS.screen_fractions[0])
    # The test favours crowded windows too. Without this, a class's own ragged edges fill the list.
    reach = near.distances + np.float32(1e-6)
    crowding = np.clip(reach[:, ends - 1] / reach[:, sizes - 1], 1, _MAX_CROWDING)
    scores += np.where(inside >= MIN_SIZE, CONSTANTS.screen_crowding * np.log(crowding), 0)
    return _candidates(near, np.where(rates <= CONSTANTS.max_ring_rate, scores, 0), at_most)


def _isolated(near: _Neighbourhoods, at_most: int) -> list[Candidate]:
    """Seeds' nearest points where nearly all have one class and a gap follows."""
    sizes = np.arange(1, near.alike.shape[1])
    pure = near.alike[:, :-1].cumsum(axis=1) >= np.maximum(MIN_PURITY * sizes, MIN_SIZE)
    gaps = np.where(pure, np.diff(near.distances, axis=1) * np.sqrt(sizes, dtype=np.float32), 0)
    return _candidates(near, gaps, at_most)


def _candidates(near: _Neighbourhoods, by_size: Floats, at_most: int) -> list[Candidate]:
    """The best of each seed's nearest 1, 2, ... points, by their scores in `by_size`."""
    scores, sizes = by_size.max(axis=1), by_size.argmax(axis=1) + 1
    ranked = np.argsort(-scores, kind="stable")[:_TRIED]
    sets = (near.neighbours[i, : sizes[i]][near.alike[i, : sizes[i]]] for i in ranked if scores[i] > 0)
    return distinct([Candidate(members) for members in sets if len(members) >= MIN_SIZE - 1], at_most)
