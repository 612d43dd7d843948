"""Weak spots as findings: a rule, its error against the rest, its kind, and where to look."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.rules.conditions import meeting
from ellipsa.algorithms.rules.weak_spots import FEWEST_ROWS, LARGEST_SHARE, find_weak_spots
from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.contract import Findings, number_column
from ellipsa.analysis.describing.differences import differences
from ellipsa.analysis.describing.rules import Rule, rule_from
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.data.batch import Batch
from ellipsa.data.table import Column
from ellipsa.project.settings import Settings

from .corrections import Correction, best_corrections

_TOPIC = "Weak spots"


@dataclass(frozen=True, eq=False)
class Spot:
    model: Model
    rule: Rule
    rows: Ints
    """The table rows that meet the rule and have a label and a prediction, the highest loss first."""
    error: float
    """The share of them that is wrong, or their mean absolute residual."""
    p_value: float
    correction: Correction
    plane: tuple[str, ...]

    @property
    def kind(self) -> Literal["overlap", "mendable"]:
        return "mendable" if self.correction.helps else "overlap"

    @property
    def share_of_rows(self) -> float:
        return len(self.rows) / len(self.model.judged)

    @property
    def share_of_errors(self) -> float:
        return min(1.0, round(self.share_of_rows * self.error / self.model.mean_loss, 12))

    @cached_property
    def error_elsewhere(self) -> float:
        elsewhere = np.ones(len(self.model.loss), bool)
        elsewhere[self.rows] = False
        return float(np.nanmean(self.model.loss[elsewhere]))

    @property
    def shares(self) -> str:
        rows, errors = wording.percent(self.share_of_rows), wording.percent(self.share_of_errors)
        return f"{rows} of the rows and {errors} of the error{'' if self.model.numeric else 's'}"

    @property
    def failing(self) -> str:
        """Such as 'your model gets 35% of these 2,128 rows wrong, against 13% elsewhere'."""
        name, rows = self.model.name, f"these {len(self.rows):,} rows"
        here, elsewhere = self._amount(self.error), self._amount(self.error_elsewhere)
        if self.model.numeric:
            return f"{name} is off by {here} on average in {rows}, against {elsewhere} elsewhere"
        return f"{name} gets {here} of {rows} wrong, against {elsewhere} elsewhere"

    @property
    def diagnosis(self) -> str:
        if self.correction.helps:
            return "It can be mended: the model is consistently off here."
        cause = "These columns do not explain it" if self.model.numeric else "The classes overlap here"
        return f"{cause}, so more columns are needed."

    @cached_property
    def card(self) -> Card:
        saved = wording.percent(self.correction.saving)
        tried = f"removes {saved} of this error" if self.correction.helps else "does not do clearly better"
        return Card(
            str(self.rule),
            (f"{wording.capitalised(self.failing)}.", f"They are {self.shares}.", self.diagnosis),
            "warning",
            details=(
                f"{self._usual_mistake()} A correction from the same columns {tried} on held-out rows.",
                wording.p_value(self.p_value),
            ),
            rows=self.rows,
            plane=self.plane,
            colour_by="errors",
            weight=self.share_of_errors,
        )

    def to_json(self) -> dict[str, Any]:
        fields = ("error", "error_elsewhere", "share_of_errors", "p_value", "kind")
        return {
            **self.rule.to_json(),
            "rows": np.sort(self.model.dataset.table.row_numbers[self.rows]),
            **{name: getattr(self, name) for name in fields},
            "sentence": self.card.sentence,
        }

    def _amount(self, error: float) -> str:
        return wording.number(error) if self.model.numeric else wording.percent(error)

    def _usual_mistake(self) -> str:
        dataset, scores = self.model.dataset, self.model.scores
        if scores.values is not None and dataset.target is not None:
            residuals = (scores.values - dataset.target)[self.rows]
            side, count = max(
                ("high", (residuals > 0).sum()), ("low", (residuals < 0).sum()), key=lambda s: s[1]
            )
            return f"It predicts too {side} in {wording.percent(count / len(residuals))} of them."
        wrong = self.rows[self.model.wrong[self.rows]]
        true = int(np.bincount(dataset.y[wrong]).argmax())
        taken, counts = np.unique(scores.predicted[wrong][dataset.y[wrong] == true], return_counts=True)
        other = taken[counts.argmax()]
        mistake = wording.quoted(dataset.classes[other]) if other >= 0 else "a class that the label lacks"
        errors, label = wording.count(len(wrong), "error"), wording.quoted(dataset.classes[true])
        return f"In {counts.max():,} of its {errors} here it takes {label} for {mistake}."


@dataclass(frozen=True, eq=False)
class WeakSpots(Findings):
    model: Model
    spots: tuple[Spot, ...]
    """Those with the most errors first."""

    def verdicts(self) -> list[Verdict]:
        name, own = self.model.name, not self.model.yours
        if LARGEST_SHARE * len(self.model.judged) < FEWEST_ROWS:
            return [Verdict(_TOPIC, f"Too few rows to tell where {name} does worse.")]
        if not self.model.mean_loss:
            return [
                Verdict(_TOPIC, f"None: {name} makes no error on these rows.", "good", uses_all_columns=own)
            ]
        if not self.spots:
            text = f"None found: no short rule picks out rows where {name} does worse, beyond chance."
            return [Verdict(_TOPIC, text, "good", uses_all_columns=own)]
        worst = self.spots[0]
        text = f"Where {worst.rule}, {worst.failing}. They are {worst.shares}."
        if not worst.correction.helps:
            advice = "Look for new columns that explain these rows, and trust their predictions less."
            if mendable := next((spot for spot in self.spots if spot.correction.helps), None):
                advice += f" Retraining can mend a smaller weak spot, where {mendable.rule}."
        elif own:
            advice = "Check how your own model treats these rows: the same columns allow better."
        else:
            advice = "Retrain or correct the model for these rows: the same columns allow better."
        brief = f"{wording.capitalised(worst.shares)} lie where {worst.rule}."
        excess = worst.share_of_rows * (worst.error - worst.error_elsewhere)
        weight = (
            excess / max(self.model.baseline_loss, self.model.mean_loss) if self.model.numeric else excess
        )
        return [Verdict(_TOPIC, text, "warning", advice, weight, brief, own)]

    def cards(self) -> list[Card]:
        return [spot.card for spot in self.spots]

    def to_json(self) -> dict[str, Any]:
        return {"weak_spots": [spot.to_json() for spot in self.spots]}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        numbers = np.full(len(self.model.loss), np.nan)
        for number, spot in reversed(list(enumerate(self.spots, start=1))):
            numbers[spot.rule.caught] = number
        yield number_column("weak_spot", numbers)


def weak_spots(model: Model, settings: Settings, progress: Progress) -> WeakSpots:
    features, judged = model.dataset.features, model.judged
    columns = [c.values if len(judged) == len(c.values) else c.values[judged] for c in features]
    found = find_weak_spots(
        columns, model.loss[judged], settings.alpha, settings.seed, part(progress, 0, 0.9)
    )
    groups = [judged[meeting(one.conditions, columns)] for one in found]
    spots = []
    corrections = best_corrections(model, groups, part(progress, 0.9, 1))
    for one, rows, correction in zip(found, groups, corrections, strict=True):
        rule, error = rule_from(one.conditions, features, rows), float(model.loss[rows].mean())
        rows = rows[np.argsort(-model.loss[rows], kind="stable")]
        spots.append(
            Spot(model, rule, rows, error, one.p_value, correction, _plane(model, rule, rows, error))
        )
    return WeakSpots(model, tuple(sorted(spots, key=lambda spot: -spot.card.weight)))


def _plane(model: Model, rule: Rule, rows: Ints, error: float) -> tuple[str, ...]:
    """Two of the rule's columns. A rule of one is joined by the column that best shows the errors in it."""
    columns = sorted((c.column for c in rule.conditions), key=lambda column: column.kind != "number")
    others = [column for column in model.dataset.features if column not in columns]
    if len(columns) < 2 and others:
        others = [column for column in others if column.kind == "number"] or others
        high = model.loss[rows] > error
        columns.append(others[differences(others, rows[high], rows[~high]).argmax()])
    return tuple(column.name for column in columns[:2])
