"""Small disjuncts as findings: a sentence, a rule, evidence, and where to look."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.proposals import weigh_proposals
from ellipsa.algorithms.disjuncts.search import Disjunct, Search, search_table
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.algorithms.validation.out_of_fold import out_of_fold_errors
from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.contract import Findings, number_column, numbered
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.analysis.describing.planes import GroupPlane, best_plane
from ellipsa.analysis.describing.rules import find_rule
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column, Table
from ellipsa.project.settings import WORKERS, Settings

MAX_CHANCE_FINDINGS = 6


@dataclass(frozen=True, eq=False)
class Group:
    disjunct: Disjunct
    label: str
    among: str | None
    """The commonest other class round the group. None for an isolated one."""
    rows: Ints
    """Table rows."""
    rule: str
    conditions: tuple[str, ...]
    """The rule's parts."""
    covered: int
    """The group's rows that meet the rule as printed."""
    others_caught: int
    """The table's other rows that meet it."""
    plane: GroupPlane
    comparisons: tuple[ColumnComparison, ...]
    """The group, the rest of its class and its surroundings, on each of the rule's columns."""
    wrong: int | None = None
    """The group's rows that a standard classifier gets wrong out of fold. None if it could be chance."""
    table_error_rate: float | None = None

    @property
    def headline(self) -> str:
        place = f"among {wording.quoted(self.among)}" if self.among is not None else "on their own"
        return f"{len(self.rows):,} {wording.quoted(self.label)} rows {place}"

    @property
    def coverage(self) -> str:
        others = wording.count(self.others_caught, "other row") if self.others_caught else "no other row"
        return f"The rule covers {self._so_many(self.covered)} and catches {others}."

    @property
    def evidence(self) -> str:
        if self.wrong is None or self.table_error_rate is None:
            return "The partition sets these rows apart, but the test does not confirm them as a group."
        return (
            f"A standard classifier gets {self._so_many(self.wrong)} wrong when they are held out, "
            f"against {wording.percent(self.table_error_rate)} of the whole table."
        )

    def card(self, folded_under: str = "") -> Card:
        first, *others = self.conditions or (self.rule,)
        test = f"{self.disjunct.kind.capitalize()}, {wording.p_value(self.disjunct.p_value)}"
        card = Card(
            self.headline,
            (first, *(f"and {condition}" for condition in others)),
            details=(f"{self.coverage} {self.evidence}", test),
            rows=self.rows,
            folded_under=folded_under,
        )
        shown = replace(card, severity="alert", comparisons=self.comparisons, plane=self.plane, ringed=True)
        return card if folded_under else shown

    def to_json(self, table: Table) -> dict[str, Any]:
        fields = ("label", "among", "rule", "covered", "others_caught", "evidence")
        return {
            **{name: getattr(self, name) for name in fields},
            "kind": self.disjunct.kind,
            "p_value": self.disjunct.p_value,
            "sentence": self.card().sentence,
            "rows": np.sort(table.row_numbers[self.rows]),
        }

    def _so_many(self, count: int) -> str:
        return f"all {count}" if count == len(self.rows) else f"{count or 'none'} of the {len(self.rows)}"


@dataclass(frozen=True, eq=False)
class SmallDisjuncts(Findings):
    table: Table
    found: tuple[Group, ...]
    """The significant groups, strongest first."""
    chance: tuple[Group, ...]
    """The most promising of what the partition proposed and the test rejected."""
    searched: bool

    def verdicts(self) -> list[Verdict]:
        if not self.found:
            text = "None found: no small group lies away from its class beyond chance."
            return [Verdict("Small disjuncts", text, "good")]
        groups = wording.count(len(self.found), "small group lies", "small groups lie")
        lead = "It is" if len(self.found) == 1 else "The clearest is"
        text = (
            f"{groups} away from the rest of the class, where models tend to go wrong. "
            f"{lead} {self.found[0].card().sentence}."
        )
        advice = (
            "Look at the rows of each small disjunct. If their labels are right, collect more such cases or "
            "give them a rule of their own. If not, correct them."
        )
        return [Verdict("Small disjuncts", text, "alert", advice)]

    def cards(self) -> list[Card]:
        return [group.card() for group in self.found] + [
            group.card("Could be chance") for group in self.chance
        ]

    def notices(self) -> list[str]:
        return [] if self.searched else ["The table has too few distinct rows to look for small disjuncts."]

    def to_json(self) -> dict[str, Any]:
        lists = {"disjuncts": self.found, "could_be_chance": self.chance}
        return {key: [group.to_json(self.table) for group in groups] for key, groups in lists.items()}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        yield number_column("disjunct", numbered((group.rows for group in self.found), self.table.n_rows))


def search_disjuncts(dataset: Dataset, progress: Progress = silent) -> Search:
    """The costly step. It needs no partition or setting, so it can run beside the one and outlive both."""
    return search_table(*dataset.training_rows(), progress, WORKERS)


def describe_disjuncts(
    dataset: Dataset, search: Search, partitioning: Partitioning, settings: Settings, progress: Progress
) -> SmallDisjuncts:
    """Add the partition's proposals to `search`, and put the result in words."""
    found, rejected = weigh_proposals(search, partitioning, settings.alpha, part(progress, 0, 0.2), WORKERS)
    disjuncts = found + rejected[:MAX_CHANCE_FINDINGS]
    n_jobs = search.points.threads(WORKERS)
    findings = in_parallel(
        lambda disjunct, step: _group(dataset, search, disjunct, step),
        disjuncts,
        part(progress, 0.2, 0.6),
        n_jobs,
    )
    if found:
        groups = [disjunct.rows for disjunct in found]
        wrong, rate = out_of_fold_errors(
            *dataset.training_rows(), groups, settings.seed, part(progress, 0.6, 1), n_jobs
        )
        for place, count in enumerate(wrong):
            findings[place] = replace(findings[place], wrong=count, table_error_rate=rate)
    confirmed, chance = tuple(findings[: len(found)]), tuple(findings[len(found) :])
    return SmallDisjuncts(dataset.table, confirmed, chance, search.background is not None)


def _group(dataset: Dataset, search: Search, disjunct: Disjunct, progress: Progress) -> Group:
    rows, around = dataset.labelled[disjunct.rows], dataset.labelled[search.surroundings(disjunct)]
    compact_in = {dataset.encoder.sources[column] for column in disjunct.columns}
    rule = find_rule(dataset.features, rows, compact_in, progress)
    columns = [condition.column for condition in rule.conditions]
    names = tuple(column.name for column in columns)

    label = dataset.classes[disjunct.label]
    foreign = dataset.y[around][dataset.y[around] != disjunct.label]
    embedded = disjunct.kind == "embedded" and len(foreign) > 0
    own_class = dataset.y == disjunct.label
    own_class[rows] = False
    groups = {
        "This group": rows,
        f"Other {wording.quoted(label)}": np.flatnonzero(own_class),
        "Nearby": around,
    }
    return Group(
        disjunct=disjunct,
        label=label,
        among=dataset.classes[np.bincount(foreign).argmax()] if embedded else None,
        rows=rows,
        rule=str(rule),
        conditions=tuple(map(str, rule.conditions)),
        covered=rule.covered,
        others_caught=len(rule.caught) - rule.covered,
        plane=best_plane(dataset, rows, names),
        comparisons=tuple(
            compare_column({name: (column, some) for name, some in groups.items()}) for column in columns
        ),
    )
