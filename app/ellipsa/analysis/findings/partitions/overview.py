"""How the classes lie overall."""

from itertools import combinations

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import sample_rows
from ellipsa.algorithms.sepc.impurities import nearest_classes
from ellipsa.data.dataset import Dataset

from .regions import Region

_SAMPLED_ROWS = 2_000
_BALANCED = 1.5
_MAX_INTERSECTED = 20
_OVERLAP_DEGREES = {"Little": 0.05, "Some": 0.2, "Much": 1.0}


def overview(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    """One line on class balance and overlap."""
    rows = wording.count(dataset.table.n_rows, "row")
    if len(dataset.classes) == 1:
        areas = f", in {wording.count(len(regions), 'competence area')}" if regions else ""
        return f"{rows} analysed as one class{areas}."
    line = f"{rows} in {len(dataset.classes)} classes, {_balance(dataset)}."
    return f"{line} {_overlap(dataset, regions)}" if regions else line


def _balance(dataset: Dataset) -> str:
    sizes = dataset.class_sizes
    ratio = sizes.max() / sizes.min()
    if ratio < _BALANCED:
        return "about balanced"
    largest, smallest = (wording.quoted(dataset.classes[i]) for i in (sizes.argmax(), sizes.argmin()))
    return f"{largest} outnumbering {smallest} {wording.number(ratio, 2)} to 1"


def _overlap(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    # The share of rows inside foreign ellipsoids would say more about the setting than about the table.
    rows = dataset.labelled[sample_rows(len(dataset.labelled), 10 * _SAMPLED_ROWS)]
    own, nearest = nearest_classes(dataset.X, dataset.y, rows, _SAMPLED_ROWS // 2)
    mixed = own != nearest
    degree = next(word for word, limit in _OVERLAP_DEGREES.items() if mixed.mean() <= limit)
    # A few rows in many columns fit disjoint ellipsoids whatever their labels, so the neighbours must agree.
    whole = degree == "Little" and len(regions) == len(dataset.classes) <= _MAX_INTERSECTED
    if whole and not any(a.ellipsoid.intersects(b.ellipsoid) for a, b in combinations(regions, 2)):
        return "They lie apart: each fits one ellipsoid, and no two meet."
    line = f"{degree} overlap: {wording.percent(mixed.mean())} of rows lie nearest to a row of another class"
    if len(dataset.classes) == 2 or not mixed.any():
        return line + "."
    pairs, counts = np.unique(np.sort([own[mixed], nearest[mixed]], axis=0), axis=1, return_counts=True)
    names = [wording.quoted(dataset.classes[i]) for i in pairs[:, counts.argmax()]]
    return f"{line}, most between {wording.listing(names)}."
