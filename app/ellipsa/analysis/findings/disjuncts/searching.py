"""The costly step. It needs no partition, model or setting, so it runs beside those and outlives them."""

from dataclasses import dataclass

import numpy as np

from ellipsa.algorithms.common.arrays import Floats
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.disjuncts.search import Search, search_table
from ellipsa.data.dataset import Dataset
from ellipsa.data.encoding.encoder import fit_encoder
from ellipsa.project.settings import WORKERS


@dataclass(frozen=True, eq=False)
class TableSearch:
    search: Search
    """Its rows are the dataset's labelled ones."""
    names: tuple[str, ...]
    """The file's column behind each of its columns."""


def search_disjuncts(dataset: Dataset, progress: Progress = silent) -> TableSearch:
    """Numbers are searched as encoded, and categories as their own codes, with no level pooled."""
    categories = [column for column in dataset.features if column.kind != "number"]
    X, names = _numbers(dataset, part(progress, 0, 0.05))
    if categories:
        X = np.column_stack([X, *(column.values for column in categories)])
    rows = slice(None) if len(dataset.labelled) == len(X) else dataset.labelled
    coded = range(len(names), X.shape[1])
    search = search_table(X[rows], dataset.y[rows], part(progress, 0.05, 1), WORKERS, coded)
    return TableSearch(search, names + tuple(column.name for column in categories))


def _numbers(dataset: Dataset, progress: Progress) -> tuple[Floats, tuple[str, ...]]:
    numbers = [column for column in dataset.features if column.kind == "number"]
    if len(numbers) == len(dataset.features):
        return dataset.X, dataset.encoder.sources
    if not numbers:
        return dataset.X[:, :0], ()
    # Components, and blanks filled in from other columns, would carry the categories' gaps into the numbers.
    encoder = fit_encoder(numbers, dataset.y, part(progress, 0, 0.5))
    return encoder.encode_training(numbers, part(progress, 0.5, 1)), encoder.sources
