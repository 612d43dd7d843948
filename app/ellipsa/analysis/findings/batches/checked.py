"""All batches' verdicts, as a summary, cards, a trend and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Block, Card, Grid, Illustration, Severity, Verdict
from ellipsa.analysis.contract import Findings, number_column
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column
from ellipsa.wording.legible import encodable

from .finding import BatchFinding
from .monitor import Monitor

_REPORTED = 1000
_SEVERITIES: dict[str, Severity] = {"shifted": "alert", "no shift found": "good"}


@dataclass(frozen=True, eq=False)
class CheckedBatches(Findings):
    monitor: Monitor
    alone: tuple[BatchFinding, ...]
    """Each batch's own test, before the others are allowed for."""
    batches: tuple[BatchFinding, ...]

    def verdicts(self) -> list[Verdict]:
        shifted = sorted((b for b in self.batches if b.verdict == "shifted"), key=lambda batch: -batch.size)
        untested = [b.name for b in self.batches if b.verdict in ("unreadable", "too few rows")]
        tested = wording.count(len(self.batches) - len(untested), "batch", "batches")
        aside = f" {wording.listing(untested)} could not be tested." if untested else ""
        if len(untested) == len(self.batches):
            advice = "Mend or enlarge the untested batches, and check again."
            return [Verdict("Batches", aside.strip(), advice=advice)] if untested else []
        if not shifted:
            return [Verdict("Batches", f"No shift found in {tested}.{aside}", "good")]
        worst = shifted[0]
        most = ":" if len(shifted) == 1 else ", most of all"
        text = (
            f"{len(shifted):,} of {tested} shifted{most} {worst.name} "
            f"(a {worst.size_word} change), where {worst.summary}.{aside}"
        )
        columns = wording.listing(worst.columns[:2]) or "the data"
        advice = (
            f"Find out why {columns} changed in {worst.name}. Mend a fault at its source. "
            "If the change is real, add the batch to the reference and fit your model again."
        )
        return [Verdict("Batches", text, "alert", advice)]

    def cards(self) -> list[Card]:
        return [
            Card(
                f"{b.name} ({b.verdict}{f', {b.size_word}' if b.verdict == 'shifted' else ''})",
                (b.summary, *(f"Note: {notice}" for notice in b.notices)),
                _SEVERITIES.get(b.verdict, "plain"),
                b.evidence,
                b.comparisons,
                batch=index if b.batch else None,
                weight=b.size if b.verdict == "shifted" else -1 / (1 + b.size),
            )
            for index, b in enumerate(self.batches)
        ]

    def blocks(self) -> list[Block]:
        rows = [
            (
                *(str(number), b.name, b.verdict, b.size_word if b.verdict == "shifted" else ""),
                "" if b.adjusted_p_value is None else wording.p_value(b.adjusted_p_value),
                ", ".join(b.columns[:3]),
            )
            for number, b in enumerate(self.batches[:_REPORTED], start=1)
        ]
        grid = Grid(("", "Batch", "Verdict", "Change", "Adjusted", "Columns"), rows, total=len(self.batches))
        trend = Illustration(self, "The size of change of each batch, in order")
        return [trend, grid] if len(self.batches) > 1 else [grid] if self.batches else []

    def to_json(self) -> dict[str, Any]:
        return {"batches": list(map(_json, self.batches))}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        yield number_column("unusualness", next(b.row_scores for b in self.batches if b.batch is batch))


def _json(finding: BatchFinding) -> dict[str, Any]:
    fields = (
        *("verdict", "p_value", "adjusted_p_value", "columns", "size", "size_word"),
        *("kinds", "evidence", "accuracy", "reference_accuracy", "expected_unusual"),
    )
    return {
        "file": encodable(finding.name),
        "summary": encodable(finding.summary),
        "notices": list(map(encodable, finding.notices)),
        **{name: getattr(finding, name) for name in fields},
        "unusual_rows": np.sort(finding.batch.table.row_numbers[finding.unusual]) if finding.batch else [],
    }
