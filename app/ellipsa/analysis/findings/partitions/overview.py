"""How the classes lie overall."""

from itertools import combinations

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints, sample_rows
from ellipsa.algorithms.common.neighbours import nearest
from ellipsa.algorithms.sepc.scales import column_units
from ellipsa.data.dataset import Dataset

from .regions import Region, region_noun

_NEIGHBOURS, _QUERIES = 20_000, 2_000
_FEWEST_ROWS = 5
_MOST = 0.55
_BALANCED = 1.5
_MAX_INTERSECTED = 20
_OVERLAP_DEGREES = {"Little": 0.05, "Some": 0.2, "Much": 1.0}


def overview(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    """One line on class balance and overlap."""
    rows, label = wording.count(dataset.table.n_rows, "row"), wording.quoted(dataset.label or "")
    if len(dataset.classes) == 1:
        areas = f", in {wording.count(len(regions), region_noun(dataset))}" if len(regions) > 1 else ""
        only = f"whose {label} is always {wording.quoted(dataset.classes[0])}"
        return f"{rows} {only if dataset.label else 'with no label'}{areas}."
    if dataset.ranges:
        line = f"{rows}, with {label} cut into {len(dataset.classes)} ranges."
    else:
        line = f"{rows} in {len(dataset.classes)} classes, {_balance(dataset)}."
    # A class of one row has no neighbour of its own, so it says nothing of overlap.
    comparable = np.count_nonzero(dataset.class_sizes > 1) > 1
    return f"{line} {_overlap(dataset, regions)}" if regions and comparable else line


def _balance(dataset: Dataset) -> str:
    sizes = dataset.class_sizes
    ratio = sizes.max() / sizes.min()
    if ratio < _BALANCED:
        return "about balanced"
    largest, smallest = (wording.quoted(dataset.classes[i]) for i in (sizes.argmax(), sizes.argmin()))
    return f"{largest} outnumbering {smallest} {wording.number(ratio, 2)} to 1"


def _overlap(dataset: Dataset, regions: tuple[Region, ...]) -> str:
    # The share of rows inside foreign ellipsoids would say more about the setting than about the table.
    counts = _nearest_classes(dataset)
    judged = np.flatnonzero(counts.sum(axis=1))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    np.fill_diagonal(shares, 0)
    mixed, sizes = shares.sum(axis=1), dataset.class_sizes
    # Each class has an equal say, or a rare one could lie wholly inside a large one unremarked.
    degree = next(
        word for word, limit in _OVERLAP_DEGREES.items() if mixed[judged].sum() <= limit * len(judged)
    )
    # A few rows in many columns fit disjoint ellipsoids whatever their labels, so the neighbours must agree.
    whole = degree == "Little" and len(regions) == len(dataset.classes) <= _MAX_INTERSECTED
    if whole and not any(a.ellipsoid.intersects(b.ellipsoid) for a, b in combinations(regions, 2)):
        return "They lie apart: each fits one ellipsoid, and no two meet."
    if not mixed.any():
        return "Little overlap: every row that was checked lies nearest to one of its own kind."
    names = [wording.excerpt(name) for name in dataset.classes]
    worst, host = np.unravel_index(np.argmax(shares * (sizes >= _FEWEST_ROWS)[:, None]), shares.shape)
    if shares[worst, host] > _MOST and sizes[worst] >= _FEWEST_ROWS:
        return (
            f"{'Some' if degree == 'Little' else degree} overlap: most {names[worst]} rows lie among "
            f"{names[host]} rows ({wording.percent(shares[worst, host])} lie nearest to one)."
        )
    other = f"lie nearest to a row of {'the other' if len(names) == 2 else 'another'}"
    other += " range" if dataset.ranges else " class"
    if len(names) == 2 and sizes.max() >= _BALANCED * sizes.min():
        each = [f"{wording.percent(mixed[i])} of {names[i]} rows" for i in np.argsort(sizes)]
        return f"{degree} overlap: {wording.listing(each)} {other}."
    overall = np.average(mixed[judged], weights=sizes[judged])
    line = f"{degree} overlap: {wording.percent(overall)} of rows {other}"
    if len(names) == 2:
        return line + "."
    mingled = shares * sizes[:, None]
    pair = np.unravel_index(np.argmax(mingled + mingled.T), mingled.shape)
    return f"{line}, most between {wording.listing([names[i] for i in pair])}."


def _nearest_classes(dataset: Dataset) -> Ints:
    """(k, k) for some rows of each class, how many have their nearest neighbour in each class."""
    rows = dataset.labelled[sample_rows(len(dataset.labelled), _NEIGHBOURS)]
    X, y, k = dataset.X[rows], dataset.y[rows], len(dataset.classes)
    X = ((X - X.mean(axis=0)) / column_units(X)).astype(np.float32)
    members = [own for class_id in range(k) if len(own := np.flatnonzero(y == class_id)) > 1]
    queries = np.concatenate(
        [np.arange(0), *(own[sample_rows(len(own), _QUERIES // k + 1)] for own in members)]
    )
    first, second = nearest(X[queries], X, 2)[0].T
    cells = y[queries] * k + y[np.where(first == queries, second, first)]
    return np.bincount(cells, minlength=k * k).reshape(k, k)
