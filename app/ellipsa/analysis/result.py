"""An analysis, as far as it has come."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.disjuncts.search import Search
from ellipsa.algorithms.sepc.model import SEPModel
from ellipsa.algorithms.sepc.partitioning import Partitioning
from ellipsa.analysis.findings.batches.monitor import BatchFinding, Monitor
from ellipsa.analysis.findings.clusters.areas import Clusters
from ellipsa.analysis.findings.disjuncts.groups import DisjunctFindings, Finding
from ellipsa.analysis.findings.evaluation.methods import Evaluation
from ellipsa.analysis.findings.partitions.regions import Region
from ellipsa.data.dataset import Dataset
from ellipsa.project.project import Project, Source
from ellipsa.scene.membership_map import MembershipSample


@dataclass(frozen=True, eq=False)
class Analysis:
    """A result that is None has not been reached yet, or has an entry in `failures`."""

    project: Project
    dataset: Dataset
    hashes: Mapping[Path, str]
    """The SHA-256 of the bytes that were read from each file."""
    partitioning: Partitioning | None = None
    regions: tuple[Region, ...] = ()
    overview: str = ""
    model: SEPModel | None = None
    clusters: Clusters | None = None
    unusual_rows: Ints | None = None
    """In a table of one class, the most unusual rows first."""
    memberships: MembershipSample | None = None
    search: Search | None = None
    """The part of finding small disjuncts that no setting changes."""
    disjuncts: DisjunctFindings | None = None
    monitor: Monitor | None = None
    checked: Mapping[Source, BatchFinding] = field(default_factory=dict)
    """Each batch's own test, before the others are allowed for."""
    batches: tuple[BatchFinding, ...] | None = None
    """The verdicts, in the order of `checked`."""
    evaluation: Evaluation | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    """By the name of the result, a sentence on why it is missing."""
    file_changes: tuple[str, ...] = ()
    """How the files differ from when the project was saved."""

    @property
    def reference_hashes(self) -> dict[Path, str]:
        return {source.path: self.hashes[source.path] for source in self.project.reference}

    @property
    def found(self) -> tuple[Finding, ...]:
        return self.disjuncts.found if self.disjuncts else ()

    @property
    def failed(self) -> tuple[str, ...]:
        """Each failure once, however many results it cost."""
        return tuple(dict.fromkeys(self.failures.values()))

    @property
    def notices(self) -> tuple[str, ...]:
        """What the methods have to say. The reading's notices are the dataset's."""
        results = (self.clusters, self.disjuncts, self.evaluation)
        remarks = (text for result in results if result for text in result.notices)
        return (*self.file_changes, *self.failed, *remarks)

    def batch_finding(self, index: int | None) -> BatchFinding | None:
        batches = self.batches or ()
        return batches[index] if index is not None and index < len(batches) else None

    def project_without_batch(self, index: int, project: Project) -> tuple[Project, Source]:
        """`project` with its other batches spelled out, and the source of this one.

        The project may be ahead of this analysis, and keeps what it has gained or lost since.
        """
        source = list(self.checked)[index]
        spelled_out = (one for entry in project.batches for one in self._batches_of(entry) if one != source)
        return replace(project, batches=tuple(dict.fromkeys(spelled_out))), source

    def _batches_of(self, entry: Source) -> list[Source]:
        if entry not in self.project.batches:
            return [entry]
        return [
            one for one in self.checked if entry in (one, replace(one, part=None), Source(one.path.parent))
        ]

    def project_with_reference(self, index: int, project: Project) -> Project:
        """With a batch as the reference. The label and the roles carry over, as far as it has them."""
        project, source = self.project_without_batch(index, project)
        batch = self.checked[source].batch
        assert batch
        names, options = batch.own_names, project.options_for(source.path)
        label = names.get((self.dataset.label if options.label is None else options.label) or "", "")
        if batch.y is None and label == names.get(self.dataset.label or ""):
            label = ""
        roles = {names[name]: role for name, role in options.roles.items() if name in names}
        return replace(project, reference=(source,), options=replace(options, label=label, roles=roles))

    @property
    def region_noun(self) -> str:
        return "partition" if len(self.dataset.classes) > 1 else "competence area"
