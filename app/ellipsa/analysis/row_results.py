"""What the analysis says about each row, as columns to stand beside the file's own."""

from collections import ChainMap
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from operator import call
from pathlib import Path

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, shared, silent
from ellipsa.algorithms.sepc.model import SEPModel
from ellipsa.analysis.findings.batches.monitor import BatchFinding
from ellipsa.analysis.findings.clusters.areas import Clusters
from ellipsa.data.table import Column, Table
from ellipsa.project.settings import WORKERS

from .result import Analysis

ROW_NUMBER = "row"
MEANINGS = {
    ROW_NUMBER: "The number that a spreadsheet shows for this row of the file.",
    "partition": "The ellipsoid that the row belongs to, or for a new row the one that decides its class.",
    "prediction": "The class that the ellipsoids give the row. They were fitted on the reference's own rows.",
    "trust": "The chance that the prediction is right, judged on held-out rows.",
    "reason": "Where the row lies among the ellipsoids.",
    "membership": "How well the row fits its class, from 0 to 1. With no label: the class that it fits best.",
    "disjunct": "The small disjunct that the row is in.",
    "unusualness": "From 0 for a typical row to 1 for a row unlike any in the reference.",
}
_ROWS_AT_ONCE = 20_000
_DECIMALS = 3


@dataclass(frozen=True, eq=False)
class RowResults:
    table: Table
    columns: tuple[Column, ...]
    hashes: Mapping[Path, str]
    """Of the files as they were analysed."""
    used_columns: frozenset[str]
    """The names, in lower case, of the label and the features."""


def expected_results(analysis: Analysis, finding: BatchFinding | None) -> list[str]:
    """The names of the columns that `row_results` gives once the analysis is complete."""
    absent = {ROW_NUMBER, "disjunct"} if finding else {ROW_NUMBER}
    if len(analysis.dataset.classes) == 1:
        absent |= {"prediction", "trust", "reason", *(["partition"] if finding else [])}
    return [name for name in MEANINGS if name not in absent]


def row_results(
    analysis: Analysis, finding: BatchFinding | None = None, progress: Progress = silent
) -> RowResults:
    """For the reference's rows or a batch's, from those methods that have finished."""
    dataset = analysis.dataset
    batch = finding.batch if finding else None
    rows = batch or dataset
    y = np.full(len(rows.X), -1) if rows.y is None else rows.y
    methods = []
    if analysis.model and len(dataset.classes) > 1:
        methods.append(partial(_predictions, analysis.model, rows.X, dataset.classes))
    if analysis.clusters:
        methods.append(partial(_memberships, analysis.clusters, rows.X, y))
    with ThreadPoolExecutor(WORKERS) as workers:
        columns = dict(ChainMap(*workers.map(call, methods, shared(progress, len(methods)))))
    if finding and batch:
        columns |= _numbers(unusualness=finding.row_scores)
    else:
        nowhere = np.full(len(y), np.nan)
        regions = [region.rows for region in analysis.regions]
        found = [disjunct.rows for disjunct in analysis.found]
        deciding = columns["partition"].values if "partition" in columns else nowhere
        columns |= _numbers(partition=_numbered(regions, deciding), disjunct=_numbered(found, nowhere))
    ordered = tuple(columns[name] for name in MEANINGS if name in columns)
    used = frozenset(name.casefold() for name, role in dataset.roles.items() if role != "ignored")
    return RowResults(rows.table, ordered, analysis.hashes, used)


def _predictions(
    model: SEPModel, X: Floats, classes: tuple[str, ...], progress: Progress
) -> dict[str, Column]:
    label, reason = np.empty(len(X), np.int32), np.empty(len(X), np.int32)
    trust, partition = np.empty(len(X)), np.empty(len(X))
    reasons: dict[str, int] = {}
    for rows, step in _chunks(len(X), progress):
        predicted = model.predict(X[rows], step)
        label[rows], trust[rows], partition[rows] = predicted.label, predicted.trust, predicted.partition + 1
        # Rows in the same position among the ellipsoids share one sentence.
        position = (predicted.partition.astype(np.int64) << 32) + 2 * predicted.inside + predicted.contested
        _, examples, kinds = np.unique(position, return_index=True, return_inverse=True)
        codes = [reasons.setdefault(predicted.reason(int(row), classes), len(reasons)) for row in examples]
        reason[rows] = np.array(codes)[kinds]
    return {
        "prediction": Column("prediction", "text", label, classes),
        "reason": Column("reason", "text", reason, tuple(reasons)),
        **_numbers(trust=trust, partition=partition),
    }


def _memberships(clusters: Clusters, X: Floats, y: Ints, progress: Progress) -> dict[str, Column]:
    membership, unusualness = np.empty(len(X)), np.empty(len(X))
    for rows, step in _chunks(len(X), progress):
        scored = clusters.score(X[rows], step)
        classes = np.where(y[rows] < 0, scored.classes.argmax(axis=1), y[rows])
        membership[rows] = scored.classes[np.arange(len(classes)), classes]
        unusualness[rows] = scored.unusualness
    return _numbers(membership=membership, unusualness=unusualness)


def _chunks(n_rows: int, progress: Progress) -> list[tuple[slice, Progress]]:
    """The methods give a value for each row and class, which for all rows at once could fill the memory."""
    ends = [(start, min(start + _ROWS_AT_ONCE, n_rows)) for start in range(0, n_rows, _ROWS_AT_ONCE)]
    return [(slice(start, end), part(progress, start / n_rows, end / n_rows)) for start, end in ends]


def _numbered(groups: list[Ints], otherwise: Floats) -> Floats:
    numbers = otherwise.copy()
    for number, rows in enumerate(groups, start=1):
        numbers[rows] = number
    return numbers


def _numbers(**values: Floats) -> dict[str, Column]:
    return {name: Column(name, "number", np.round(column, _DECIMALS)) for name, column in values.items()}
