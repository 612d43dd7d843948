"""How well a plane sets a group of rows apart, and the plane that does it best."""

import numpy as np
from scipy.linalg import eigh

from ellipsa.algorithms.common.arrays import Bools, Floats

_ROUNDS = 5
_OWN_CLASS_WEIGHT = 4
"""A row of the group's own class hides it more than one of another colour."""


def contrast_plane(inside: Floats, outside: Floats, own: Bools) -> Floats:
    """The two directions in which the other rows lie furthest from the group, for the group's own spread."""
    center = inside.mean(axis=0)
    offsets = (outside - center) * np.sqrt(np.where(own, _OWN_CLASS_WEIGHT, 1))[:, None]
    spread = np.cov(inside.T)
    # A few rows are flat in most directions, by chance: shrink, or the group would be drawn as one point.
    d = len(spread)
    spread += np.eye(d) * (np.trace(spread) / d * max(1, d / len(inside)) + 1e-3)
    basis = eigh(offsets.T @ offsets, spread)[1][:, [-1, -2]]
    return basis / np.maximum((outside @ basis).std(axis=0), 1e-9)


def ring_count(inside: Floats, outside: Floats, own: Bools) -> float:
    """The weighted count of other rows in a ring drawn round the group, with some margin."""
    center = inside.mean(axis=0)
    precision = np.linalg.inv(np.cov(inside.T) + 0.003 * np.eye(2))
    reach, distances = (((xy - center) @ precision * (xy - center)).sum(axis=1) for xy in (inside, outside))
    return float(np.where(own, _OWN_CLASS_WEIGHT, 1)[distances <= 1.5 * max(reach.max(), 1)].sum())


def parting_plane(inside: Floats, outside: Floats) -> Floats:
    """The (d, 2) plane in which fewest of the `outside` rows lie among those `inside`, a group of any size.

    Each round weighs the rows that still intrude more heavily, so that the plane turns to part them too.
    """
    center, d = inside.mean(axis=0), inside.shape[1]
    members, offsets = inside - center, outside - center
    spread = members.T @ members / len(inside)
    spread += np.eye(d) * (np.trace(spread) / d * max(0.2, d / len(inside)) + 1e-3)
    # A far row is parted already, and must not draw the plane to itself.
    distances = (offsets @ np.linalg.inv(spread) * offsets).sum(axis=1)
    weights, best, fewest = 1 / np.maximum(distances, np.median(distances) + 1e-9) ** 2, np.eye(d, 2), np.inf
    for _ in range(_ROUNDS):
        scatter = offsets.T * (weights / weights.sum()) @ offsets
        by_spread = eigh(scatter, spread)[1][:, [-1, -2]]
        by_mean = np.linalg.solve(spread + scatter, -weights @ offsets)
        for plane in (np.column_stack([by_mean, _most_unlike(by_spread, by_mean, spread)]), by_spread):
            plane = plane / np.maximum(np.vstack([members @ plane, offsets @ plane]).std(axis=0), 1e-9)
            intruding = _intruding(members @ plane, offsets @ plane)
            if intruding.sum() < fewest:
                best, fewest, intruders = plane, int(intruding.sum()), intruding
        weights[intruders] *= 2.5
    return _unsheared(best, members, offsets)


def _unsheared(plane: Floats, members: Floats, others: Floats) -> Floats:
    """The same plane, with the group to the right of the others, and the rows spread evenly over it."""
    xy = np.vstack([members, others]) @ plane
    variances, axes = eigh(np.cov(xy.T) + 1e-6 * np.eye(2))
    plane = plane @ axes / np.sqrt(variances)
    x, y = gap = -others.mean(axis=0) @ plane
    return plane @ np.array([[x, -y], [y, x]]) / np.hypot(x, y) if gap.any() else plane


def _most_unlike(plane: Floats, direction: Floats, spread: Floats) -> Floats:
    """The direction in `plane` that is uncorrelated with `direction` within the group."""
    first, second = plane.T @ spread @ direction
    return plane @ (second, -first) if first or second else plane[:, 0]


def _intruding(members: Floats, others: Floats) -> Bools:
    """For places taken from the members' centre."""
    precision = np.linalg.inv(members.T @ members / len(members) + 0.003 * np.eye(2))
    reach, distances = ((xy @ precision * xy).sum(axis=1) for xy in (members, others))
    return distances <= max(np.quantile(reach, 0.98), 1)
