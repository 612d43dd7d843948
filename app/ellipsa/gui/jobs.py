"""Work done off the main thread. No other part of the window knows about threads."""

import gc
import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal

from ellipsa.algorithms.common.progress import Cancelled, Progress
from ellipsa.data.errors import InputError

# A paint makes hundreds of short calls into Python, and each may wait this long for a busy worker.
_SWITCH_SECONDS = 0.0005
_COLLECT_MS = 500


class Job:
    """What running work can do. Its methods are for the worker."""

    def __init__(self, post: Callable[[Job, Callable[[], object]], None]) -> None:
        self._post = post
        self.cancelled = False
        self.status: tuple[str, float] | None = None

    def check(self) -> None:
        """Raises `Cancelled` once the job is no longer wanted."""
        if self.cancelled:
            raise Cancelled

    def report(self, title: str, share: float) -> None:
        self.check()
        self.status = title, share

    def progress(self, title: str) -> Progress:
        self.report(title, 0)
        return partial(self.report, title)

    def deliver(self, receive: Callable[..., object], *values: Any) -> None:
        """Has `receive` called on the main thread, unless the job is cancelled by then."""
        self._post(self, partial(receive, *values))

    def on_main[T](self, action: Callable[[], T]) -> T:
        """Waits for something that only the main thread may do."""
        outcome: Future[T] = Future()

        def act() -> None:
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        self.deliver(act)
        while not wait([outcome], timeout=0.02).done:
            self.check()
        return outcome.result()


class _Worker(QThread):
    """Qt's own kind of thread, since it lays out the PDF's text in no other."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__()
        self._work = [work]

    def run(self) -> None:
        self._work.pop()()  # A finished thread must not keep its job's data alive.


class Jobs(QObject):
    """Runs one job a lane. A new job supersedes its lane's, whose late answers are dropped."""

    changed = Signal()
    refused = Signal(str)
    """An `InputError` of a job that has no handler of its own."""
    _posted = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes: dict[str, Job] = {}
        self._threads: list[QThread] = []
        self._litter = False
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        sys.setswitchinterval(_SWITCH_SECONDS)
        # Left to itself, the collector would also run in workers and destroy Qt objects there.
        gc.disable()
        self._collector = QTimer(self, interval=_COLLECT_MS)
        self._collector.timeout.connect(self._collect)
        self._collector.start()

    @property
    def status(self) -> tuple[str, float] | None:
        return next((job.status for job in self._lanes.values() if job.status), None)

    @property
    def threads_alive(self) -> bool:
        """Also those of cancelled jobs that have yet to notice."""
        return any(thread.isRunning() for thread in self._threads)

    def running(self, lane: str | None = None) -> bool:
        return lane in self._lanes if lane else bool(self._lanes)

    def start[T](
        self,
        lane: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        refused: Callable[[str], object] | None = None,
        failed: Callable[[], object] = lambda: None,
    ) -> None:
        """The job ends in `done`, in `refused` with an `InputError`'s text, or in `failed` and its error."""
        self._drop(lane)
        job = self._lanes[lane] = Job(self._posted.emit)

        def finish(receive: Callable[[Any], object], value: Any) -> None:
            del self._lanes[lane]
            try:
                receive(value)
            finally:
                self.changed.emit()

        def fail(error: Exception) -> None:
            failed()
            raise error

        def run() -> None:
            try:
                job.deliver(finish, done, work(job))
            except Cancelled:
                pass
            except InputError as error:
                job.deliver(finish, refused or self.refused.emit, str(error))
            except Exception as error:
                job.deliver(finish, fail, error)

        self._threads = [*filter(QThread.isRunning, self._threads), _Worker(run)]
        self._threads[-1].start()
        self.changed.emit()

    def cancel(self, *lanes: str) -> None:
        for lane in lanes:
            self._drop(lane)
        self.changed.emit()

    def shut_down(self) -> None:
        """Cancels everything and waits, since a thread that outlives Qt aborts the process."""
        for lane in list(self._lanes):
            self._drop(lane)
        for thread in self._threads:
            thread.wait()
        self._collector.stop()
        gc.enable()

    def _drop(self, lane: str) -> None:
        if job := self._lanes.pop(lane, None):
            job.cancelled = self._litter = True

    def _receive(self, job: Job, action: Callable[[], object]) -> None:
        if not job.cancelled:
            action()

    def _collect(self) -> None:
        young, middle, old = gc.get_count()
        if self._litter and not self.threads_alive:
            # A cancelled job's traceback holds its whole table, in a cycle of only a few objects.
            self._litter = False
            gc.collect()
        elif young > gc.get_threshold()[0]:
            gc.collect(0 if middle < 5 else 1 if old < 5 or self._lanes else 2)
