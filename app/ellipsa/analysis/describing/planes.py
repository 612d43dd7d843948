"""The plane in which a small group stands out best."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.linalg import eigh

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.data.dataset import Dataset

type Plane = tuple[str, ...] | Floats
"""The names of two columns (one, if the table has no more), or a (d, 2) basis of the encoded space."""

_SAMPLE_ROWS = 2000
_EXTRA_COLUMNS = 3
_OWN_CLASS_WEIGHT = 4
"""A row of the group's own class hides it more than one of another colour."""
_NAMED_AXES_BONUS = 2


def best_plane(dataset: Dataset, group: Ints, deciding: Sequence[str]) -> Plane:
    """Two of the file's columns if they show the table rows `group` about as well as any plane does."""
    if len(dataset.features) == 1 or dataset.X.shape[1] == 1:
        return tuple(column.name for column in dataset.features[:2])
    others = np.setdiff1d(sample_rows(len(dataset.y), _SAMPLE_ROWS), group)
    own = dataset.y[others] == dataset.y[group[0]]
    inside, outside = dataset.X[group], dataset.X[others]
    basis = _basis(inside, outside, own)
    best: Plane = basis
    least = _NAMED_AXES_BONUS * (_crowding(inside @ basis, outside @ basis, own) + 1)
    if len(dataset.features) == 2 == dataset.X.shape[1]:
        least = np.inf

    weights = dataset.encoder.column_weights(basis[:, 0])
    heaviest = sorted(weights, key=lambda name: -abs(weights[name]))[:_EXTRA_COLUMNS]
    axes = {name: _axis(dataset, name, np.r_[group, others]) for name in (*deciding, *heaviest)}
    for pair in combinations(axes, 2):
        xy = np.column_stack([axes[name] for name in pair])
        crowding = _crowding(xy[: len(group)], xy[len(group) :], own)
        if crowding < least:
            best, least = pair, crowding
    return best


def _basis(inside: Floats, outside: Floats, own: Bools) -> Floats:
    """The two directions in which the other rows lie furthest from the group, for the group's own spread."""
    center = inside.mean(axis=0)
    offsets = (outside - center) * np.sqrt(np.where(own, _OWN_CLASS_WEIGHT, 1))[:, None]
    spread = np.cov(inside.T)
    # A few rows are flat in most directions, by chance: shrink, or the group would be drawn as one point.
    d = len(spread)
    spread += np.eye(d) * (np.trace(spread) / d * max(1, d / len(inside)) + 1e-3)
    basis = eigh(offsets.T @ offsets, spread)[1][:, [-1, -2]]
    return basis / np.maximum((outside @ basis).std(axis=0), 1e-9)


def _axis(dataset: Dataset, name: str, rows: Ints) -> Floats:
    """A column's standardised values, or codes, at `rows`."""
    values = dataset.table.column(name).values[rows].astype(float)
    known = ~np.isnan(values)
    values[~known] = np.median(values[known]) if known.any() else 0
    return (values - values.mean()) / (values.std() or 1)


def _crowding(inside: Floats, outside: Floats, own: Bools) -> float:
    """The weighted count of other rows in a ring drawn round the group, with some margin."""
    center = inside.mean(axis=0)
    precision = np.linalg.inv(np.cov(inside.T) + 0.003 * np.eye(2))
    reach, distances = (((xy - center) @ precision * (xy - center)).sum(axis=1) for xy in (inside, outside))
    return float(np.where(own, _OWN_CLASS_WEIGHT, 1)[distances <= 1.5 * max(reach.max(), 1)].sum())
