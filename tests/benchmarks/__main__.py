"""Runs benchmarks once with `--tiny`, in one process, to check that they still work."""

import argparse
import contextlib
import io
import os
import runpy
import sys
import time
import traceback
from pathlib import Path


def benchmarks():
    """Every module in a method's folder that can be run, such as `sepc.speed`."""
    for path in sorted(Path(__file__).parent.glob("*/*.py")):
        if 'if __name__ == "__main__":' in path.read_text(encoding="utf-8"):
            yield f"{path.parent.name}.{path.stem}"


def processor_seconds():
    return time.process_time() + os.times().children_user + os.times().children_system


def passes(name):
    """Whether it runs to its end and prints something."""
    module = f"{__package__}.{name}"
    sys.modules.pop(module, None)  # runpy warns if an earlier benchmark has imported it.
    sys.argv = [name, "--tiny"]
    start, output = processor_seconds(), io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        passed = bool(output.getvalue())
    except Exception, SystemExit:
        traceback.print_exc()
        passed = False
    print(f"{'ok' if passed else 'FAILED':6} {processor_seconds() - start:5.1f} s  {name}", flush=True)
    return passed


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "prefixes", nargs="*", default=[""], metavar="NAME", help="such as shift or sepc.speed"
    )
    prefixes = tuple(options.parse_args().prefixes)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    results = [passes(name) for name in benchmarks() if name.startswith(prefixes)]
    if not results:
        options.error("no benchmark has such a name")
    sys.exit(not all(results))
