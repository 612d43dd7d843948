"""The real window: from a drop to the picture and the findings, stalls, cancelling, views and frames."""

import time
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from ellipsa.analysis.findings.accuracy import ACCURACY
from ellipsa.analysis.findings.leaks import LEAKS
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.gui.window import Window
from ellipsa.plots import picking
from ellipsa.project.view import Plane
from ellipsa.scene.selection import Selection
from tests.benchmarks.app.tables import add_business_option, business_tables, generated_tables
from tests.benchmarks.common import PATIENCE_SECONDS, few, parser, print_table, sized, table_path
from tests.benchmarks.scale_tables import add_table_options

SUMMARY = (PARTITIONS, ACCURACY, LEAKS)
"""The summary is there once it says how the classes lie, how well a model does, and whether by a leak."""
OPENING = ["Picture", "Partition", "Summary", "Everything", "Longest stall"]
CANCEL_SHARES = few([0.05, 0.25, 0.5, 0.75])


class Driver:
    def __init__(self):
        self.window = Window()
        self.window.resize(1280, 720)
        self.window.show()
        self.ticks = []
        self.wait(lambda: self.window.workspace and self.idle())
        self.state, self.panels = self.window.workspace.state, self.window.workspace.panels

    def idle(self):
        return not self.window.jobs.running()

    def wait(self, condition):
        """Runs the event loop until the condition holds and the window has been painted."""
        loop, timer = QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        due = time.perf_counter() + PATIENCE_SECONDS
        failures = []

        def tick():
            self.ticks.append(time.perf_counter())
            try:
                if self.ticks[-1] > due:
                    raise TimeoutError("the window never got there")
                if condition():
                    loop.quit()
            except Exception as error:  # Qt would print it and carry on waiting.
                failures.append(error)
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        if failures:
            raise failures[0]
        QApplication.processEvents()
        return time.perf_counter()

    def open(self, path):
        """The seconds of `OPENING`."""
        state, old = self.state, self.state.scene
        self.ticks = [start := time.perf_counter()]
        self.window.open_files([path])
        picture = self.wait(lambda: state.scene is not old)
        partition = self.wait(lambda: state.scene.outlines or self.idle())
        summary = self.wait(lambda: not any(map(state.analysis.awaits, SUMMARY)) or self.idle())
        everything = self.wait(self.idle)
        stall = max(b - a for a, b in pairwise(self.ticks))
        return picture - start, partition - start, summary - start, everything - start, stall

    def cancel(self, path, after):
        """Seconds from Cancel until the workers have stopped."""
        self.window.open_files([path])
        due = time.perf_counter() + after
        start = self.wait(lambda: time.perf_counter() > due)
        self.window.workspace.cancel()
        return self.wait(lambda: not self.window.jobs.threads_alive) - start

    def change_view(self, **changes):
        old, start = self.state.scene, time.perf_counter()
        self.state.show(**changes)
        return self.wait(lambda: self.state.scene is not old) - start

    def select(self):
        """A lasso round the middle of the map."""
        canvas, start = self.panels.map.figure.box.canvas(), time.perf_counter()
        corners = np.array([[0.4, 0.4], [0.6, 0.4], [0.6, 0.6], [0.4, 0.6]])
        self.state.select(
            Selection(picking.rows_in(canvas, corners * (canvas.viewport.width, canvas.viewport.height)))
        )
        QApplication.processEvents()
        seconds = time.perf_counter() - start
        self.state.select(None)
        QApplication.processEvents()
        return seconds

    def frame(self):
        figure, start = self.panels.map.figure, time.perf_counter()
        figure.box.scaleBy((0.93, 0.93))
        figure.viewport().repaint()
        return time.perf_counter() - start


def opened(driver, path, repeats):
    return np.median([driver.open(path) for _ in range(repeats)], axis=0)


def measure(driver, path, repeats):
    opening = opened(driver, path, repeats)
    names = [column.name for column in driver.state.analysis.dataset.features]
    planes = (Plane("principal"), Plane("columns", (names[0], names[-1])), Plane())
    views = [driver.change_view(plane=plane) for plane in planes]
    views += [driver.change_view(mode=mode) for mode in ("membership", "partitions")]
    selecting = median(driver.select() for _ in range(5))
    frame = median(driver.frame() for _ in range(20))
    cancelling = max(driver.cancel(path, share * opening[3]) for share in CANCEL_SHARES)
    return [*opening, cancelling, max(views), selecting, frame]


def line(name, times):
    return [name, *(f"{seconds:.3f}" for seconds in times)]


def main(arguments, scratch):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(scratch))
    paths = {"pima": table_path(arguments.data, "pima")} | generated_tables(arguments, scratch)
    driver = Driver()
    business = [
        line(name, opened(driver, path, arguments.repeats))
        for name, path in business_tables(arguments).items()
    ]
    print_table(["Seconds", *OPENING], [["Target", 0.3, "", 1, 3, 0.1], *business])
    lines = [line(name, measure(driver, path, arguments.repeats)) for name, path in paths.items()]
    driver.window.close()
    # Left until Python exits, the plots would be destroyed in no fixed order.
    driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    targets = ["Target at 100,000 rows", 1, "", "", "", 0.1, 0.3, 0.15, 0.05, 0.033]
    print_table(["Seconds", *OPENING, "Cancel", "Slowest view", "Select", "Frame"], [targets, *lines])


if __name__ == "__main__":
    options = add_business_option(add_table_options(parser(__doc__)))
    options.add_argument(
        "--repeats", type=int, default=sized(3, 1), help="openings, of which the median counts"
    )
    application = QApplication.instance() or QApplication([])
    with TemporaryDirectory() as folder:
        main(options.parse_args(), Path(folder))
