"""One small disjunct in words: a headline, a rule, and what the model makes of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.disjuncts.search import Disjunct
from ellipsa.analysis.cards import Card
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.analysis.describing.planes import GroupPlane, best_plane
from ellipsa.analysis.describing.rules import Rule, find_rule
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.data.dataset import Dataset
from ellipsa.wording.severity import Severity

from .errors import ModelErrors, model_errors
from .searching import TableSearch


@dataclass(frozen=True, eq=False)
class Group:
    disjunct: Disjunct
    label: str | None
    """None in a table without a label."""
    among: str | None
    """The commonest other class round the group. None for an isolated one."""
    headline: str
    rows: Ints
    """Table rows."""
    rule: Rule
    confirmed: bool
    """Or else it could be chance, and has none of the following."""
    errors: ModelErrors | None = None
    """None if no model has predicted its rows."""
    plane: GroupPlane | None = None
    comparisons: tuple[ColumnComparison, ...] = ()
    """The group, the rest of its class and its surroundings, on each of the rule's columns."""

    @property
    def handled(self) -> bool:
        return self.errors is not None and self.errors.handled

    @property
    def missed(self) -> bool:
        return self.errors is not None and self.errors.missed

    @property
    def severity(self) -> Severity:
        if self.handled or not self.confirmed:
            return "plain"
        # Where its rule mostly catches other rows, it gives nobody a sure way to act.
        return "alert" if self.missed and self.rule.others_caught <= self.rule.covered else "warning"

    @property
    def evidence(self) -> str:
        if not self.confirmed:
            return "The partition sets these rows apart, but the test does not confirm them as a group."
        if self.errors:
            return self.errors.sentence
        if self.among is None:
            return "A gap parts them from all other rows."
        return "Your model has no prediction for these rows."

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.rule}"

    def card(self) -> Card:
        test = f"{self.disjunct.kind.capitalize()}, {wording.p_value(self.disjunct.p_value)}"
        return Card(
            f"{self.headline}, which the model handles" if self.handled else self.headline,
            self.rule.lines,
            self.severity,
            details=(f"{self.rule.coverage} {self.evidence}", test),
            comparisons=self.comparisons,
            rows=self.rows,
            plane=self.plane,
            ringed=self.confirmed,
            folded_under="" if self.confirmed else "Could be chance",
        )

    def to_json(self, row_numbers: Ints) -> dict[str, Any]:
        return {
            "label": self.label,
            "among": self.among,
            "kind": self.disjunct.kind,
            **self.rule.to_json(),
            "p_value": self.disjunct.p_value,
            "sentence": self.sentence,
            "evidence": self.evidence,
            "handled": self.handled if self.errors else None,
            "error": self.errors and self.errors.error,
            "error_elsewhere": self.errors and self.errors.elsewhere,
            "rows": np.sort(row_numbers[self.rows]),
        }


def describe_group(
    dataset: Dataset,
    searched: TableSearch,
    model: Model | None,
    disjunct: Disjunct,
    confirmed: bool,
    progress: Progress,
) -> Group:
    rows, around = dataset.labelled[disjunct.rows], dataset.labelled[searched.search.surroundings(disjunct)]
    rule = find_rule(dataset.features, rows, {searched.names[c] for c in disjunct.columns}, progress)
    label = dataset.classes[disjunct.label] if dataset.label else None
    foreign = dataset.y[around][dataset.y[around] != disjunct.label]
    embedded = disjunct.kind == "embedded" and len(foreign) > 0
    among = dataset.classes[np.bincount(foreign).argmax()] if embedded else None
    group = Group(disjunct, label, among, _headline(dataset, len(rows), label, among), rows, rule, confirmed)
    if not confirmed:
        return group

    own_class = dataset.y == disjunct.label
    own_class[rows] = False
    rest = "Other rows" if label is None else f"Other {wording.quoted(label)}"
    compared = {"This group": rows, rest: np.flatnonzero(own_class), "Nearby": around}
    columns = [condition.column for condition in rule.conditions]
    return replace(
        group,
        errors=model_errors(model, rows) if model else None,
        plane=best_plane(dataset, rows, [column.name for column in columns]),
        comparisons=tuple(
            compare_column({name: (column, some) for name, some in compared.items()}) for column in columns
        ),
    )


def _headline(dataset: Dataset, size: int, label: str | None, among: str | None) -> str:
    if label is None:
        return f"{size:,} rows on their own"
    if dataset.ranges or not any(map(str.isalpha, label)):
        place = "on their own" if among is None else f"among rows with {dataset.label} {among}"
        return f"{size:,} rows with {dataset.label} {label}, {place}"
    place = "on their own" if among is None else f"among {wording.quoted(among)}"
    return f"{size:,} {wording.quoted(label)} rows {place}"
