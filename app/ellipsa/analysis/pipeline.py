"""The one pipeline behind the window, the command line and the reports."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from ellipsa.algorithms.progress import Cancelled, Progress, part
from ellipsa.algorithms.sepc.model import fit_model
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.data.errors import InputError

from .batches import adjust, fit_monitor, unreadable
from .clusters import Clusters, find_clusters
from .disjuncts import describe_disjuncts
from .evaluation import evaluate
from .membership_map import sample_memberships
from .partitions import Region, overview, partition_regions, training_rows
from .project import Project
from .result import Analysis
from .sources import SourceReader, file_hashes

Report = Callable[[str, float], None]
"""A `Progress` that is also told what is being done."""
Update = dict[str, Any]

FINDINGS = ("disjuncts", "clusters", "batches")
_WORKERS = 2
_UNUSUAL_ROWS = 20

_log = logging.getLogger(__name__)
_blas = ThreadpoolController()


def analyse(
    project: Project,
    wanted: Collection[str] = FINDINGS,
    report: Report | None = None,
    previous: Analysis | None = None,
) -> Analysis:
    """The finished analysis. Raises `InputError` if the reference cannot be used."""
    return deque(run(project, wanted, report or (lambda *_: None), previous), maxlen=1)[0]


def run(
    project: Project, wanted: Collection[str], report: Report, previous: Analysis | None = None
) -> Iterator[Analysis]:
    """Yield the analysis each time it gains a result, reusing what still holds of `previous`.

    `wanted` names results of `Analysis` to compute beyond the partition.
    """
    # The methods run side by side on small matrices, where BLAS's own threads only get in the way.
    _blas.limit(limits=1)
    sources = SourceReader(project)
    analysis = _still_valid(previous, project) if previous else None
    if analysis is None:
        dataset = sources.reference(lambda share: report("Reading the file", share))
        analysis = Analysis(project, dataset, file_hashes(project.reference), overview=overview(dataset, ()))
        yield analysis

    if analysis.partitioning is None:
        analysis = _updated(analysis, _PARTITION.attempt(analysis, report))
    yield analysis

    earlier = previous.clusters if previous and previous.dataset is analysis.dataset else None
    findings = [
        _Stage("disjuncts", "Finding small disjuncts", _disjuncts),
        _Stage("clusters", "Finding clusters", lambda a, progress: _clusters(a, progress, earlier)),
        _Stage("batches", "Checking batches", lambda a, progress: _batches(a, progress, sources)),
        _Stage("model", "Calibrating trust", _model),
    ]
    extras = [
        _Stage("memberships", "Mapping memberships", _memberships),
        _Stage("evaluation", "Cross-validating", _evaluation),
    ]
    for stages in (findings, extras):
        due = [s for s in stages if s.result in wanted and getattr(analysis, s.result) is None]
        for update in _side_by_side(due, analysis, report):
            analysis = _updated(analysis, update)
            yield analysis
        report("Finishing", 1)  # Raises if the stages came to nothing because they were cancelled.


def _side_by_side(stages: list["_Stage"], analysis: Analysis, report: Report) -> Iterator[Update]:
    together = _JointReport(report, [stage.title for stage in stages])
    workers = Parallel(_WORKERS, prefer="threads", return_as="generator_unordered", batch_size=1)
    return filter(None, workers(delayed(stage.attempt)(analysis, together) for stage in stages))


@dataclass(frozen=True)
class _Stage:
    result: str
    title: str
    compute: Callable[[Analysis, Progress], Update]

    def attempt(self, analysis: Analysis, report: Report) -> Update:
        """One method's failure must not cost the others' results. Nothing comes of a cancelled one."""
        try:
            report(self.title, 0)
            update = self.compute(analysis, lambda share: report(self.title, share))
            report(self.title, 1)
        except Cancelled:
            if self is _PARTITION:
                raise
            return {}
        except Exception as error:
            if not isinstance(error, InputError):
                _log.exception("%s failed", self.title)
            return {"failures": {self.result: f"{self.title} failed: {error or type(error).__name__}"}}
        return update


class _JointReport:
    """Shows stages that run side by side as one bar, under the name of the first that is unfinished."""

    def __init__(self, report: Report, titles: list[str]) -> None:
        self._report = report
        self._shares = dict.fromkeys(titles, 0.0)

    def __call__(self, title: str, share: float) -> None:
        self._shares[title] = share
        first = next((name for name, done in self._shares.items() if done < 1), title)
        self._report(first, sum(self._shares.values()) / len(self._shares))


def _updated(analysis: Analysis, update: Update) -> Analysis:
    return replace(analysis, **{**update, "failures": {**analysis.failures, **update.get("failures", {})}})


def _still_valid(previous: Analysis, project: Project) -> Analysis | None:
    """`previous` without the results that `project` outdates, or None if the file must be read again."""
    old = previous.project
    if (old.reference, old.options) != (project.reference, project.options):
        return None
    if old.splitting_columns != project.splitting_columns:
        return None
    changed = {name for name, value in vars(project.settings).items() if value != getattr(old.settings, name)}
    outdated: Update = {"project": project, "failures": {}}
    if changed:
        outdated |= {"evaluation": None}
    if changed & {"max_impurities", "solver", "alpha", "seed"}:
        outdated |= {"partitioning": None, "model": None, "disjuncts": None}
        outdated |= {"monitor": None, "checked": {}, "batches": None}
        outdated |= {"regions": ()} if len(previous.dataset.classes) > 1 else {}
    if changed & {"index", "n_clusters", "max_clusters", "seed"}:
        outdated |= {"clusters": None, "memberships": None}
    if old.batches is not project.batches:  # Adding a file again checks it again.
        outdated |= {"batches": None}
    return replace(previous, **outdated)


def _partition(analysis: Analysis, progress: Progress) -> Update:
    dataset, settings = analysis.dataset, analysis.project.settings
    partitioning = partition_rows(
        *training_rows(dataset), settings.max_impurities, settings.solver, progress=progress, n_jobs=_WORKERS
    )
    if len(dataset.classes) == 1:
        return {"partitioning": partitioning}  # Its competence areas are shown instead.
    regions = partition_regions(dataset, partitioning)
    return {"partitioning": partitioning, "regions": regions, "overview": overview(dataset, regions)}


_PARTITION = _Stage("partitioning", "Partitioning", _partition)


def _model(analysis: Analysis, progress: Progress) -> Update:
    if analysis.partitioning is None:
        return {}
    seed = analysis.project.settings.seed
    return {"model": fit_model(*training_rows(analysis.dataset), analysis.partitioning, seed, progress)}


def _disjuncts(analysis: Analysis, progress: Progress) -> Update:
    if analysis.partitioning is None:
        return {}
    settings = analysis.project.settings
    return {"disjuncts": describe_disjuncts(analysis.dataset, analysis.partitioning, settings, progress)}


def _clusters(analysis: Analysis, progress: Progress, earlier: Clusters | None) -> Update:
    dataset = analysis.dataset
    clusters = find_clusters(dataset, analysis.project.settings, progress, earlier)
    if len(dataset.classes) > 1:
        return {"clusters": clusters}
    only = clusters.classes[0]
    areas = zip(only.areas, only.ellipsoids, strict=True)
    regions = tuple(Region(0, rows, np.arange(0), ellipsoid) for rows, ellipsoid in areas if len(rows))
    unusual = np.argsort(-clusters.score(dataset.X, progress).unusualness, kind="stable")[:_UNUSUAL_ROWS]
    return {
        "clusters": clusters,
        "regions": regions,
        "overview": overview(dataset, regions),
        "unusual_rows": unusual,
    }


def _batches(analysis: Analysis, progress: Progress, sources: SourceReader) -> Update:
    dataset, settings, monitor = analysis.dataset, analysis.project.settings, analysis.monitor
    listed = sources.batch_sources(part(progress, 0, 0.1))
    hashes = file_hashes(listed)
    checked = {}
    for position, source in enumerate(listed):
        monitor = monitor or fit_monitor(dataset, settings, part(progress, 0.1, 0.3))
        step = part(part(progress, 0.3, 1), position / len(listed), (position + 1) / len(listed))
        if source in analysis.checked and analysis.hashes.get(source.path) == hashes[source.path]:
            checked[source] = analysis.checked[source]
            continue
        try:
            batch = sources.batch(source, dataset, part(step, 0, 0.3))
            checked[source] = monitor.check(batch, part(step, 0.3, 1))
        except InputError as error:
            checked[source] = unreadable(source.path.name, str(error))
    read_first = {source.path: analysis.hashes[source.path] for source in analysis.project.reference}
    hashes = read_first | {path: digest for path, digest in hashes.items() if path not in read_first}
    verdicts = adjust(list(checked.values()), settings.alpha)
    return {"monitor": monitor, "checked": checked, "batches": verdicts, "hashes": hashes}


def _memberships(analysis: Analysis, progress: Progress) -> Update:
    if analysis.clusters is None:
        return {}
    return {"memberships": sample_memberships(analysis.clusters, analysis.dataset, progress)}


def _evaluation(analysis: Analysis, progress: Progress) -> Update:
    return {"evaluation": evaluate(analysis.dataset, analysis.project.settings, progress)}
