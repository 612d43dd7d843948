"""The one pipeline behind the window, the command line and the reports."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.algorithms.sepc.model import fit_model
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.analysis.findings.batches.monitor import adjust, fit_monitor, unreadable
from ellipsa.analysis.findings.clusters.areas import Clusters, find_clusters
from ellipsa.analysis.findings.disjuncts.groups import describe_disjuncts, search_disjuncts
from ellipsa.analysis.findings.evaluation.methods import evaluate
from ellipsa.analysis.findings.partitions.regions import Region, overview, partition_regions, training_rows
from ellipsa.data.errors import InputError
from ellipsa.project.project import Project
from ellipsa.project.settings import WORKERS
from ellipsa.scene.membership_map import sample_memberships

from .result import Analysis
from .scheduler import Report, Stage, Update, run_stages
from .sources import SourceReader

FINDINGS = ("disjuncts", "clusters", "batches")
_UNUSUAL_ROWS = 20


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
    analysis = _still_valid(previous, project) if previous else None
    sources = SourceReader(project, analysis.reference_hashes if analysis else None)
    if analysis is None:
        with one_blas_thread():
            dataset = sources.reference(lambda share: report("Reading the file", share))
            hashes = sources.hashes(project.reference)
            analysis = Analysis(project, dataset, hashes, overview=overview(dataset, ()))
        yield analysis
    elif analysis.partitioning:  # Otherwise the old outlines stay on show until the new ones are there.
        yield analysis

    earlier = previous.clusters if previous and previous.dataset is analysis.dataset else None
    searching = "Finding small disjuncts"
    stages = [
        Stage("partitioning", "Partitioning", _partition),
        Stage("search", searching, _search),
        Stage("disjuncts", searching, _disjuncts, needs=("partitioning", "search")),
        Stage("clusters", "Finding clusters", partial(_clusters, earlier)),
        Stage("batches", "Checking batches", partial(_batches, sources)),
        Stage("model", "Calibrating trust", _model, needs=("partitioning",)),
        Stage("memberships", "Mapping memberships", _memberships, needs=("clusters",)),
        Stage("evaluation", "Cross-validating", _evaluation),
    ]
    yield from run_stages(stages, {"partitioning", *wanted}, analysis, report)


def against_files(previous: Analysis, progress: Progress) -> Analysis | None:
    """`previous` without the results whose files have since changed, or None if the reference has."""
    sources = SourceReader(previous.project)
    if sources.hashes(previous.project.reference) != previous.reference_hashes:
        return None
    listed = sources.batch_sources(progress)
    same = listed == list(previous.checked) and sources.hashes(listed).items() <= previous.hashes.items()
    return previous if same else replace(previous, batches=None)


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
    if changed & {"max_impurities", "solver"}:
        outdated |= {"partitioning": None, "model": None, "disjuncts": None}
        outdated |= {"regions": ()} if len(previous.dataset.classes) > 1 else {}
    if changed & {"alpha", "seed"}:
        outdated |= {"model": None, "disjuncts": None, "monitor": None, "checked": {}, "batches": None}
    if changed & {"index", "n_clusters", "max_clusters", "seed"}:
        outdated |= {"clusters": None, "memberships": None}
    if old.batches is not project.batches:  # Adding a file again checks it again.
        outdated |= {"batches": None}
    return replace(previous, **outdated)


def _partition(analysis: Analysis, progress: Progress) -> Update:
    dataset, settings = analysis.dataset, analysis.project.settings
    partitioning = partition_rows(
        *training_rows(dataset), settings.max_impurities, settings.solver, progress=progress, n_jobs=WORKERS
    )
    if len(dataset.classes) == 1:
        return {"partitioning": partitioning}  # Its competence areas are shown instead.
    regions = partition_regions(dataset, partitioning)
    return {"partitioning": partitioning, "regions": regions, "overview": overview(dataset, regions)}


def _model(analysis: Analysis, progress: Progress) -> Update:
    assert analysis.partitioning
    seed = analysis.project.settings.seed
    return {"model": fit_model(*training_rows(analysis.dataset), analysis.partitioning, seed, progress)}


def _search(analysis: Analysis, progress: Progress) -> Update:
    return {"search": search_disjuncts(analysis.dataset, progress)}


def _disjuncts(analysis: Analysis, progress: Progress) -> Update:
    assert analysis.partitioning
    dataset, settings = analysis.dataset, analysis.project.settings
    return {
        "disjuncts": describe_disjuncts(dataset, analysis.partitioning, settings, progress, analysis.search)
    }


def _clusters(earlier: Clusters | None, analysis: Analysis, progress: Progress) -> Update:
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


def _batches(sources: SourceReader, analysis: Analysis, progress: Progress) -> Update:
    dataset, settings, monitor = analysis.dataset, analysis.project.settings, analysis.monitor
    listed = sources.batch_sources(part(progress, 0, 0.1))
    hashes = sources.hashes([*analysis.project.reference, *listed])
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
    verdicts = adjust(list(checked.values()), settings.alpha)
    return {"monitor": monitor, "checked": checked, "batches": verdicts, "hashes": hashes}


def _memberships(analysis: Analysis, progress: Progress) -> Update:
    assert analysis.clusters
    return {"memberships": sample_memberships(analysis.clusters, analysis.dataset, progress)}


def _evaluation(analysis: Analysis, progress: Progress) -> Update:
    return {"evaluation": evaluate(analysis.dataset, analysis.project.settings, progress)}
