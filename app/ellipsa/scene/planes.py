"""Which plane a view asks for, and the plainest one that shows the classes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.projection.contrast import parting_plane
from ellipsa.algorithms.projection.directions import (
    neighbour_agreement,
    principal_plane,
    separating_plane,
)
from ellipsa.algorithms.projection.neighbours import FEWEST_ROWS, neighbour_layout
from ellipsa.analysis.result import Analysis
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.view import Plane

from .axes import Axis
from .projection import (
    Projection,
    blend_and_column,
    bulk_frame,
    column_projection,
    linear_projection,
    telling_columns,
)
from .selection import card_name

LAID_OUT_ROWS = 10_000
_ROWS_A_COLUMN = 3
_JUDGED_ROWS = 1_200
_PARTED_ROWS = 3_000
_KEPT_MERIT = 0.95
"""A plane with the file's own columns as axes is preferred if it keeps this much of the best one's merit."""
_TRIED_COLUMNS = 4
_MOST_CORRELATION = 0.55
_MOST_LEVELS = 12
_EVEN_SPREAD = 0.12


def plane_projection(analysis: Analysis, plane: Plane, progress: Progress = silent) -> Projection:
    dataset = analysis.dataset
    if plane.kind == "columns":
        return column_projection(dataset, plane.columns)
    if plane.kind == "principal":
        return principal_projection(dataset)
    if plane.kind == "neighbours":
        return neighbours_projection(dataset, progress)
    if plane.kind == "region" and plane.region is not None:
        return _region_projection(analysis, plane.region)
    if plane.card and (card := analysis.card(plane.card)) and card.plane is not None:
        if isinstance(card.plane, np.ndarray):
            return linear_projection(
                dataset, card.plane, f"the plane where {card_name(plane.card)} stands out"
            )
        return column_projection(dataset, card.plane)
    return best_projection(dataset, progress)


type _Projecting = Callable[[Dataset, Progress], Projection]


def _kept(project: _Projecting) -> _Projecting:
    """Computed once a dataset, since the user comes back to it."""
    kept: WeakKeyDictionary[Dataset, Projection] = WeakKeyDictionary()

    @wraps(project)
    def once(dataset: Dataset, progress: Progress = silent) -> Projection:
        if dataset not in kept:
            kept[dataset] = project(dataset, progress)
        return kept[dataset]

    return once


@_kept
def best_projection(dataset: Dataset, progress: Progress) -> Projection:
    """The plane that separates the classes best, with the file's own columns as axes where they will do."""
    if len(dataset.features) <= 2:
        return column_projection(dataset, [column.name for column in dataset.features])
    if len(dataset.classes) < 2 or dataset.X.shape[1] < 2:
        return principal_projection(dataset)
    basis = separating_plane(dataset.X, dataset.y, dataset.labelled)
    rows = _judged_rows(dataset)
    y, blends = dataset.y[rows], dataset.X[rows] @ basis
    last = len(dataset.classes) - 1 if dataset.ranges else dataset.class_sizes.argmin()
    if (y == last).any() and blends[y == last, 0].mean() < blends[:, 0].mean():
        basis = basis * (-1, 1)
    if len(dataset.labelled) < _ROWS_A_COLUMN * dataset.X.shape[1]:
        doubt = "With so few rows for so many columns, even unrelated classes would lie apart here."
        caption = f"The plane that best separates the classes. {doubt}"
        return replace(linear_projection(dataset, basis, ""), caption=caption)

    def merit(across: Floats, up: Floats) -> float:
        progress(0)
        xy = np.column_stack([across, up])
        return neighbour_agreement(xy / np.maximum(xy.std(axis=0), 1e-9), y) - 1 / len(np.unique(y))

    enough = _KEPT_MERIT * merit(*blends.T)
    columns = dict(_plain_axes(dataset, rows))
    pairs = {
        pair: merit(*map(columns.__getitem__, pair))
        for pair in combinations(list(columns)[:_TRIED_COLUMNS], 2)
    }
    if pairs and max(pairs.values()) >= enough:
        projection = column_projection(dataset, max(pairs, key=pairs.__getitem__))
        parted = f"which part the {_groups(dataset)} about as well as all"
        lead = f"Two of {len(dataset.features):,} columns, {parted}."
        return replace(projection, caption=" ".join([lead, *projection.caption.split(". ", 1)[1:]]))
    for name, values in sorted(columns.items(), key=lambda entry: -_evenness(entry[1])):
        adds = _is_continuous(dataset.table.column(name), rows) and _unlike(blends[:, 0], values)
        if adds and merit(blends[:, 0], values) >= enough:
            description = f"the blend of columns that best separates the {_groups(dataset)}"
            return blend_and_column(dataset, basis[:, 0], name, description)
    return linear_projection(dataset, basis, f"the plane that best separates the {_groups(dataset)}")


