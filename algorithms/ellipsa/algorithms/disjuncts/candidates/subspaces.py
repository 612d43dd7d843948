"""The screen for groups that are compact in only one, two or three columns.

For each pair of columns the rows are cut into overlapping strips along the first, and each strip is walked
along the second for its most surprising run of one class. The best boxes then try every third column.
"""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.kernels import kernel
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.group import Candidate, distinct, log_ratio
from ellipsa.algorithms.disjuncts.points import MAX_SIZE, MIN_SIZE, DistinctRows

from .windows import heaviest_run

_LEVELS = 2**16
_BOXES_EACH = 120
_MAX_BOX_ROWS = 2000
_MAX_CELLS = 40_000_000
_ALWAYS_COLUMNS = 24
_BOTH_WAYS_POINTS = 20_000
"""In a larger table, each pair of columns is walked along its first only."""


@dataclass(frozen=True)
class _Box:
    label: int
    across: int
    low: int
    high: int
    """The strip holds ranks from `low` up to `high` of column `across`."""
    along: int
    first: int
    last: int
    """The run goes from rank `first` to rank `last` of column `along`."""


def searched_columns(points: DistinctRows) -> Ints:
    """The columns whose pairs are scanned: all, or in a wide table those with the finest values."""
    at_most = max(_ALWAYS_COLUMNS, int(np.sqrt(_MAX_CELLS / len(points.y))))
    steps = np.r_[points.steps, [4 / len(sizes) for sizes in points.level_sizes]]
    return np.sort(np.argsort(steps, kind="stable")[:at_most])


def subspace_candidates(
    points: DistinctRows, own_chance: Floats, at_most: int, progress: Progress, n_jobs: int | None
) -> list[Candidate]:
    """Sets of points whose labels are surprising within a box of up to three columns, best first."""
    columns = searched_columns(points)
    ranks = np.empty((len(points.y), len(columns)), dtype=np.uint16)
    orders: list[Ints] = []
    for place, column in enumerate(columns):
        progress(0.0)
        category = column - len(points.steps)
        ranks[:, place] = own_ranks = _ranks(points.X[:, column] if category < 0 else points.codes[category])
        orders.append(np.argsort(own_ranks, kind="stable").astype(np.int32))
    boxes = _boxes(points, own_chance, ranks, orders, progress, n_jobs)
    sorted_ranks = []
    for place, order in enumerate(orders):
        progress(1.0)
        sorted_ranks.append(ranks[order, place])
    gains = log_ratio(own_chance, CONSTANTS.box_fraction)
    scored = []
    for box in boxes:
        start = np.searchsorted(sorted_ranks[box.across], np.uint16(box.low))
        end = np.searchsorted(sorted_ranks[box.across], np.uint16(box.high), side="right")
        strip = orders[box.across][start:end]
        along = ranks[strip, box.along]
        inside = strip[(box.first <= along) & (along <= box.last)]
        if MIN_SIZE <= len(inside) <= _MAX_BOX_ROWS:
            weights = np.where(
                points.y[inside] == box.label, gains[inside], np.log1p(-CONSTANTS.box_fraction)
            )
            # A third column adds to the search, and must win by what that costs.
            costs = np.full(len(columns), np.log(len(columns)))
            costs[[box.across, box.along]] = 0
            score, run, column = heaviest_run(ranks[inside].T, weights[None], costs)
            members = inside[run]
            members = members[(points.y[members] == box.label) & (own_chance[members] < 0.5)]
            if MIN_SIZE - 1 <= len(members) <= 2 * MAX_SIZE:
                used = sorted({int(columns[c]) for c in (box.across, box.along, column)})
                scored.append((score - np.log(len(columns)) * len(used), Candidate(members, tuple(used))))
        progress(1.0)
    scored.sort(key=lambda pair: -pair[0])
    return distinct([candidate for _, candidate in scored], at_most)


