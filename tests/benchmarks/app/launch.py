"""Launch to window beside an empty Qt window, and the very first run, with no kernel compiled yet."""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from ellipsa.resources import SAMPLES
from tests.benchmarks.common import PATIENCE_SECONDS, parser, print_table, sized

# Each program leaves at once when it reaches the moment that is timed.
EMPTY_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: os._exit(0)
application = QApplication([])
window = type("Window", (QMainWindow,), {})()
window.show()
application.exec()
"""
TO_WINDOW = """
import os
from ellipsa.cli.main import main
from ellipsa.gui.window import Window
Window.paintEvent = lambda *_: os._exit(0)
main([])
"""
TO_FINDINGS = """
import os, sys
from ellipsa.cli.main import main
from ellipsa.gui.window import Window
def check(window, _):
    scene = window.workspace and window.workspace.state.scene
    if scene and {"disjuncts", "clusters", "batches"} <= {kind.name for kind in scene.analysis.findings}:
        os._exit(0)
Window.showEvent = lambda window, _: window.startTimer(20)
Window.timerEvent = check
main(sys.argv[1:])
"""


def seconds(program, folder, *words):
    # An empty cache makes the first run compile the kernels.
    environment = os.environ | {"XDG_CONFIG_HOME": folder} | sized({"NUMBA_CACHE_DIR": folder}, {})
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", program, *words], env=environment, check=True, timeout=PATIENCE_SECONDS
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    parser(__doc__, needs_data=False).parse_args()
    with TemporaryDirectory() as scratch:
        pairs = [(seconds(EMPTY_WINDOW, scratch), seconds(TO_WINDOW, scratch)) for _ in range(sized(7, 1))]
        runs = [seconds(TO_FINDINGS, scratch, *SAMPLES[0].paths) for _ in range(sized(2, 1))]
    empty, ellipsa = map(median, zip(*pairs, strict=True))
    print_table(
        ["What", "Target", "Seconds"],
        [
            ["An empty Qt window", "", empty],
            ["Launch to window", f"{3 * empty:.2f} (3 times the empty one)", ellipsa],
            ["The very first run, to the tour's findings and batches", "10", runs[0]],
            ["A later run, to the same", "", runs[-1]],
        ],
    )