def principal_projection(dataset: Dataset) -> Projection:
    if dataset.X.shape[1] < 2:
        return column_projection(dataset, [dataset.features[0].name])
    description = "the plane in which they vary most"
    return replace(linear_projection(dataset, principal_plane(dataset.X), description), principal=True)


@_kept
def neighbours_projection(dataset: Dataset, progress: Progress) -> Projection:
    X = dataset.X
    if len(X) < FEWEST_ROWS or X.shape[1] < 2:
        plain = principal_projection(dataset)
        return replace(plain, caption=f"The table is too small to lay out by neighbours. {plain.caption}")
    rows = _laid_out_rows(dataset)
    share = len(rows) / (len(rows) + (len(X) - len(rows)) / 100)
    layout = neighbour_layout(X[rows], part(progress, 0, share))
    xy = layout.place(X, part(progress, share, 1)) if len(rows) < len(X) else layout.xy.copy()
    xy[rows] = layout.xy
    caption = "Like rows lie together (t-SNE). Directions, the sizes of groups and their gaps mean nothing."
    if len(rows) < len(X):
        caption += (
            f" {wording.count(len(rows), 'row')} are laid out, and the others put beside their nearest."
        )
    axis = Axis((), numbered=False)
    return Projection(xy, (axis, axis), bulk_frame(xy), caption, lambda _, X: layout.place(X), bent=True)


def _region_projection(analysis: Analysis, index: int) -> Projection:
    dataset, region = analysis.dataset, analysis.regions[index]
    if dataset.X.shape[1] < 2:
        return principal_projection(dataset)
    others = (dataset.y != region.class_id) & (dataset.y >= 0)
    rest = f"the other {_groups(dataset)}"
    if not others.any():
        others, rest = np.ones(len(dataset.y), bool), "the other rows"
        others[region.rows] = len(region.rows) == len(others)
    inside, outside = (
        dataset.X[rows[sample_rows(len(rows), _PARTED_ROWS)]]
        for rows in (region.rows, np.flatnonzero(others))
    )
    description = f"the plane that best parts {analysis.region_noun} {index + 1} from {rest}"
    return linear_projection(dataset, parting_plane(inside, outside), description)


def _evenness(values: Floats) -> float:
    """The share of their range that the middle half of the values covers."""
    low, first, third, high = np.quantile(values, (0, 0.25, 0.75, 1))
    return float((third - first) / (high - low or 1))


def _unlike(first: Floats, second: Floats) -> bool:
    """Whether rows would fill the plane of the two, and not lie along its diagonal."""
    return abs(np.cov(first, second, bias=True)[0, 1]) < _MOST_CORRELATION * first.std() * second.std()


def _groups(dataset: Dataset) -> str:
    return f"ranges of {dataset.label}" if dataset.ranges else "classes"


def _of_each_class(dataset: Dataset, at_most: int) -> Ints:
    each = (np.flatnonzero(dataset.y == label) for label in range(len(dataset.classes)))
    return np.concatenate([rows[sample_rows(len(rows), at_most)] for rows in each])


def _judged_rows(dataset: Dataset) -> Ints:
    """As many of each class as it has, up to an equal share, so that a rare one is judged as surely."""
    return _of_each_class(dataset, max(_JUDGED_ROWS // len(dataset.classes), 20))


def _laid_out_rows(dataset: Dataset) -> Ints:
    """A sample with some rows of even the rarest class, which could not be placed without any."""
    if len(dataset.y) <= LAID_OUT_ROWS:
        return np.arange(len(dataset.y))
    some = _of_each_class(dataset, LAID_OUT_ROWS // 50 // len(dataset.classes) + 1)
    others = np.setdiff1d(np.arange(len(dataset.y)), some, assume_unique=True)
    return np.sort(np.r_[some, others[sample_rows(len(others), LAID_OUT_ROWS - len(some))]])


def _plain_axes(dataset: Dataset, rows: Ints) -> Iterator[tuple[str, Floats]]:
    """The telling columns that make a readable axis, each with the places of `rows` on it."""
    for seed, name in enumerate(telling_columns(dataset)[: 3 * _TRIED_COLUMNS]):
        column = dataset.table.column(name)
        values = column.values[rows]
        if _is_continuous(column, rows):
            values = values / np.nanmax(np.abs(values))
            known = values[~np.isnan(values)]
            if _evenness(known) >= _EVEN_SPREAD and len(known) > 0.7 * len(rows):
                yield name, np.nan_to_num(values, nan=known.min() - 0.1 * np.ptp(known))
        elif len(column.levels) <= _MOST_LEVELS:
            ranks = np.unique(values, return_inverse=True)[1]
            yield name, ranks + np.random.default_rng(seed).uniform(-0.3, 0.3, len(rows))


def _is_continuous(column: Column, rows: Ints) -> bool:
    return column.kind == "number" and len(np.unique(column.values[rows])) > _MOST_LEVELS
