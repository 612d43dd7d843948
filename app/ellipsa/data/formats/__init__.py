"""The one table of the formats that can be read. It loads neither numpy nor pandas.

A format is one entry and one module like `csv.reader`. The module hands the first rows to `grid.layout` and
all cells to `grid.builder`, so titles, totals, numbers, dates and roles are treated alike in every format.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ellipsa.algorithms.common.progress import Progress
    from ellipsa.data.options import ReadOptions
    from ellipsa.data.table import Table


class Reader(Protocol):
    def read(self, path: Path, options: ReadOptions, progress: Progress, like: ReadOptions) -> Table: ...

    def preview(self, path: Path, options: ReadOptions) -> list[str]: ...


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    reader: Callable[[], Reader]
    """Imports the reader, which is slow, when it is first needed."""


def _delimited_text() -> Reader:
    from .csv import reader

    return reader


_TEXT = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")

FORMATS = (Format((*_TEXT, *(f"{s}.gz" for s in _TEXT)), _delimited_text),)
"""The first also takes any file whose name fits none."""
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(path: Path) -> Format:
    return next((each for each in FORMATS if path.name.lower().endswith(each.suffixes)), FORMATS[0])
