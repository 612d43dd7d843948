"""Rows that are identical but for their labels."""

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.data.dataset import Dataset
from ellipsa.data.rows.fingerprints import fingerprints


def conflicting_duplicates(dataset: Dataset) -> tuple[Ints, ...]:
    """Sets of table rows, largest first."""
    rows = dataset.labelled
    keys = fingerprints(dataset.features)[rows]
    _, first, sets = np.unique(keys, return_index=True, return_inverse=True)
    mixed = np.bincount(sets, dataset.y[rows] != dataset.y[rows[first]][sets]) > 0
    members = np.flatnonzero(mixed[sets])
    members = members[np.argsort(first[sets[members]], kind="stable")]
    found = np.split(rows[members], np.flatnonzero(np.diff(sets[members])) + 1) if len(members) else []
    return tuple(sorted(found, key=len, reverse=True))
