"""How well a plane sets a group of rows apart, and the plane that does it best."""

import numpy as np
from scipy.linalg import eigh

from ellipsa.algorithms.common.arrays import Bools, Floats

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
