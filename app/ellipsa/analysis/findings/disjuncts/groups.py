"""Small disjuncts as findings: a sentence, a rule, evidence, and where to look."""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.common.threads import in_parallel
from ellipsa.algorithms.disjuncts.group import Kind
from ellipsa.algorithms.disjuncts.proposals import weigh_proposals
from ellipsa.algorithms.disjuncts.search import Disjunct, Search, search_table
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.algorithms.validation.out_of_fold import out_of_fold_errors
from ellipsa.analysis.describing.comparison import ColumnComparison, compare_column
from ellipsa.analysis.describing.planes import Plane, best_plane
from ellipsa.analysis.describing.rules import find_rule
from ellipsa.analysis.findings.partitions.regions import training_rows
from ellipsa.data.dataset import Dataset
from ellipsa.project.settings import WORKERS, Settings

MAX_CHANCE_FINDINGS = 6
MAX_LABEL_ERRORS = 200


@dataclass(frozen=True, eq=False)
class Finding:
    class_id: int
    label: str
    among: str | None
    """The commonest other class round the group. None for an isolated one."""
    kind: Kind
    rows: Ints
    """Table rows."""
    p_value: float
    rule: str
    conditions: tuple[str, ...]
    """The rule's parts."""
    covered: int
    """The group's rows that meet the rule as printed."""
    others_caught: int
    """The table's other rows that meet it."""
    columns: tuple[str, ...]
    """The rule's columns."""
    plane: Plane
    comparisons: tuple[ColumnComparison, ...]
    """The group, the rest of its class and its surroundings, on each of those columns."""
    wrong: int | None = None
    """The group's rows that a standard classifier gets wrong out of fold. None if it could be chance."""
    table_error_rate: float | None = None

    @property
    def headline(self) -> str:
        place = f"among {wording.quoted(self.among)}" if self.among is not None else "on their own"
        return f"{len(self.rows):,} {wording.quoted(self.label)} rows {place}"

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.rule}"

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

    def _so_many(self, count: int) -> str:
        return f"all {count}" if count == len(self.rows) else f"{count or 'none'} of the {len(self.rows)}"


@dataclass(frozen=True, eq=False)
class DisjunctFindings:
    found: tuple[Finding, ...]
    """The significant groups, strongest first."""
    chance: tuple[Finding, ...]
    """The most promising of what the partition proposed and the test rejected."""
    label_errors: Ints
    """Table rows that stand alone among another class, most suspect first."""
    conflicts: tuple[Ints, ...]
    """Sets of table rows that are identical but for their labels, largest first."""
    notices: tuple[str, ...]


def search_disjuncts(dataset: Dataset, progress: Progress = silent) -> Search:
    """The costly step. It needs no partition or setting, so it can run beside the one and outlive both."""
    return search_table(*training_rows(dataset), progress, WORKERS)


def describe_disjuncts(
    dataset: Dataset,
    partitioning: Partitioning,
    settings: Settings,
    progress: Progress = silent,
    search: Search | None = None,
) -> DisjunctFindings:
    """Add the partition's proposals to `search`, made here if absent, and put the result in words."""
    if search is None:
        search, progress = search_disjuncts(dataset, part(progress, 0, 0.7)), part(progress, 0.7, 1)
    found, rejected = weigh_proposals(search, partitioning, settings.alpha, part(progress, 0, 0.2), WORKERS)
    disjuncts = found + rejected[:MAX_CHANCE_FINDINGS]
    n_jobs = search.points.threads(WORKERS)
    findings = in_parallel(
        lambda disjunct, step: _finding(dataset, search, disjunct, step),
        disjuncts,
        part(progress, 0.2, 0.6),
        n_jobs,
    )
    if found:
        groups = [disjunct.rows for disjunct in found]
        wrong, rate = out_of_fold_errors(
            *training_rows(dataset), groups, settings.seed, part(progress, 0.6, 1), n_jobs
        )
        for place, count in enumerate(wrong):
            findings[place] = replace(findings[place], wrong=count, table_error_rate=rate)
    conflicts = tuple(dataset.labelled[rows] for rows in search.points.conflicts())
    suspects = search.label_errors(found)
    return DisjunctFindings(
        found=tuple(findings[: len(found)]),
        chance=tuple(findings[len(found) :]),
        label_errors=dataset.labelled[suspects[:MAX_LABEL_ERRORS]],
        conflicts=conflicts,
        notices=_notices(search, conflicts, len(suspects)),
    )


def _finding(dataset: Dataset, search: Search, disjunct: Disjunct, progress: Progress) -> Finding:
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
    return Finding(
        class_id=disjunct.label,
        label=label,
        among=dataset.classes[np.bincount(foreign).argmax()] if embedded else None,
        kind=disjunct.kind,
        rows=rows,
        p_value=disjunct.p_value,
        rule=str(rule),
        conditions=tuple(map(str, rule.conditions)),
        covered=rule.covered,
        others_caught=len(rule.caught) - rule.covered,
        columns=names,
        plane=best_plane(dataset, rows, names),
        comparisons=tuple(
            compare_column({name: (column, some) for name, some in groups.items()}) for column in columns
        ),
    )


def _notices(search: Search, conflicts: tuple[Ints, ...], n_suspects: int) -> tuple[str, ...]:
    notices = []
    if search.background is None:
        notices.append("The table has too few distinct rows to look for small disjuncts.")
    if conflicts:
        notices.append(
            f"{sum(map(len, conflicts)):,} rows, in {wording.count(len(conflicts), 'set')}, have the same "
            "values in every column used but different labels. No model can get them all right."
        )
    if n_suspects > MAX_LABEL_ERRORS:
        notices.append(f"Of the possible label errors, only the {MAX_LABEL_ERRORS} most suspect are listed.")
    return tuple(notices)