def _ranks(values: Floats | Ints) -> Ints:
    """Mid-ranks on a scale of `_LEVELS`, equal for equal values, without sorting."""
    compressed = np.arcsinh(values)
    bins = ((compressed - compressed.min()) * ((_LEVELS - 1) / max(np.ptp(compressed), 1e-30))).astype(
        np.uint16
    )
    counts = np.bincount(bins)
    return ((np.cumsum(counts) - counts / 2) * ((_LEVELS - 1) / len(values))).astype(np.uint16)[bins]


def _boxes(
    points: DistinctRows,
    own_chance: Floats,
    ranks: Ints,
    orders: list[Ints],
    progress: Progress,
    n_jobs: int | None,
) -> list[_Box]:
    """The best runs of each strip width."""
    n, d = ranks.shape
    halves = [max(2, round(2 * n / (width * np.sqrt(10 * n)))) for width, _ in CONSTANTS.strips]
    runs = [np.zeros((d, d, count + 1, 4), dtype=np.float32) for count in halves]

    def scan(along: int, step: Progress) -> None:
        order, first = orders[along], along if n > _BOTH_WAYS_POINTS else 0
        walk, y, chances = ranks[:, first:].take(order, axis=0), points.y[order], own_chance[order]
        for (_, fraction), count, best in zip(CONSTANTS.strips, halves, runs, strict=True):
            gains = np.where(chances < 0.5, log_ratio(chances, fraction), np.float32(0))
            counts = np.zeros((d - first, count + 2, len(points.class_sizes) + 1), dtype=np.int32)
            state = np.zeros((d - first, count + 1, len(points.class_sizes), 3), dtype=np.float32)
            _walk_strips(
                walk, along - first, y, gains, -np.log1p(-fraction), counts, state, best[along, first:]
            )
            step(0.0)

    in_parallel(scan, range(d), progress, n_jobs)
    boxes = []
    for count, best in zip(halves, runs, strict=True):
        for flat in np.argsort(-best[..., 0], axis=None, kind="stable")[:_BOXES_EACH]:
            along, across, strip = (int(i) for i in np.unravel_index(flat, best.shape[:3]))
            _, label, first, last = (int(value) for value in best[along, across, strip])
            low, high = (-(-half * _LEVELS // count) for half in (max(strip - 1, 0), min(strip + 1, count)))
            boxes.append(_Box(label, across, low, high - 1, along, first, last))
    return boxes


@kernel
def _walk_strips(
    ranks: Ints, along: int, y: Ints, gains: Floats, cost: float, counts: Ints, state: Floats, best: Floats
) -> None:
    """Kadane's best-run algorithm in every strip of every column and for every class, in one pass.

    The rows come in the order of column `along`. Strip s joins half-strips s and s + 1, whose rows so far
    are in `counts`, by class and in all. `state` holds each open run's score, its first rank, and the
    strip's count of other classes at its last row. `best` receives score, class, first and last rank.
    """
    n_halves, total = counts.shape[1] - 2, counts.shape[2] - 1
    for row in range(len(y)):
        label = np.uint64(y[row])
        for column in range(ranks.shape[1]):
            half = np.uint64((ranks[row, column] * n_halves >> 16) + 1)
            counts[column, half, label] += 1
            counts[column, half, total] += 1
        if gains[row] == 0:
            continue
        for column in range(ranks.shape[1]):
            lower = ranks[row, column] * n_halves >> 16
            for strip in range(lower, lower + 2):
                others = counts[column, strip, total] + counts[column, strip + 1, total]
                others -= counts[column, strip, label] + counts[column, strip + 1, label]
                score = state[column, strip, label, 0] - cost * (others - state[column, strip, label, 2])
                if score <= 0:
                    score = 0.0
                    state[column, strip, label, 1] = ranks[row, along]
                score += gains[row]
                state[column, strip, label, 0] = score
                state[column, strip, label, 2] = others
                if score > best[column, strip, 0]:
                    best[column, strip, 0] = score
                    best[column, strip, 1] = label
                    best[column, strip, 2] = state[column, strip, label, 1]
                    best[column, strip, 3] = ranks[row, along]
