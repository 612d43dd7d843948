"""From a batch to its verdict, size, sentence and evidence."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.shift.compare import FEWEST_BATCH_ROWS, compare_batch
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.diagnosis.changes import LARGE
from ellipsa.algorithms.shift.reference import FEWEST_REFERENCE_ROWS, Reference, fit_reference
from ellipsa.algorithms.shift.result import ShiftResult
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings
from ellipsa.wording import count, listing

from .columns import ColumnPair
from .finding import WITHIN_USUAL, BatchFinding, Shift
from .sentences import Account, lost_clauses
from .watched import Cells, clocks, times_of

_COLUMNS_COMPARED = 3
_MOST_STRETCHES = 40


@dataclass(frozen=True, eq=False)
class Monitor:
    dataset: Dataset
    alpha: float
    seed: int
    _references: dict[tuple[str, ...], Reference] = field(default_factory=dict)

    @cached_property
    def watched(self) -> tuple[Column, ...]:
        """The features, and the columns of the user's model."""
        return (*self.dataset.features, *map(self.dataset.table.column, self.dataset.model_columns.names))

    @cached_property
    def _clocks(self) -> dict[str, Floats]:
        return clocks(self.dataset.table)

    @property
    def stretches(self) -> Ints | None:
        """For each row of a series, which stretch of it the row is in. None if rows are independent."""
        reference = self.reference(self.watched)
        if reference is None or reference.series is None:
            return None
        order = reference.series.order
        return np.argsort(order) * min(_MOST_STRETCHES, len(order)) // len(order)

    def reference(self, columns: tuple[Column, ...], progress: Progress = silent) -> Reference | None:
        """Prepared on first use, since a batch may lack the model's columns. None with too few rows."""
        names = tuple(column.name for column in columns)
        if names not in self._references and self.dataset.table.n_rows >= FEWEST_REFERENCE_ROWS:
            categorical = np.array([column.kind != "number" for column in columns])
            y, times = self.dataset.y if self.dataset.label else None, list(self._clocks.values())
            self._references[names] = fit_reference(
                Cells(columns), y, categorical, self.seed, progress, times, names
            )
        return self._references.get(names)

    def pairs(self, batch: Batch) -> list[ColumnPair]:
        """The watched columns beside the batch's. A batch need not have been scored by the user's model."""
        found = [(column, batch.table.by_name.get(column.name)) for column in self.watched]
        return [
            ColumnPair(column, own)
            for place, (column, own) in enumerate(found)
            if own and (place < len(self.dataset.features) or own.missing < batch.table.n_rows)
        ]

    def check(self, batch: Batch, progress: Progress = silent) -> BatchFinding:
        """The batch's finding as if it were the only one. Any thread may call."""
        pairs = self.pairs(batch)
        reference = self.reference(tuple(pair.reference for pair in pairs), part(progress, 0, 0))
        if reference is None or batch.table.n_rows < FEWEST_BATCH_ROWS:
            finding = self._untested(batch)
        else:
            finding = self._tested(batch, pairs, reference, progress)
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
        if self.dataset.table.n_rows < FEWEST_REFERENCE_ROWS:
            side, n_rows, fewest = "reference", self.dataset.table.n_rows, FEWEST_REFERENCE_ROWS
        remark = f"Too few rows to tell: the {side} has {count(n_rows, 'row')}, and the test needs {fewest}."
        scores = np.full(batch.table.n_rows, np.nan)
        return BatchFinding(
            batch.name, batch, "too few rows", remark, notices=batch.notices, row_scores=scores
        )

    def _tested(
        self, batch: Batch, pairs: list[ColumnPair], reference: Reference, progress: Progress
    ) -> BatchFinding:
        series, names = reference.series, [pair.name for pair in pairs]
        clock = None if series is None or series.clock is None else list(self._clocks)[series.clock]
        times = times_of(batch.table.by_name.get(clock)) if clock else None
        rows, y = np.column_stack([pair.after for pair in pairs]), batch.y if self.dataset.label else None
        result = compare_batch(reference, rows, y, self.alpha, part(progress, 0, 0.9), times)
        account = Account(result, pairs, self.dataset.classes, self.dataset.y, y)
        progress(0.9)
        shift = None
        if result.shifted:
            blamed = tuple(names[j] for j in result.columns)
            shift = Shift(account.clauses(), result.kinds, blamed, expanded=_expanded(result))
        progress(0.95)
        unwatched = [names[j] for j in np.flatnonzero(reference.cleaning.clocks)]
        basis, explanation = _basis(result, clock, batch.table.n_rows)
        return BatchFinding(
            batch.name,
            batch,
            "shifted" if result.shifted else "no shift found",
            _remark(result),
            shift,
            result.p_value,
            result.p_value,
            result.size,
            batch.notices,
            result.row_scores,
            result.unusual,
            result.expected_unusual,
            tuple(
                _compare(pairs[j]) for j in result.ranking[:_COLUMNS_COMPARED] if names[j] not in unwatched
            ),
            (
                *account.evidence(),
                *explanation,
                *([f"Not judged, as only counting time: {listing(unwatched)}."] if unwatched else []),
            ),
            result.usual_size,
            {
                name: size
                for name, size in zip(names, result.column_sizes.tolist(), strict=True)
                if name not in unwatched
            },
            basis,
        )


def fit_monitor(dataset: Dataset, settings: Settings, progress: Progress = silent) -> Monitor:
    monitor = Monitor(dataset, settings.alpha, settings.seed)
    monitor.reference(monitor.watched, progress)
    return monitor


def _remark(result: ShiftResult) -> str:
    if result.shifted:
        return "Differs, but no more than one of so many batches may by chance."
    if result.stretches is not None and result.differs:
        return WITHIN_USUAL
    if result.resampled:
        return "Its rows are the reference's own."
    return "Differs from the reference no more than chance explains."


def _basis(result: ShiftResult, clock: str | None, n_rows: int) -> tuple[str, tuple[str, ...]]:
    """What a stretch of a series was judged against: in a line, and in full."""
    if result.stretches is None:
        return "", ()
    order = f"in the order of {clock}" if clock else "in the file's order"
    why = (
        f"The reference's rows resemble their neighbours {order}. So a batch is shifted only if it differs "
        "more than the reference's own stretches do."
    )
    if (k := round(result.stretches)) >= CONSTANTS.fewest_stretches:
        return f"Judged against {k:,} stretches of the reference, {order}", (why,)
    enough = CONSTANTS.fewest_stretches
    shorter = round(result.stretches * n_rows) // enough
    remedy = f"a reference of {enough * n_rows:,} rows" + (
        f" or batches of {shorter:,}" if shorter >= FEWEST_BATCH_ROWS else ""
    )
    return f"Too few stretches to see any but gross faults: {remedy} would help", (
        f"{why} Fewer than {enough} are as long as this batch, so shorter ones stand in, which vary more.",
    )


def _expanded(result: ShiftResult) -> tuple[tuple[int, Ints, Ints], ...]:
    return tuple((e.label or 0, e.members, e.batch_rows) for e in result.ellipsoids if e.expanded)


def _compare(pair: ColumnPair) -> ColumnComparison:
    return compare_column({"batch": (pair.batch, None), "reference": (pair.reference, None)})
