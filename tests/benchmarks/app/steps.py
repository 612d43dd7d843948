"""Processor seconds of each step of the analysis, run one at a time: where to look when it is slow."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from ellipsa.analysis import pipeline, scheduler
from ellipsa.project.project import Project, Source
from ellipsa.resources import SAMPLES
from tests.benchmarks.app.tables import add_business_option, chosen_tables
from tests.benchmarks.common import TINY, parser, print_table
from tests.benchmarks.scale_tables import add_table_options


def step_seconds(path):
    seconds, attempt = {}, scheduler._attempt

    def timed(step, *arguments):
        start = time.process_time()
        outcome = attempt(step, *arguments)
        seconds[step.title] = seconds.get(step.title, 0) + time.process_time() - start
        return outcome

    start = time.process_time()
    with patch.object(scheduler, "WORKERS", 1), patch.object(scheduler, "_attempt", timed):
        pipeline.analyse(Project((Source(path),)))
    total = time.process_time() - start
    return {"All": total, "Reading": total - sum(seconds.values()), **seconds}


def main(paths):
    if not TINY:
        step_seconds(SAMPLES[0].paths[0])  # Imports, and loads the kernels.
    tables = [step_seconds(path) for path in paths.values()]
    titles = dict.fromkeys(title for table in tables for title in table)
    print_table(["Step", *paths], [[title, *(f"{t.get(title, 0):.2f}" for t in tables)] for title in titles])


if __name__ == "__main__":
    options = add_business_option(add_table_options(parser(__doc__)))
    with TemporaryDirectory() as scratch:
        main(chosen_tables(options.parse_args(), Path(scratch)))
