"""From a batch to its verdict, size, sentence and evidence."""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.shift.compare import FEWEST_BATCH_ROWS, compare_batch
from ellipsa.algorithms.shift.diagnosis.changes import LARGE
from ellipsa.algorithms.shift.reference import FEWEST_REFERENCE_ROWS, Reference, fit_reference, rows_to_test
from ellipsa.algorithms.shift.result import ShiftResult
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.data.batch import Batch
from ellipsa.data.columns.conversion import as_categories
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings
from ellipsa.wording import count

from .columns import ColumnPair, cells_of
from .finding import BatchFinding, Shift
from .sentences import Account, lost_clauses

_COLUMNS_COMPARED = 3


@dataclass(frozen=True, eq=False)
class Monitor:
    dataset: Dataset
    alpha: float
    watched: tuple[Column, ...]
    sampled: Ints
    """The table rows that `reference` was given."""
    reference: Reference | None
    """None if the table has too few rows."""

    def check(self, batch: Batch, progress: Progress = silent) -> BatchFinding:
        """The batch's finding as if it were the only one. Any thread may call."""
        if self.reference is None or batch.table.n_rows < FEWEST_BATCH_ROWS:
            finding = self._untested(batch)
        else:
            finding = self._tested(batch, self.reference, progress)
        lost = (*batch.missing_columns, *batch.emptied_columns)
        if not lost:
            return finding
        others = [name for name in finding.columns if name not in lost]
        clauses = lost_clauses(batch.missing_columns, batch.emptied_columns, others)
        shift = Shift(clauses, ("columns",), (*lost, *others), certain=True)
        sizes = {**finding.column_sizes, **{n: max(finding.column_sizes.get(n, 0), LARGE) for n in lost}}
        return replace(
            finding, verdict="shifted", shift=shift, size=max(finding.size, LARGE), column_sizes=sizes
        )

    def _untested(self, batch: Batch) -> BatchFinding:
        side, n_rows, fewest = "batch", batch.table.n_rows, FEWEST_BATCH_ROWS
        if self.reference is None:
            side, n_rows, fewest = "reference", self.dataset.table.n_rows, FEWEST_REFERENCE_ROWS
        remark = f"Too few rows to tell: the {side} has {count(n_rows, 'row')}, and the test needs {fewest}."
        scores = np.full(batch.table.n_rows, np.nan)
        return BatchFinding(
            batch.name, batch, "too few rows", remark, notices=batch.notices, row_scores=scores
        )

    def _tested(self, batch: Batch, reference: Reference, progress: Progress) -> BatchFinding:
        pairs = [ColumnPair(column, _counterpart(column, batch)) for column in self.watched]
        rows = np.column_stack([cells_of(pair.batch) for pair in pairs])
        y = batch.y if self.dataset.label else None
        result = compare_batch(reference, rows, y, self.alpha, part(progress, 0, 0.9))
        account = Account(result, pairs, self.dataset.classes, self.dataset.y, y)
        names = tuple(self.watched[j].name for j in result.columns)
        progress(0.9)
        shift = Shift(account.clauses(), result.kinds, names, expanded=self._expanded(result))
        progress(0.95)
        return BatchFinding(
            batch.name,
            batch,
            "shifted" if result.shifted else "no shift found",
            "It differs from the reference, but no more than one of so many batches may by chance."
            if result.shifted
            else "It differs from the reference no more than chance explains.",
            shift if result.shifted else None,
            result.p_value,
            result.p_value,
            result.size,
            batch.notices,
            result.row_scores,
            result.unusual,
            result.expected_unusual,
            result.accuracy,
            result.reference_accuracy,
            tuple(_compare(pairs[j]) for j in result.ranking[:_COLUMNS_COMPARED]),
            account.evidence(),
            result.usual_size,
            dict(zip((column.name for column in self.watched), result.column_sizes.tolist(), strict=True)),
        )

    def _expanded(self, result: ShiftResult) -> tuple[tuple[int, Ints, Ints], ...]:
        grown = [found for found in result.ellipsoids if found.expanded]
        return tuple((found.label or 0, self.sampled[found.members], found.batch_rows) for found in grown)


def fit_monitor(dataset: Dataset, settings: Settings, progress: Progress = silent) -> Monitor:
    watched = (*dataset.features, *_constants(dataset))
    sampled = rows_to_test(dataset.table.n_rows, len(watched), settings.seed)
    reference = None
    if len(sampled) >= FEWEST_REFERENCE_ROWS:
        rows = np.column_stack([cells_of(column.take(sampled)) for column in watched])
        categorical = np.array([column.kind != "number" for column in watched])
        y = dataset.y[sampled] if dataset.label else None
        reference = fit_reference(rows, y, categorical, settings.seed, progress)
    return Monitor(dataset, settings.alpha, watched, sampled, reference)


def _constants(dataset: Dataset) -> list[Column]:
    """Columns that are ignored only for having one value. A batch in which they vary has shifted."""
    ignored = [
        name
        for name, role in dataset.roles.items()
        if role == "ignored" and name not in dataset.options.roles
    ]
    return [as_categories(column) for column in map(dataset.table.column, ignored) if column.is_constant]


def _counterpart(column: Column, batch: Batch) -> Column:
    """The batch's column, in the same codes. A constant that the batch leaves out counts as unchanged."""
    if column.name not in batch.table.by_name:
        return column.take(np.random.default_rng(0).integers(len(column.values), size=batch.table.n_rows))
    found = batch.table.column(column.name)
    return as_categories(found, column.levels) if column.is_constant and column.kind != "number" else found


def _compare(pair: ColumnPair) -> ColumnComparison:
    return compare_column({"batch": (pair.batch, None), "reference": (pair.reference, None)})
