import gc
import threading
import weakref

import numpy as np
from PySide6.QtCore import QObject

from ellipsa.gui.jobs import Jobs


def test_a_cancelled_job_gives_its_memory_back(qtbot):
    owner, held, resume = QObject(), [], threading.Event()
    jobs = Jobs(owner)

    def work(job):
        cycle = [np.zeros(10)]
        cycle.append(cycle)
        held.append(weakref.ref(cycle[0]))
        resume.wait()
        job.check()

    jobs.start("analysis", work, print)
    qtbot.waitUntil(lambda: bool(held))
    gc.collect()  # Ages the cycle, as a long job would.
    jobs.cancel("analysis")
    resume.set()
    try:
        qtbot.waitUntil(lambda: held[0]() is None)
    finally:
        jobs.shut_down()
