"""The columns, ranked by what the built-in model loses on held-out rows without them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints, sample_rows
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.validation.importance import permutation_importance, twin_groups
from ellipsa.analysis.findings.model.built_in import BuiltInModel
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings

from .bands import bands

_SCORED_ROWS = 80_000
"""For all the shuffles together."""
_ROWS_A_SHUFFLE = (200, 4000)
_COMPARED_ROWS = 2000
_BINS = 12


@dataclass(frozen=True, eq=False)
class Ranked:
    columns: tuple[Column, ...]
    """A column, and any that say nearly the same."""
    importance: float
    """Its share of the loss that all the shuffles add. 0 where that could be chance."""


def rank_columns(
    dataset: Dataset, model: BuiltInModel, settings: Settings, progress: Progress
) -> list[Ranked]:
    features = dataset.features
    groups = _twins(dataset, settings.seed)
    rows, weights = _sample(
        dataset, int(np.clip(_SCORED_ROWS // len(groups), *_ROWS_A_SHUFFLE)), settings.seed
    )

    def loss(scored: Ints, sources: Sequence[Ints], step: Progress) -> Floats:
        scores = model.predict(
            [column.take(source) for column, source in zip(features, sources, strict=True)], scored, step
        )
        if dataset.target is not None:
            assert scores.values is not None
            return np.abs(scores.values - dataset.target[scored])
        assert scores.probabilities is not None
        own = scores.probabilities[np.arange(len(scored)), dataset.y[scored]]
        return weights[dataset.y[scored]] * -np.log(np.maximum(own, 1e-6))

    found = permutation_importance(loss, rows, groups, settings.alpha, settings.seed, progress)
    found.sort(key=lambda one: (not one.real, -one.rise))
    total = sum(one.rise for one in found if one.real)
    return [
        Ranked(tuple(features[j] for j in one.columns), one.rise / total if one.real else 0.0)
        for one in found
    ]


def _sample(dataset: Dataset, size: int, seed: int) -> tuple[Ints, Floats]:
    """Labelled rows, with enough of a rare class to judge by, and each class's weight that undoes that."""
    sizes = dataset.class_sizes
    wanted = np.maximum(size * sizes // sizes.sum(), size // (2 * len(sizes)) + 1)
    by_class = np.split(
        dataset.labelled[np.argsort(dataset.y[dataset.labelled], kind="stable")], np.cumsum(sizes)
    )
    taken = [rows[sample_rows(len(rows), int(n), seed)] for rows, n in zip(by_class, wanted, strict=False)]
    return np.sort(np.concatenate(taken)), sizes / np.maximum(np.minimum(wanted, sizes), 1)


def _twins(dataset: Dataset, seed: int) -> list[tuple[int, ...]]:
    rows, features = sample_rows(len(dataset.y), _COMPARED_ROWS, seed), dataset.features
    values = np.column_stack([column.values[rows] for column in features]).astype(float)
    bins = np.column_stack([bands(column, rows, _BINS, len(rows) // 20 + 2).codes for column in features])
    return twin_groups(values, bins, np.array([column.kind == "number" for column in features]))
