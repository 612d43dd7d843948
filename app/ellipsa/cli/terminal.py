"""Writing to standard output and standard error, either of which may be full or closed."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from ellipsa.data.errors import InputError
from ellipsa.wording.legible import legible


def say(text: str) -> None:
    try:
        _write(text, sys.stdout)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Standard output could not be written: {error.strerror}.") from error


def complain(message: str) -> None:
    with suppress(OSError):  # The exit status still tells.
        _write(f"ellipsa: {legible(message)}\n", sys.stderr)


def _write(text: str, stream: TextIO | None) -> None:
    if stream is None:
        return
    try:
        print(text, end="", file=stream, flush=True)
    except OSError:
        # Or Python would try the rest again as it exits, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
