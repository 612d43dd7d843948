"""The plane in which a small group stands out best."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.projection.contrast import contrast_plane, ring_count
from ellipsa.data.dataset import Dataset

type GroupPlane = tuple[str, ...] | Floats
"""The names of two columns (one, if the table has no more), or a (d, 2) basis of the encoded space."""

_SAMPLE_ROWS = 2000
_EXTRA_COLUMNS = 3
_NAMED_AXES_BONUS = 2


def best_plane(dataset: Dataset, group: Ints, deciding: Sequence[str]) -> GroupPlane:
    """Two of the file's columns if they show the table rows `group` about as well as any plane does."""
    if len(dataset.features) == 1 or dataset.X.shape[1] == 1:
        return tuple(column.name for column in dataset.features[:2])
    others = np.setdiff1d(sample_rows(len(dataset.y), _SAMPLE_ROWS), group)
    own = dataset.y[others] == dataset.y[group[0]]
    inside, outside = dataset.X[group], dataset.X[others]
    basis = contrast_plane(inside, outside, own)
    best: GroupPlane = basis
    least = _NAMED_AXES_BONUS * (ring_count(inside @ basis, outside @ basis, own) + 1)
    if len(dataset.features) == 2 == dataset.X.shape[1]:
        least = np.inf

    weights = dataset.encoder.column_weights(basis[:, 0])
    heaviest = sorted(weights, key=lambda name: -abs(weights[name]))[:_EXTRA_COLUMNS]
    axes = {name: _axis(dataset, name, np.r_[group, others]) for name in (*deciding, *heaviest)}
    for pair in combinations(axes, 2):
        xy = np.column_stack([axes[name] for name in pair])
        crowding = ring_count(xy[: len(group)], xy[len(group) :], own)
        if crowding < least:
            best, least = pair, crowding
    return best


def _axis(dataset: Dataset, name: str, rows: Ints) -> Floats:
    """A column's standardised values, or codes, at `rows`."""
    values = dataset.table.column(name).values[rows].astype(float)
    known = ~np.isnan(values)
    values[~known] = np.median(values[known]) if known.any() else 0
    return (values - values.mean()) / (values.std() or 1)
