"""The entry point. Each command imports only what it needs, since imports are most of a short run."""

import io
import os
import sys
from collections.abc import Sequence

from ellipsa.data.errors import InputError

from .arguments import COMMANDS, command_parser, window_parser

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        from multiprocessing import freeze_support

        freeze_support()  # joblib starts its helper processes by running the bundle again.
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The terminal's encoding may lack the file's letters.
    try:
        return _run_command(words) if words and words[0] in COMMANDS else _open_window(words)
    except InputError as error:
        print(f"ellipsa: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE


def _run_command(words: list[str]) -> int:
    arguments = command_parser().parse_args(words)
    if arguments.command == "install-desktop":
        from .desktop import install_desktop

        return install_desktop(arguments.remove)
    if arguments.command == "inspect":
        from .inspection import inspect

        return inspect(arguments)
    from .analyze import analyze

    return analyze(arguments)


def _open_window(words: list[str]) -> int:
    arguments = window_parser().parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"Ellipsa {version('ellipsa')}")
        return 0
    from ellipsa.plots.qt_libraries import require_qt

    require_qt(window=True)
    from ellipsa.gui.application import run_application

    return run_application(arguments.files)
