"""All of a table's small disjuncts, and what they add up to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.proposals import weigh_proposals
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.analysis.cards import Card, Verdict
from ellipsa.analysis.contract import Findings, number_column, numbered
from ellipsa.analysis.findings.model.judged import Model
from ellipsa.data.batch import Batch
from ellipsa.data.dataset import Dataset
from ellipsa.data.table import Column
from ellipsa.project.settings import WORKERS

from .groups import Group, describe_group
from .searching import TableSearch

MAX_CHANCE_FINDINGS = 6
_TOPIC = "Small disjuncts"


@dataclass(frozen=True, eq=False)
class SmallDisjuncts(Findings):
    dataset: Dataset
    found: tuple[Group, ...]
    """The significant groups, those that the model misses first and those that it handles last."""
    chance: tuple[Group, ...]
    """The most promising of what the partition proposed and the test rejected."""
    obstacle: str
    """Why the table could not be searched, if so."""

    @property
    def _home(self) -> str:
        """What a group lies away from."""
        if len(self.dataset.classes) < 2:
            return "all other rows"
        return (
            f"the other rows with similar {self.dataset.label}"
            if self.dataset.ranges
            else "the rest of the class"
        )

    def verdicts(self) -> list[Verdict]:
        if self.obstacle:
            return []
        if not self.found:
            return [
                Verdict(
                    _TOPIC, f"None found: no small group lies away from {self._home} beyond chance.", "good"
                )
            ]
        first, count = self.found[0], len(self.found)
        unhandled = [group for group in self.found if not group.handled]
        lead = f"{wording.count(count, 'small group lies', 'small groups lie')} away from {self._home}"
        if first.errors and first.handled:
            lead += f", but {first.errors.model} handles {'it' if count == 1 else 'them'}"
        elif first.errors and first.missed and count > 1:
            missed = sum(group.missed for group in self.found)
            some = ("both" if count == 2 else "them all") if missed == count else f"{missed} of them"
            lead += f", and {first.errors.model} does badly on {some}"
        text = f"{lead}. {'It is' if count == 1 else 'The first is'} {first.sentence}."
        if first.errors and (count == 1 or not (first.missed or first.handled)):
            text += f" {first.evidence}"
        weight = sum(len(group.rows) for group in unhandled) / len(self.dataset.labelled)
        return [Verdict(_TOPIC, text, first.severity, self._advice if unhandled else "", weight, f"{lead}.")]

    @property
    def _advice(self) -> str:
        if len(self.dataset.classes) < 2:
            return (
                "Look at the rows of each small group: they are either a special case or a fault in the data."
            )
        those = (
            "the group"
            if len(self.found) == 1
            else "each group" + " that the model does not handle" * any(group.handled for group in self.found)
        )
        return (
            f"Look at the rows of {those}. If their labels are right, collect more such cases "
            "or give them a rule of their own. If not, correct them."
        )

    def cards(self) -> list[Card]:
        return [group.card() for group in self.found + self.chance]

    def notices(self) -> list[str]:
        return [self.obstacle] if self.obstacle else []

    def to_json(self) -> dict[str, Any]:
        lists, numbers = (
            {"disjuncts": self.found, "could_be_chance": self.chance},
            self.dataset.table.row_numbers,
        )
        return {key: [group.to_json(numbers) for group in groups] for key, groups in lists.items()}

    def row_columns(self, batch: Batch | None, progress: Progress) -> Iterator[Column]:
        yield number_column("disjunct", numbered((group.rows for group in self.found), len(self.dataset.y)))


def describe_disjuncts(
    dataset: Dataset,
    searched: TableSearch,
    partitioning: Partitioning,
    model: Model | None,
    alpha: float,
    progress: Progress,
) -> SmallDisjuncts:
    """Add the partition's proposals to the search, and put the result in words."""
    search = searched.search
    if not search.searched:
        return SmallDisjuncts(
            dataset, (), (), "The table has too few distinct rows to look for small disjuncts."
        )
    if search.background is None and search.points.measured is None:
        obstacle = (
            "Small disjuncts were not sought: they need a label that varies, or columns of measurements."
        )
        return SmallDisjuncts(dataset, (), (), obstacle)
    found, rejected = weigh_proposals(search, partitioning, alpha, part(progress, 0, 0.5), WORKERS)
    groups = in_parallel(
        lambda disjunct, step: describe_group(dataset, searched, model, disjunct, disjunct in found, step),
        found + rejected[:MAX_CHANCE_FINDINGS],
        part(progress, 0.5, 1),
        search.points.threads(WORKERS),
    )
    ranked = sorted(groups[: len(found)], key=lambda group: (group.handled, not group.missed))
    return SmallDisjuncts(dataset, tuple(ranked), tuple(groups[len(found) :]), "")
