"""All batches' verdicts, as a summary, cards, a timeline and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.cards import Block, Card, Grid, Illustration, Verdict
from ellipsa.analysis.contract import Findings, number_column
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column
from ellipsa.wording.legible import encodable
from ellipsa.wording.severity import Severity

from .finding import BatchFinding, adjust
from .gauge import Gauge
from .monitor import Monitor
from .performance import Performance, performance_json
from .standing import Standing, standings
from .timeline import Timeline

_REPORTED = 1000
_WEIGHT_OF_SIZE = 0.02
"""The share of accuracy that a change of one deviation is ranked as, where no harm is known."""


@dataclass(frozen=True, eq=False)
class CheckedBatches(Findings):
    monitor: Monitor
    gauge: Gauge | None
    """None without a label."""
    alone: tuple[BatchFinding, ...]
    """Each batch's own test, before the others are allowed for."""
    performances: tuple[Performance | None, ...]

    @cached_property
    def batches(self) -> tuple[BatchFinding, ...]:
        return adjust(self.alone, self.monitor.alpha)

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        return standings(self.batches, self.performances, self.monitor.alpha)

    @cached_property
    def ranked(self) -> list[Standing]:
        return sorted(self.standings, key=lambda one: one.urgency, reverse=True)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.standings)

    def verdicts(self) -> list[Verdict]:
        untested = [one.finding.name for one in self.standings if one.severity == "plain"]
        aside = f" {wording.listing(untested)} could not be tested." if untested else ""
        if len(untested) == len(self.batches):
            advice = "Mend or enlarge the untested batches, and check again."
            return [Verdict("Batches", aside.strip(), advice=advice)] if untested else []
        tested = wording.count(len(self.batches) - len(untested), "batch", "batches")
        shifted, worst = sum(one.shifted for one in self.standings), self.ranked[0]
        if not (worst.shifted or worst.harm):
            usual = sum(batch.within_usual for batch in self.batches)
            differ = (
                f" {usual:,} {'differs' if usual == 1 else 'differ'}, but no more than usual."
                if usual
                else ""
            )
            basis = mode(one.finding.basis for one in self.standings if one.severity != "plain")
            text = f"No shift found in {tested}.{differ}{f' {basis}.' if basis else ''}{aside}"
            return [Verdict("Batches", text, "good")]
        finding, harm = worst.finding, worst.harm
        count = f"{shifted:,} of {tested} shifted." if shifted else f"No shift found in {tested}."
        if harm and not worst.shifted:
            text = f"{count} Yet in {finding.name}{', which has not,' if shifted else ''} {harm.clause}."
        else:
            subject = (
                f"{count} The worst is {finding.name}," if shifted > 1 else f"{count[:-1]}: {finding.name},"
            )
            subject = f"{finding.name} has shifted," if len(self.batches) == 1 else subject
            text = f"{subject} where {finding.headline}. "
            text += f"{harm.clause[0].upper()}{harm.clause[1:]}." if harm else f"It is {worst.outcome}."
        weight = min(1.0, max(harm.points / 100 if harm else 0, _WEIGHT_OF_SIZE * min(finding.size, 5)))
        severity: Severity = "alert" if shifted else "warning"
        brief = f"{count} The worst is {finding.name}.{aside}" if shifted > 1 and worst.shifted else ""
        return [Verdict("Batches", text + aside, severity, _advice(finding), weight, brief)]

    def cards(self) -> list[Card]:
        return self._cards

    @cached_property
    def _cards(self) -> list[Card]:
        return [one.card(weight=-rank) for rank, one in enumerate(self.ranked)]

    def blocks(self) -> list[Block]:
        if not self.batches:
            return []
        about = "Each batch's size of change, the model's performance, and how far each column has changed"
        chart = (
            [Illustration(self.timeline, about)] if len(self.batches) > 1 and self.timeline.columns else []
        )
        return [*chart, self._grid()]

    def _grid(self) -> Grid:
        did = self.timeline.performance
        heading = (
            [f"{'Error' if did.numeric else 'Accuracy'}, against {did.figure(did.reference)}"] if did else []
        )
        rows = [
            (
                *(str(one.place + 1), one.finding.name, one.finding.verdict),
                one.finding.size_word if one.shifted else "usual" * one.finding.within_usual,
                *([_figure(one.performance)] if did else []),
                "" if (p_value := one.finding.adjusted_p_value) is None else wording.p_value(p_value),
                ", ".join(one.finding.columns[:3]),
            )
            for one in self.ranked[:_REPORTED]
        ]
        return Grid(
            ("", "Batch", "Verdict", "Change", *heading, "Adjusted", "Columns"), rows, total=len(self.batches)
        )

    def to_json(self) -> dict[str, Any]:
        ranks = {one: rank for rank, one in enumerate(self.ranked, start=1)}
        return {"batches": [_json(one, ranks[one]) for one in self.standings]}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        yield number_column("unusualness", next(b.row_scores for b in self.batches if b.batch is batch))


def _advice(worst: BatchFinding) -> str:
    if worst.verdict != "shifted":
        return f"Check how the labels of {worst.name} were recorded. If they are right, fit your model again."
    return (
        f"Find out why {wording.listing(worst.columns[:2]) or 'the data'} changed in {worst.name}. "
        "Mend a fault at its source. "
        "If the change is real, add the batch to the reference, and fit again whatever was fitted on it."
    )


def _figure(did: Performance | None) -> str:
    if did is None:
        return ""
    return (
        f"{'' if did.measured else 'about '}{did.figure(did.best_known.value)}{' (built-in)' * did.stands_in}"
    )


def _json(standing: Standing, rank: int) -> dict[str, Any]:
    finding = standing.finding
    fields = (
        *("verdict", "p_value", "adjusted_p_value", "columns", "size", "size_word", "usual_size"),
        *("within_usual", "basis", "kinds", "evidence", "expected_unusual"),
    )
    return {
        "file": encodable(finding.name),
        "rank": rank,
        "summary": encodable(finding.summary),
        "headline": encodable(finding.headline),
        "lines": list(map(encodable, finding.lines)),
        "notices": list(map(encodable, finding.notices)),
        **{name: getattr(finding, name) for name in fields},
        "column_sizes": dict(finding.column_sizes),
        **performance_json(standing.performance),
        "unusual_rows": np.sort(finding.batch.table.row_numbers[finding.unusual]) if finding.batch else [],
    }
