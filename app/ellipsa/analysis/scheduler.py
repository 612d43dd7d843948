"""Running the methods side by side, each as soon as the results that it needs are there."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ellipsa.algorithms.common.progress import Cancelled, Progress
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.data.errors import InputError
from ellipsa.project.settings import WORKERS

from .result import Analysis

type Report = Callable[[str, float], None]
"""A `Progress` that is also told what is being done."""
type Update = dict[str, Any]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    result: str
    """The field of `Analysis` that it fills."""
    title: str
    compute: Callable[[Analysis, Progress], Update]
    needs: tuple[str, ...] = ()
    """The results of earlier stages."""

    @one_blas_thread()
    def attempt(self, analysis: Analysis, progress: Progress) -> Update | str:
        """The update, or why there is none. One method's failure must not cost the others' results."""
        for need in self.needs:
            if need in analysis.failures:
                return analysis.failures[need]
        try:
            progress(0)
            return self.compute(analysis, progress)
        except Cancelled:
            raise
        except MemoryError:
            return f"{self.title} failed: there is not enough memory."
        except Exception as error:
            if not isinstance(error, InputError):
                _log.exception("%s failed", self.title)
            return f"{self.title} failed: {str(error) or type(error).__name__}"


def run_stages(
    stages: Sequence[Stage], wanted: Collection[str], analysis: Analysis, report: Report
) -> Iterator[Analysis]:
    """Yield the analysis each time it gains a result. Earlier stages go first."""
    waiting = _due(stages, wanted, analysis)
    bar = _JointBar(report, waiting)
    running: dict[Future[Update | str], Stage] = {}
    with ThreadPoolExecutor(WORKERS) as workers:
        try:
            while waiting or running:
                unfinished = {stage.result for stage in (*waiting, *running.values())}
                ready = [stage for stage in waiting if unfinished.isdisjoint(stage.needs)]
                for stage in ready[: WORKERS - len(running)]:
                    waiting.remove(stage)
                    running[workers.submit(stage.attempt, analysis, partial(bar.show, stage))] = stage
                finished = wait(running, return_when=FIRST_COMPLETED).done.pop()
                stage, update = running.pop(finished), finished.result()
                if isinstance(update, str):
                    update = {"failures": {**analysis.failures, stage.result: update}}
                analysis = replace(analysis, **update)
                yield analysis
                bar.show(stage, 1)
        finally:
            bar.abandoned = True  # Or an interrupt would have to wait for the running stages.


def _due(stages: Sequence[Stage], wanted: Collection[str], analysis: Analysis) -> list[Stage]:
    """The stages of the missing results that are wanted, and of those that they need."""
    due: list[Stage] = []
    for stage in reversed(stages):
        asked = stage.result in wanted or any(stage.result in later.needs for later in due)
        if asked and getattr(analysis, stage.result) is None:
            due.insert(0, stage)
    return due


class _JointBar:
    """Shows all stages as one bar, under the name of the first that is unfinished."""

    def __init__(self, report: Report, stages: Sequence[Stage]) -> None:
        self._report = report
        self._shares = dict.fromkeys(stages, 0.0)
        self.abandoned = False

    def show(self, stage: Stage, share: float) -> None:
        if self.abandoned:
            raise Cancelled
        self._shares[stage] = share
        first = next((each for each, done in self._shares.items() if done < 1), stage)
        self._report(first.title, sum(self._shares.values()) / len(self._shares))
