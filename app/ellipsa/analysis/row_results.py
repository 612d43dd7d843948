"""What the analysis says about each row, as columns to stand beside the file's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.analysis.findings import FINDINGS
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column, Table
from ellipsa.project.edits import Edit
from ellipsa.project.settings import WORKERS

from .contract import Findings, Kind, RowColumn
from .result import Analysis

ROW_NUMBER = RowColumn("row", "The number that a spreadsheet shows for this row of the file.")
ROW_COLUMNS = {c.name: c for c in (ROW_NUMBER, *(c for kind in FINDINGS for c in kind.columns))}


@dataclass(frozen=True, eq=False)
class RowResults:
    table: Table
    columns: tuple[Column, ...]
    hashes: Mapping[Path, str]
    used_columns: frozenset[str]
    """The casefolded names of the file's columns that the analysis read."""
    edits: tuple[Edit, ...] = ()


def expected_columns(analysis: Analysis, batch: Batch | None) -> list[RowColumn]:
    """Those that `row_results` gives once the analysis is complete."""
    kinds = (kind for kind in FINDINGS if kind.applies(analysis.project, analysis.dataset))
    return list({column.name: column for kind in kinds for column in _declared(kind, batch)}.values())


def row_sources(analysis: Analysis, batch: Batch | None) -> list[Findings]:
    """The finished findings that have something to say of these rows."""
    return [found for kind, found in analysis.findings.items() if _declared(kind, batch)]


def row_results(analysis: Analysis, batch: Batch | None = None, progress: Progress = silent) -> RowResults:
    """For the batch's rows, or else the reference's."""
    each = in_parallel(
        lambda found, step: list(found.row_columns(batch, step)),
        row_sources(analysis, batch),
        progress,
        WORKERS,
    )
    columns = {column.name: column for given in each for column in given}
    dataset = analysis.dataset
    used = frozenset(name.casefold() for name, role in dataset.roles.items() if role != "ignored")
    edits = () if batch else analysis.project.edits
    return RowResults((batch or dataset).table, tuple(columns.values()), analysis.hashes, used, edits)


def _declared(kind: Kind[Any], batch: Batch | None) -> list[RowColumn]:
    return [column for column in kind.columns if column.of in ("both", "batch" if batch else "reference")]
