"""The entry point. Each command imports only what it needs, since imports are most of a short run."""

import gc
import io
import sys
from collections.abc import Sequence

from ellipsa.data.errors import OUT_OF_MEMORY, InputError

from .arguments import COMMANDS, parse_command, window_parser
from .status import BAD_INPUT, CLOSED_PIPE, INTERRUPTED
from .terminal import complain, say

_OBJECTS_A_COLLECTION = 200_000
"""Imports make that many objects which all stay, and sweeping them again and again is a tenth of start-up."""
_SWITCH_SECONDS = 0.0005
"""After each numpy call a step may wait this long for another that is importing, or growing trees."""


def main(argv: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        from multiprocessing import freeze_support

        freeze_support()  # joblib starts its helper processes by running the bundle again.
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The terminal's encoding may lack the file's letters.
    try:
        try:
            return _run_command(words) if words and words[0] in COMMANDS else _open_window(words)
        finally:
            say("")  # What argparse printed is still in the buffer.
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except MemoryError:
        complain(OUT_OF_MEMORY)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        return CLOSED_PIPE


def _run_command(words: list[str]) -> int:
    arguments = parse_command(words)
    if arguments.command == "install-desktop":
        from .desktop import install_desktop

        return install_desktop(arguments.remove)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    sys.setswitchinterval(_SWITCH_SECONDS)
    if arguments.command == "inspect":
        from .analyze import inspect

        return inspect(arguments)
    from .analyze import analyze

    return analyze(arguments)


def _open_window(words: list[str]) -> int:
    arguments = window_parser().parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        say(f"Ellipsa {version('ellipsa')}\n")
        return 0
    from ellipsa.plots.qt_libraries import require_qt

    require_qt(window=True)
    from ellipsa.gui.application import run_application

    return run_application(arguments.files)
