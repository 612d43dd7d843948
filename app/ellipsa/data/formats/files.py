"""Reading, listing and hashing files, in whichever format they are."""

import hashlib
from dataclasses import replace
from pathlib import Path

from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data.cells.text import natural_key
from ellipsa.data.errors import InputError
from ellipsa.data.options import GUESS_ALL, ReadOptions
from ellipsa.data.table import Table

from . import SUFFIXES, TEXT, WORKBOOK, first_bytes, format_named, format_of
from .held import HeldFrame

IN_MEMORY = "none: a DataFrame"


def read_table(
    path: Path | str,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = silent,
    like: ReadOptions = GUESS_ALL,
) -> Table:
    """Reads a file, guessing whatever `options` leaves open.

    `like` is the reading of a related table. It settles the decimal mark where this file does not show it,
    and a workbook's sheet of the same name is preferred.
    Raises `InputError` for a file that cannot be read as a table.
    """
    path = path if isinstance(path, Path) else Path(path)
    found = format_of(path)
    named = format_named(path) if first_bytes(path) else None
    if options.sheet is not None and found is not WORKBOOK and path.is_file():
        raise InputError(f"{path.name} is {found.title}, which has no sheets. Leave out the sheet.")
    try:
        table = found.reader().read(path, options, progress, like)
    except InputError as error:
        if found is TEXT and named and named is not TEXT:
            raise InputError(f"{path.name} is not {named.title}, despite its name. {error}") from None
        raise
    if named in (None, found):
        return table
    notice = f"Despite its name, {path.name} is {found.title}, and was read as such."
    return replace(table, notices=(notice, *table.notices))


def preview_lines(path: Path | str, options: ReadOptions = GUESS_ALL) -> list[str]:
    """The first lines as text, to show beside an error. Empty if the file has none."""
    try:
        return format_of(Path(path)).reader().preview(Path(path), options)
    except InputError:
        return []


def sheet_names(path: Path) -> list[str]:
    """Those of a workbook that are not hidden. Empty for any other file, or one that cannot be read."""
    if format_of(path) is not WORKBOOK:
        return []
    from .workbook.book import Book

    try:
        return Book(path, silent).visible
    except InputError:
        return []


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
    if isinstance(path, HeldFrame):
        return IN_MEMORY
    try:
        if not path.is_file():  # Hashing would empty a pipe, or wait for ever on one that was read.
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
