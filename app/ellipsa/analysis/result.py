"""An analysis, as far as it has come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.findings.batches.standing import Standing
from ellipsa.analysis.findings.leaks import LEAKS
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.analysis.findings.partitions.overview import overview
from ellipsa.analysis.findings.partitions.regions import Region, region_noun
from ellipsa.data.dataset import Dataset
from ellipsa.project.project import Project, Source
from ellipsa.project.view import CardId

from .batch_files import BATCH_FILES
from .cards import Card, Verdict
from .contract import Findings, Kind, Question
from .steps import Step

KINDS = {kind.name: kind for kind in FINDINGS}
_BATCHES_ARE_WHOLE = "Batches are tested whole, so rows like those edited out can count as a shift."
_HEADLINES = 3
_FEW_THINGS = 6


@dataclass(frozen=True, eq=False)
class Analysis:
    project: Project
    dataset: Dataset
    reference_hashes: Mapping[Path, str]
    results: Mapping[Step[Any], Any] = field(default_factory=dict)
    failures: Mapping[Step[Any], str] = field(default_factory=dict)
    """A sentence on why each of these has no result."""
    outdated: Mapping[Step[Any], Any] = field(default_factory=dict)
    """Kept until their steps have run again, which may reuse parts of them."""
    file_changes: tuple[str, ...] = ()
    """How the files differ from when the project was saved."""

    def get[R](self, step: Step[R]) -> R | None:
        """None if the step has not been reached, does not apply, or has failed."""
        return self.results.get(step)

    def __getitem__[R](self, step: Step[R]) -> R:
        return self.results[step]

    def awaits(self, step: Step[Any]) -> bool:
        return step not in self.results and step.applies(self.project, self.dataset)

    @property
    def findings(self) -> dict[Kind[Any], Findings]:
        return {kind: self.results[kind] for kind in FINDINGS if kind in self.results}

    def findings_of(self, card: CardId | None) -> Findings | None:
        """The list that a card is in. While it stays the same object, so does the card."""
        return self.get(KINDS[card.kind]) if card and card.kind in KINDS else None

    def card(self, card: CardId | None) -> Card | None:
        found = self.findings_of(card)
        cards = found.cards() if found else ()
        return cards[card.index] if card and card.index < len(cards) else None

    def verdicts_of(self, kind: Kind[Any]) -> list[Verdict]:
        verdicts, leaks = self[kind].verdicts() if kind in self.results else (), self.get(LEAKS)
        return [leaks.qualified(verdict) if leaks else verdict for verdict in verdicts]

    @property
    def answers(self) -> dict[Question, list[Verdict]]:
        """The verdicts on each question that has any, the most serious first."""
        said: dict[Question, list[Verdict]] = {question: [] for question in get_args(Question.__value__)}
        for kind in self.findings:
            no_model = len(self.dataset.classes) == 1 and kind.question == "Where will a model go wrong?"
            said["What is in the table?" if no_model else kind.question] += self.verdicts_of(kind)
        return {question: sorted(some, key=Verdict.rank) for question, some in said.items() if some}

    @property
    def verdicts(self) -> list[Verdict]:
        """The most serious first, except that the first three leave no question out."""
        answers = self.answers.values()
        failures = [Verdict("Not done", text, "alert") for text in self.failed]
        rest = sorted([*failures, *(verdict for some in answers for verdict in some[1:])], key=Verdict.rank)
        room = _HEADLINES - len(answers)
        return sorted([*(some[0] for some in answers), *rest[:room]], key=Verdict.rank) + rest[room:]

    @property
    def headlines(self) -> dict[Question, list[Verdict]]:
        """The few things that matter, under their questions. The most serious question comes first."""
        few = self.verdicts[:_FEW_THINGS]
        chosen = [(question, [v for v in some if v in few]) for question, some in self.answers.items()]
        return dict(sorted((entry for entry in chosen if entry[1]), key=lambda entry: entry[1][0].rank()))

    @property
    def failed(self) -> tuple[str, ...]:
        """Each failure once, however many results it cost."""
        return tuple(sorted(set(self.failures.values())))

    @property
    def notices(self) -> tuple[str, ...]:
        """What the methods have to say. The reading's notices are the dataset's."""
        remarks = (text for found in self.findings.values() for text in found.notices())
        narrowed = self.project.batches and any(edit.removed for edit in self.project.edits)
        return (*self.file_changes, *self.failed, *([_BATCHES_ARE_WHOLE] if narrowed else []), *remarks)

    @property
    def hashes(self) -> dict[Path, str]:
        """The SHA-256 of the bytes that were read from each file."""
        files = self.get(BATCH_FILES) or self.outdated.get(BATCH_FILES)
        return {**self.reference_hashes, **(files.hashes if files and self.project.batches else {})}

    @property
    def regions(self) -> tuple[Region, ...]:
        return self[PARTITIONS].regions if PARTITIONS in self.results else ()

    @property
    def region_noun(self) -> str:
        return region_noun(self.dataset)

    @property
    def overview(self) -> str:
        return (
            self.verdicts_of(PARTITIONS)[0].text if PARTITIONS in self.results else overview(self.dataset, ())
        )

    @property
    def batches(self) -> Sequence[BatchFinding] | None:
        """In the order of `batch_sources`. None while they are awaited."""
        if BATCHES in self.results:
            return self[BATCHES].batches
        return None if self.project.batches else ()

    @property
    def standings(self) -> Sequence[Standing]:
        """The `batches`, each with what it does to the model."""
        return self[BATCHES].standings if BATCHES in self.results else ()

    @property
    def batch_sources(self) -> list[Source]:
        return list(self[BATCH_FILES].batches) if BATCH_FILES in self.results else []

    def batch_finding(self, index: int | None) -> BatchFinding | None:
        batches = self.batches or ()
        return batches[index] if index is not None and index < len(batches) else None

    def project_without_batch(self, index: int, project: Project) -> tuple[Project, Source]:
        """`project` with its other batches spelled out, and the source of this one.

        The project may be ahead of this analysis, and keeps what it has gained or lost since.
        """
        source = self.batch_sources[index]
        spelled_out = (one for entry in project.batches for one in self._batches_of(entry) if one != source)
        return replace(project, batches=tuple(dict.fromkeys(spelled_out))), source

    def _batches_of(self, entry: Source) -> list[Source]:
        if entry not in self.project.batches:
            return [entry]
        return [
            one
            for one in self.batch_sources
            if entry in (one, replace(one, part=None), Source(one.path.parent))
        ]

    def project_with_reference(self, index: int, project: Project) -> Project:
        """With a batch as the reference. The label and the roles carry over, as far as it has them."""
        project, source = self.project_without_batch(index, project)
        batch = self[BATCHES].batches[index].batch
        assert batch
        names, options = batch.own_names, project.options_for(source.path)
        label = names.get((self.dataset.label if options.label is None else options.label) or "", "")
        if batch.y is None and label == names.get(self.dataset.label or ""):
            label = ""
        options = replace(options.renamed(names), sheet=batch.table.reading.sheet)
        options = replace(options, label=label) if label else options.with_label("")
        return replace(project, reference=(source,), edits=(), options=options)
