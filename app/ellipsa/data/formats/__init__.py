"""The one table of the formats that can be read. It loads neither numpy nor pandas.

A format is one entry and one module like `csv.reader`. The module hands the first rows to `grid.layout` and
all cells to `grid.builder`, so titles, totals, numbers, dates and roles are treated alike in every format.
`grid.stored` does both for a format whose cells have types.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from .held import HeldFrame

if TYPE_CHECKING:
    from ellipsa.algorithms.common.progress import Progress
    from ellipsa.data.options import ReadOptions
    from ellipsa.data.table import Table

ZIP_START, OFFICE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Reader(Protocol):
    def read(self, path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table: ...

    def preview(self, path: Path, options: ReadOptions) -> list[str]: ...


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]
    starts: tuple[bytes, ...]
    """What such a file begins with."""
    reader: Callable[[], Reader]
    """Imports the reader, which is slow, when it is first needed."""
    options: tuple[str, ...] = ()
    """The `ReadOptions` about the file that it heeds."""


def _delimited_text() -> Reader:
    from .csv import reader

    return reader


def _workbook() -> Reader:
    from .workbook import reader

    return reader


def _parquet() -> Reader:
    from .parquet import reader

    return reader


def _frame() -> Reader:
    from . import frame

    return frame


_PLAIN = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")

TEXT = Format(
    "delimited text",
    (*_PLAIN, *(f"{suffix}.gz" for suffix in _PLAIN)),
    (),
    _delimited_text,
    ("separator", "decimal", "encoding", "header_row"),
)
WORKBOOK = Format(
    "a workbook",
    (".xlsx", ".xlsm", ".xls", ".ods"),
    (ZIP_START, OFFICE_START),
    _workbook,
    ("sheet", "decimal", "header_row"),
)
PARQUET = Format(
    "a Parquet file", (".parquet", ".pq"), (b"PAR1\x15", b"PAR1\x19", b"PARE"), _parquet, ("decimal",)
)
FRAME = Format("a DataFrame", (), (), _frame, ("decimal",))

FORMATS = (TEXT, WORKBOOK, PARQUET)
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(path: Path) -> Format:
    """By the file's first bytes, since programs often save text as `.xls`, and people rename workbooks."""
    if isinstance(path, HeldFrame):
        return FRAME
    start = first_bytes(path)
    if start.startswith(b"PARE") and format_named(path) is not PARQUET:  # A text can begin with PARENT.
        return TEXT
    return next((each for each in FORMATS if start.startswith(each.starts)), TEXT)


def format_named(path: Path) -> Format | None:
    return next((each for each in FORMATS if path.name.lower().endswith(each.suffixes)), None)


def first_bytes(path: Path) -> bytes:
    """Empty for a pipe, which can be read only once, and for a file whose reader will say what is wrong."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(8)
    except OSError:
        return b""
