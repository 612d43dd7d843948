"""The shapes that an embedded group is looked for in: a ball round one of its rows, or a box."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.distances import squared_distances
from ellipsa.algorithms.common.kernels import kernel
from ellipsa.algorithms.disjuncts.constants import CONSTANTS
from ellipsa.algorithms.disjuncts.points import MIN_SIZE

_MAX_SEEDS = 12
_MANY_COLUMNS = 64
_BOX_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class ScanWindow:
    inside: Ints
    score: float
    cost: float
    """The log count of windows of this shape that hold any one point."""


def best_ball(place: Floats, seeds: Ints, weights: Floats, priors: Floats) -> ScanWindow:
    """The heaviest ball round a seed or the seeds' middle, among points at `place` (m, d).

    A window's weight is the best, over the rows of `weights` (h, m), of its sum and that row's prior.
    """
    middle = place[seeds].mean(axis=0)
    central = seeds[np.argsort(((place[seeds] - middle) ** 2).sum(axis=1))[:_MAX_SEEDS]]
    squared = squared_distances(
        np.vstack([middle, _enclosing_center(place[seeds]), place[central]]), place, exact=True
    )
    if place.shape[1] > _MANY_COLUMNS and len(seeds) > 1:
        # Here any few points are the nearest to their own middle, so each is measured from the others'.
        squared[:2, seeds] *= (len(seeds) / (len(seeds) - 1)) ** 2
    orders = np.argsort(squared, axis=1, kind="stable")
    scores = (weights[:, orders].cumsum(axis=2) + priors[:, None, None]).max(axis=0)
    # Equally near points come in together.
    ordered = np.take_along_axis(squared, orders, axis=1)
    scores[:, :-1][ordered[:, 1:] <= ordered[:, :-1] * (1 + 1e-5)] = -np.inf
    # What lies beyond a wide gap is another group, if any.
    fewest = max(MIN_SIZE, len(seeds) * 3 // 4)
    gaps = np.flatnonzero(ordered[0, fewest:] > CONSTANTS.wide_gap**2 * ordered[0, fewest - 1 : -1])
    if len(gaps):
        scores[:, fewest + gaps[0] :] = -np.inf
    # Two centres were fitted to the seeds, and pay for each direction in which they could move.
    costs = np.zeros(len(scores))
    costs[:2] = math.log(2) * min(place.shape[1], len(seeds))
    center, last = np.unravel_index((scores - costs[:, None]).argmax(), scores.shape)
    return ScanWindow(orders[center, : last + 1], float(scores[center, last]), float(costs[center]))


def best_stretched_ball(
    stretch: Floats, place: Floats, seeds: Ints, weights: Floats, priors: Floats
) -> ScanWindow:
    """The same once the columns are multiplied by `stretch`. It is a second choice, and pays for that."""
    ball = best_ball(place * stretch, seeds, weights, priors)
    return replace(ball, cost=ball.cost + math.log(2))


def _enclosing_center(X: Floats) -> Floats:
    """Nearly that of the smallest ball round `X`, by ever shorter steps towards the furthest point."""
    center = X.mean(axis=0)
    for step in range(4, 16):
        center = center + (X[((X - center) ** 2).sum(axis=1).argmax()] - center) / step
    return center


def best_box(place: Floats, seeds: Ints, weights: Floats, priors: Floats) -> ScanWindow:
    """The box round the seeds, with its sides moved in turn to where it is heaviest."""
    low, high = place[seeds].min(axis=0), place[seeds].max(axis=0)
    within = (low <= place) & (place <= high)
    n_columns = place.shape[1]
    for column in [*range(n_columns)] * _BOX_ROUNDS:
        within[:, column] = True
        strip = np.flatnonzero(within.all(axis=1))
        values = place[strip, column]
        _, run, _ = heaviest_run(values[None], weights[:, strip], -priors)
        low[column], high[column] = values[run[0]], values[run[-1]]
        within[:, column] = (low[column] <= place[:, column]) & (place[:, column] <= high[column])
    inside = np.flatnonzero(within.all(axis=1))
    # Each further column brings about as many choices of side as the box has points.
    cost = (n_columns - 1) * math.log(len(inside))
    return ScanWindow(inside, float((weights[:, inside].sum(axis=1) + priors).max()), cost)


def heaviest_run(values: Floats | Ints, weights: Floats, costs: Floats) -> tuple[float, Ints, int]:
    """The heaviest run of points in the order of `values`: its weight, its points, and the row that won.

    `values` and `weights` broadcast to (h, m). Each of the h rows must win by its entry of `costs`.
    """
    orders = np.argsort(values, axis=1, kind="stable")
    weight, start, end, best = _heaviest_run(
        np.ascontiguousarray(values, float), orders, np.ascontiguousarray(weights, float), costs.astype(float)
    )
    return weight, orders[best % len(orders), start:end], best


@kernel
def _heaviest_run(
    values: Floats, orders: Ints, weights: Floats, costs: Floats
) -> tuple[float, int, int, int]:
    best_weight, best_start, best_end, best = -np.inf, 0, 1, 0
    for row in range(len(costs)):
        own, order, worth = values[row % len(values)], orders[row % len(orders)], weights[row % len(weights)]
        total, lowest, start = 0.0, 0.0, 0
        for end in range(1, len(order) + 1):
            total += worth[order[end - 1]]
            # A run cannot start or end among equal values.
            if end == len(order) or own[order[end]] > own[order[end - 1]]:
                if total - lowest - costs[row] > best_weight - costs[best]:
                    best_weight, best_start, best_end, best = total - lowest, start, end, row
                if total < lowest:
                    lowest, start = total, end
    return best_weight, best_start, best_end, best
