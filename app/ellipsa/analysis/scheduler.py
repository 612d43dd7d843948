"""Running steps side by side, each as soon as the results that it needs are there."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

from ellipsa.algorithms.common.progress import Cancelled, Progress
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.data.errors import InputError
from ellipsa.project.settings import WORKERS, Settings

from .result import Analysis
from .sources import SourceReader
from .steps import Inputs, Step

type Report = Callable[[str, float], None]
"""A `Progress` that is also told what is being done."""

_log = logging.getLogger(__name__)


class _Failure(str):
    """Why a step has no result."""


def run_steps(
    wanted: Sequence[Step[Any]], analysis: Analysis, sources: SourceReader, report: Report
) -> Iterator[Analysis]:
    """Yield the analysis each time a wanted step ends. Earlier steps go first."""
    waiting = list(dict.fromkeys(_due(wanted, analysis)))
    bar = _JointBar(report, waiting)
    running: dict[Future[Any], Step[Any]] = {}
    with ThreadPoolExecutor(WORKERS) as workers:
        try:
            while waiting or running:
                unfinished = {*waiting, *running.values()}
                ready = [step for step in waiting if unfinished.isdisjoint(step.needs_for(analysis.dataset))]
                for step in ready[: WORKERS - len(running)]:
                    waiting.remove(step)
                    running[workers.submit(_attempt, step, analysis, sources, partial(bar.show, step))] = step
                finished = wait(running, return_when=FIRST_COMPLETED).done.pop()
                step = running.pop(finished)
                analysis = _with_outcome(analysis, step, finished.result())
                if step in wanted:
                    yield analysis
                bar.show(step, 1)
        finally:
            bar.abandoned = True  # Or an interrupt would have to wait for the running steps.


def _due(steps: Sequence[Step[Any]], analysis: Analysis) -> Iterator[Step[Any]]:
    for step in filter(analysis.awaits, steps):
        yield from _due(step.needs_for(analysis.dataset), analysis)
        yield step


@one_blas_thread()
def _attempt(step: Step[Any], analysis: Analysis, sources: SourceReader, progress: Progress) -> Any:
    """The result or a `_Failure`, since one method's failure must not cost the others' results."""
    needs = step.needs_for(analysis.dataset)
    for need in needs:
        if need in analysis.failures and need not in step.optional:
            return _Failure(analysis.failures[need])
    settings = SimpleNamespace({name: getattr(analysis.project.settings, name) for name in step.settings})
    inputs = Inputs(
        analysis.dataset,
        cast(Settings, settings),
        {need: analysis[need] for need in needs if need in analysis.results},
        analysis.outdated.get(step),
        sources if step.reads_batches else None,
    )
    try:
        progress(0)
        return step.compute(inputs, progress)
    except Cancelled:
        raise
    except Exception as error:
        if not isinstance(error, InputError):
            _log.exception("%s failed", step.title)
        return _Failure(f"{step.title} failed: {str(error) or type(error).__name__}")


def _with_outcome(analysis: Analysis, step: Step[Any], outcome: Any) -> Analysis:
    outdated = {other: result for other, result in analysis.outdated.items() if other is not step}
    if isinstance(outcome, _Failure):
        return replace(analysis, failures={**analysis.failures, step: str(outcome)}, outdated=outdated)
    return replace(analysis, results={**analysis.results, step: outcome}, outdated=outdated)


class _JointBar:
    """Shows all steps as one bar, under the name of the first that is unfinished."""

    def __init__(self, report: Report, steps: Sequence[Step[Any]]) -> None:
        self._report = report
        self._shares = dict.fromkeys(steps, 0.0)
        self.abandoned = False

    def show(self, step: Step[Any], share: float) -> None:
        if self.abandoned:
            raise Cancelled
        self._shares[step] = share
        first = next((each for each, done in self._shares.items() if done < 1), step)
        self._report(first.title, sum(self._shares.values()) / len(self._shares))
