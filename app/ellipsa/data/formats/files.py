"""Reading, listing and hashing files, in whichever format they are."""

import hashlib
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.cells.text import natural_key
from ellipsa.data.errors import InputError
from ellipsa.data.options import GUESS_ALL, ReadOptions
from ellipsa.data.table import Table

from . import SUFFIXES, format_of


def read_table(
    path: Path | str,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = silent,
    like: ReadOptions = GUESS_ALL,
) -> Table:
    """Reads a file, guessing whatever `options` leaves open.

    `like` is the reading of a related table. It settles the decimal mark where this file does not show it.
    Raises `InputError` for a file that cannot be read as a table.
    """
    return format_of(Path(path)).reader().read(Path(path), options, progress, like)


def preview_lines(path: Path | str, options: ReadOptions = GUESS_ALL) -> list[str]:
    """The first lines as text, to show beside an error. Empty if the file has none."""
    return format_of(Path(path)).reader().preview(Path(path), options)


def table_files(folder: Path | str) -> list[Path]:
    """The folder's files that are named like tables, with `day 2` before `day 10`."""
    try:
        paths = [
            path
            for path in Path(folder).iterdir()
            if path.name.lower().endswith(SUFFIXES)
            and not path.name.lower().startswith((".", "~$", "readme."))
            and path.is_file()
        ]
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be opened: {error.strerror}. Choose another.") from None
    return sorted(paths, key=lambda path: natural_key(path.name))


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, or "" if it cannot be read."""
    try:
        if not path.is_file():  # Hashing would empty a pipe, or wait for ever on one that was read.
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
