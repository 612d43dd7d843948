"""The one pipeline behind the window, the command line and the Python API."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ellipsa.algorithms.common.progress import Progress
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.findings import FINDINGS
from ellipsa.analysis.findings.clusters import MEMBERSHIPS
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.project.project import Project

from .batch_files import BATCH_FILES
from .result import Analysis
from .scheduler import Report, run_steps
from .sources import SourceReader
from .steps import Step, Steps

USUAL: Steps = (*(kind for kind in FINDINGS if not kind.on_request), MEMBERSHIPS)
"""What the window computes without being asked."""


def analyse(
    project: Project,
    wanted: Sequence[Step[Any]] = USUAL,
    report: Report | None = None,
    previous: Analysis | None = None,
) -> Analysis:
    """The finished analysis. Raises `InputError` if the reference cannot be used."""
    return deque(run(project, wanted, report or (lambda *_: None), previous), maxlen=1)[0]


def run(
    project: Project, wanted: Sequence[Step[Any]], report: Report, previous: Analysis | None = None
) -> Iterator[Analysis]:
    """Yield the analysis each time it gains a wanted result, reusing what still holds of `previous`."""
    analysis = _carried_over(previous, project) if previous else None
    if previous and analysis:  # What failed is tried again, and so is what had to do without it.
        failed = previous.failures.keys()
        analysis = _without(analysis, lambda step: step in wanted and not failed.isdisjoint(step.optional))
    sources = SourceReader(project, analysis.reference_hashes if analysis else None)
    if analysis is None:
        with one_blas_thread():
            dataset = sources.reference(lambda share: report("Reading the file", share))
        analysis = Analysis(project, dataset, sources.hashes(project.reference))
    # Old outlines stay on show until the new ones are there.
    if PARTITIONS not in analysis.outdated or PARTITIONS not in wanted:
        yield analysis
    yield from run_steps(wanted, analysis, sources, report)


def against_files(previous: Analysis, progress: Progress) -> Analysis | None:
    """`previous` without the results whose files have since changed, or None if the reference has."""
    sources = SourceReader(previous.project)
    if sources.hashes(previous.project.reference) != previous.reference_hashes:
        return None
    listed, read = sources.batch_sources(progress), previous.get(BATCH_FILES)
    same = read and listed == list(read.batches) and sources.hashes(listed) == read.hashes
    return previous if same else _without(previous, lambda step: step.reads_batches)


def _carried_over(previous: Analysis, project: Project) -> Analysis | None:
    """`previous` without the results that `project` outdates, or None if the file must be read again."""
    old = previous.project
    if old.reading != project.reading:
        return None
    changed = {name for name, value in vars(project.settings).items() if value != getattr(old.settings, name)}
    new_batches = old.batches is not project.batches  # Adding a file again checks it again.
    kept = _without(
        previous, lambda step: bool(changed & {*step.settings}) or (new_batches and step.reads_batches)
    )
    return replace(kept, project=project, failures={})


def _without(analysis: Analysis, affected: Callable[[Step[Any]], bool]) -> Analysis:
    """Drops the results of the `affected` steps, and all that was built on them."""

    @cache
    def stale(step: Step[Any]) -> bool:
        return affected(step) or any(map(stale, step.needs_for(analysis.dataset)))

    dropped = {step: result for step, result in analysis.results.items() if stale(step)}
    results = {step: result for step, result in analysis.results.items() if step not in dropped}
    return replace(analysis, results=results, outdated={**analysis.outdated, **dropped})
